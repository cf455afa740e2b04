//! The outcome of measuring one device.

use serde::Serialize;

use crate::driver_error::DriverError;
use crate::kernel::SIDE;

/// What measuring one device gave.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Measurement {
    /// The device's id.
    pub id: String,
    /// Path-traced samples per second: the median of the timed passes. `None` after any error.
    pub score: Option<f64>,
    /// The interquartile range of the passes, as a fraction of the score.
    pub spread: Option<f64>,
    /// Whether every result that was checked was right.
    pub verified: bool,
    /// Single-precision throughput.
    pub fp32_gflops: Option<f64>,
    /// Double-precision throughput.
    pub fp64_gflops: Option<f64>,
    /// Read bandwidth in 10^9 bytes per second.
    pub bandwidth_gbps: Option<f64>,
    /// The work-group size multiple that the render kernel prefers.
    pub work_group_multiple: Option<u64>,
    /// Why there is no score, with the build log if the kernels did not build.
    pub error: Option<String>,
    /// The call and the code behind `error`, if a driver refused, crashed or hung.
    #[serde(skip)]
    pub driver_error: Option<DriverError>,
    /// Whether another job was seen using the device just before, so that the figures may be low.
    #[serde(skip)]
    pub busy: bool,
    /// The render, right or wrong: rows of [`IMAGE_SIDE`](Self::IMAGE_SIDE) pixels of 8-bit RGB.
    #[serde(skip)]
    pub image: Option<Vec<u8>>,
}

impl Measurement {
    /// The width and the height of the render.
    pub const IMAGE_SIDE: u32 = SIDE;
}
