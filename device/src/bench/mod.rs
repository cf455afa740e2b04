//! The benchmark: a small path-traced scene whose every timed image is checked, and three peaks.

mod kernel;
mod measure;
pub(crate) mod scene;
mod timing;
mod verify;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub(crate) use kernel::*;
pub(crate) use measure::serve;
use measure::{Message, Peak};

use crate::backend::Identity;
use crate::probe::Progress;
use crate::text::printable;
use crate::worker::{Job, Launcher, Worker};
use crate::{Device, Inventory, Kind, OpenError, system};

/// Part of every cached score's key. Raise it when a change moves the scores.
pub(crate) const VERSION: u32 = 1;

/// How to measure devices, and how to [`select`](Self::select) the best.
#[derive(Clone, Debug)]
pub struct Benchmark {
    pub(crate) timeout: Duration,
    pub(crate) progress: Progress,
    pub(crate) cache_folder: Option<PathBuf>,
    pub(crate) force: bool,
    pub(crate) device: Option<String>,
    pub(crate) for_another_process: bool,
}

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

/// What a worker needs to know to measure a device.
#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    identity: Identity,
    peaks: bool,
    fp64: bool,
    is_cpu: bool,
    /// The most that one buffer may take.
    buffer_bytes: u64,
    /// Whether the worker is a thread of the host, which lives on.
    in_process: bool,
}

/// The most that one buffer may take on `device`.
fn buffer_bytes(device: &Device) -> u64 {
    let share_of_memory = device.memory_bytes.map(|bytes| bytes / 8);
    // A driver for the CPU may report the whole host's memory. The share of a limit is smaller,
    // since the rest of the job lives within it too, and going over it gets a process killed.
    let limit = if device.kind == Kind::Cpu { system::memory_limit() } else { None };
    let share_of_limit = limit.map(|bytes| bytes / 16);
    let bounds = [share_of_memory, share_of_limit, device.max_buffer_bytes];
    bounds.into_iter().flatten().min().unwrap_or(64 << 20)
}

impl Default for Benchmark {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(60),
            progress: Progress::default(),
            cache_folder: None,
            force: false,
            device: None,
            for_another_process: false,
        }
    }
}

impl Benchmark {
    /// Allows a minute for each device, and keeps scores in the user's cache folder.
    pub fn new() -> Self {
        Self::default()
    }

    /// How long one device may take, compiling included, before it counts as hung.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Calls `show` with the device and the step that is under way.
    pub fn on_progress(mut self, show: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.progress = Progress(Arc::new(show));
        self
    }

    /// Keeps scores here, in place of `RENDERCAPS_CACHE_DIR` or the user's cache folder.
    pub fn cache_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        crate::select::also_note_failures_in(&folder);
        self.cache_folder = Some(folder);
        self
    }

    /// Makes `select` measure again, whatever the cache holds.
    pub fn force(mut self, force: bool) -> Self {
        self.force = force;
        self
    }

    /// Overrides the choice, in place of `RENDERCAPS_DEVICE`. See [`Listing::choose`](crate::Listing::choose).
    pub fn device(mut self, which: impl Into<String>) -> Self {
        self.device = Some(which.into());
        self
    }

    /// Lets `select` choose a healthy device that a faulty driver keeps this process from opening.
    pub fn for_another_process(mut self) -> Self {
        self.for_another_process = true;
        self
    }

    /// Measures one device in a worker that loads only that device's driver.
    pub(crate) fn measure(
        &self,
        inventory: &Inventory,
        device: &Device,
        peaks: bool,
    ) -> Result<Measurement, OpenError> {
        let launcher =
            Launcher::new(inventory.workers.as_ref().ok_or(OpenError::NotLive)?, self.timeout)?;
        let request = Request {
            identity: Identity::of(device, inventory),
            peaks,
            fp64: device.fp64 == Some(true),
            is_cpu: device.kind == Kind::Cpu,
            buffer_bytes: buffer_bytes(device),
            in_process: !launcher.is_isolated(),
        };
        let crew = launcher.crew();
        let mut worker: Worker<Vec<Message>> = crew.start(
            Job::Bench(request),
            &device.backend.implementation().isolating_variables(device, inventory),
        )?;
        crew.wait(|| {
            (self.progress.0)(&printable(&format!("{}: {}", device.name, worker.call())));
            worker.awaited_as(&device.id)
        });
        let (messages, ending) = worker.finish()?;

        let mut measurement = Measurement { id: device.id.clone(), ..Measurement::default() };
        measurement.error = ending
            .failure(self.timeout)
            .map(|(_, failure)| [vec![failure], ending.output.clone()].concat().join("; "));
        for message in messages {
            match message {
                Message::WorkGroupMultiple(multiple) => measurement.work_group_multiple = multiple,
                Message::Image(image) => measurement.image = Some(image.into_vec()),
                Message::Score { score, spread } => {
                    (measurement.score, measurement.spread) = (Some(score), Some(spread))
                }
                Message::Peak(Peak::Fp32, rate) => measurement.fp32_gflops = Some(rate / 1e9),
                Message::Peak(Peak::Fp64, rate) => measurement.fp64_gflops = Some(rate / 1e9),
                Message::Peak(Peak::Bandwidth, rate) => {
                    measurement.bandwidth_gbps = Some(rate / 1e9)
                }
                Message::NoPeak(peak, why) => {
                    log::info!("{}: no {peak:?} figure: {}", device.id, printable(&why))
                }
                Message::Failed(why) => measurement.error = Some(printable(&why).into_owned()),
            }
        }
        match (measurement.error.take(), measurement.score.zip(measurement.spread)) {
            (None, Some((score, spread))) => {
                log::info!(
                    "{}: {score:.0} samples/s, spread {:.1}%, in {:.1?}",
                    device.id,
                    100.0 * spread,
                    crew.elapsed()
                );
                Ok(Measurement { verified: true, ..measurement })
            }
            (error, _) => {
                let error = error.unwrap_or_else(|| "the worker gave no score".to_owned());
                log::warn!("{}: no score: {error}", device.id);
                Ok(Measurement {
                    id: measurement.id,
                    image: measurement.image,
                    error: Some(error),
                    ..Measurement::default()
                })
            }
        }
    }
}
