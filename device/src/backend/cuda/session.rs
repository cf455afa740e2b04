//! A CUDA device, opened as cust's types.

use cust::context::{Context, CurrentContext};
use cust::device::Device;
use cust::error::CudaResult;

use crate::backend::Identity;

/// A CUDA device and its primary context, which is current on the thread that opened it.
#[derive(Debug)]
pub struct CudaSession {
    device: Device,
    context: Context,
}

impl CudaSession {
    pub(super) fn open(identity: &Identity) -> Result<Self, String> {
        // Our table and cust's link reach the same loaded library, so the ordinal holds for both.
        let (_, ordinal) = super::query::locate(identity)?;
        let device = Device::get_device(ordinal as u32).map_err(|error| error.to_string())?;
        let context = Context::new(device).map_err(|error| error.to_string())?;
        Ok(Self { device, context })
    }

    /// The device.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Its primary context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Makes the context current on this thread, as each further thread must before it uses CUDA.
    pub fn make_current(&self) -> CudaResult<()> {
        CurrentContext::set_current(&self.context)
    }
}
