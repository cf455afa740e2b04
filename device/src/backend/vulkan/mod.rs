//! Vulkan, through its loader, which is loaded at run time.

mod answers;
mod api;
mod blocks;
mod describe;
mod icds;
mod instance;
mod probe;
mod query;
mod session;

use rendercaps_model::Inventory;

use super::identity::Identity;
use super::implementation::Implementation;
use crate::driver_error::DriverError;
use crate::session::Handle;
use crate::worker::{Crew, Sink, WorkerError};

pub mod handles {
    pub use ash;

    pub use super::session::VulkanSession;
}

pub(super) struct Vulkan;

impl Implementation for Vulkan {
    fn probe(&self, crew: &Crew) -> Result<Inventory, WorkerError> {
        probe::probe(crew)
    }

    fn serve(&self, _: serde_json::Value, sink: &mut Sink) {
        query::serve(sink);
    }

    fn open(&self, identity: &Identity) -> Result<Box<dyn Handle>, DriverError> {
        Ok(Box::new(session::VulkanSession::open(identity)?))
    }
}
