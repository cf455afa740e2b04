//! The kernels, and what a backend must offer to run them.

pub(crate) mod scene;

use crate::driver_error::DriverError;

/// Part of every cached score's key. Raise it when a change moves the scores.
pub(crate) const VERSION: u32 = 1;

const SOURCE: &str = include_str!("kernels.cl");
const PTX: &str = include_str!("kernels.ptx");

/// Work-items in a work-group. Every launch is a whole number of groups.
pub(crate) const GROUP: u32 = 128;
/// The image's width and height.
pub(crate) const SIDE: u32 = 128;
pub(crate) const PIXELS: u32 = SIDE * SIDE;
/// Paths for each pixel.
pub(crate) const SAMPLES: u32 = 8;
pub(crate) const BOUNCES: u32 = 6;
/// Multiply-adds in each chain of the arithmetic kernels.
pub(crate) const ITERATIONS: u32 = 1024;
pub(crate) const FP32_LANES: u32 = 64;
pub(crate) const FP64_LANES: u32 = 32;
/// The 16-byte elements that one item of the memory kernels touches.
pub(crate) const READS: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kernel {
    Render,
    Fp32,
    Fp64,
    Fill,
    Bandwidth,
    Trial,
}

impl Kernel {
    pub fn name(self) -> &'static str {
        ["render", "fp32", "fp64", "fill", "bandwidth", "trial"][self as usize]
    }

    /// Its position among the kernels of its program.
    pub fn position(self) -> usize {
        if self == Self::Trial { 0 } else { self as usize }
    }
}

/// The kernels that are built together.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Program {
    Benchmark,
    Trial,
}

impl Program {
    pub fn kernels(self) -> &'static [Kernel] {
        use Kernel::{Bandwidth, Fill, Fp32, Fp64, Render, Trial};
        match self {
            Self::Benchmark => &[Render, Fp32, Fp64, Fill, Bandwidth],
            Self::Trial => &[Trial],
        }
    }

    /// In OpenCL C.
    pub fn source(self) -> &'static str {
        match self {
            Self::Benchmark => SOURCE,
            Self::Trial => include_str!("trial.cl"),
        }
    }

    pub fn ptx(self) -> &'static str {
        match self {
            Self::Benchmark => PTX,
            Self::Trial => include_str!("trial.ptx"),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Launch {
    pub kernel: Kernel,
    pub first: u32,
    pub items: u32,
    pub tag: u32,
    pub parameter: u32,
}

/// A device with the kernels built, one input buffer and one output buffer.
pub(crate) trait Target {
    fn allocate_output(&mut self, words: usize) -> Result<(), DriverError>;

    /// Replaces the input with a buffer of `words` that begins with `start`.
    fn allocate_input(&mut self, words: usize, start: &[u32]) -> Result<(), DriverError>;

    /// Runs a kernel and waits for it.
    fn run(&mut self, launch: Launch) -> Result<(), DriverError>;

    /// Reads the output from word `first` on.
    fn read(&mut self, first: usize, words: &mut [u32]) -> Result<(), DriverError>;

    fn work_group_multiple(&self) -> Option<u64>;
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::scene::{INNER_NODES, LEAVES, TEXTURE_SIDE};
    use super::*;

    #[test]
    fn the_ptx_was_made_from_this_source() {
        let digest: String =
            Sha256::digest(SOURCE).iter().map(|byte| format!("{byte:02x}")).collect();
        assert!(
            PTX.lines().next().unwrap().ends_with(&digest),
            "run device/src/kernel/make-ptx.sh"
        );
    }

    #[test]
    fn the_source_has_the_same_constants() {
        let [inner_nodes, leaves, texture_side] =
            [INNER_NODES, LEAVES, TEXTURE_SIDE].map(|count| count as u32);
        for (name, value) in [
            ("GROUP", GROUP),
            ("SIDE", SIDE),
            ("SAMPLES", SAMPLES),
            ("BOUNCES", BOUNCES),
            ("ITERATIONS", ITERATIONS),
            ("READS", READS),
            ("INNER_NODES", inner_nodes),
            ("LEAVES", leaves),
            ("TEXTURE_SIDE", texture_side),
        ] {
            assert!(SOURCE.contains(&format!("#define {name} {value}\n")), "{name}");
        }
    }
}
