//! What other jobs are doing with a GPU, as far as can be seen without a context.

use rendercaps_model::PciAddress;
use serde::{Deserialize, Serialize};

/// One reading of one GPU. What its driver does not tell is `None`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub address: PciAddress,
    /// The share of the last moments in which it ran a kernel, from 0 to 1.
    pub busy: Option<f64>,
    pub memory: Option<Memory>,
    /// How many processes have a compute context on it.
    pub processes: Option<u32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Memory {
    pub free_bytes: u64,
    pub total_bytes: u64,
}
