//! NVIDIA's CUDA driver API, through a function table that is loaded at run time.

mod api;
mod errors;
mod nvml;
mod probe;
mod query;
mod session;
mod target;

use rendercaps_model::{Inventory, PciAddress};

use super::identity::Identity;
use super::implementation::Implementation;
use crate::driver_error::DriverError;
use crate::kernel::{Program, Target};
use crate::session::Handle;
use crate::worker::{Crew, Sink, WorkerError};

pub mod handles {
    #[cfg(feature = "cust")]
    pub use cust;

    pub use super::session::CudaSession;
}

pub(super) struct Cuda;

impl Implementation for Cuda {
    fn probe(&self, crew: &Crew) -> Result<Inventory, WorkerError> {
        probe::probe(crew)
    }

    fn serve(&self, request: serde_json::Value, sink: &mut Sink) {
        match request.as_str() {
            Some(nvml::LIBRARY) => nvml::serve(sink),
            Some(nvml::LOAD) => nvml::serve_load(sink),
            _ => query::serve(sink),
        }
    }

    fn open(&self, identity: &Identity) -> Result<Box<dyn Handle>, DriverError> {
        Ok(Box::new(session::CudaSession::open(identity)?))
    }

    fn load(&self, crew: &Crew) -> Result<Vec<(PciAddress, f64)>, WorkerError> {
        probe::load(crew)
    }

    fn runs_kernels(&self) -> bool {
        true
    }

    fn target(
        &self,
        identity: &Identity,
        program: Program,
        sink: &mut Sink,
    ) -> Result<Box<dyn Target>, DriverError> {
        Ok(Box::new(target::Gpu::new(identity, program, sink)?))
    }
}
