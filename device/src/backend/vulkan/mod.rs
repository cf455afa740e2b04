//! Vulkan.

use rendercaps_model::Inventory;

use super::identity::Identity;
use super::implementation::Implementation;
use crate::driver_error::DriverError;
use crate::session::Handle;
use crate::worker::{Crew, WorkerError};

pub mod handles {}

pub(super) struct Vulkan;

impl Implementation for Vulkan {
    fn probe(&self, _: &Crew) -> Result<Inventory, WorkerError> {
        Ok(Inventory::default())
    }

    fn open(&self, _: &Identity) -> Result<Box<dyn Handle>, DriverError> {
        Err("no device".into())
    }
}
