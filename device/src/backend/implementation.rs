//! What shared code may ask a backend to do.

use std::ffi::OsString;
use std::io;

use rendercaps_model::{Device, Driver, Inventory, PciAddress, System};

use super::identity::Identity;
use crate::driver_error::DriverError;
use crate::kernel::{Program, Target};
use crate::session::Handle;
use crate::worker::{Crew, Sink, WorkerError};

/// Variables with their new values, or with `None` to unset them.
pub(crate) type Assignments = Vec<(&'static str, Option<OsString>)>;

/// The calls into one API. Only probing and opening are required.
pub(crate) trait Implementation: Sync {
    /// In the host: finds its drivers and devices through workers. The result holds nothing else.
    fn probe(&self, crew: &Crew) -> Result<Inventory, WorkerError>;

    /// In a worker: answers a request that the host's side made.
    fn serve(&self, _request: serde_json::Value, _sink: &mut Sink) {}

    /// In the engine: opens the device.
    fn open(&self, identity: &Identity) -> Result<Box<dyn Handle>, DriverError>;

    /// In the host: adds what its findings need to know about the system.
    fn inspect(&self, _system: &mut System) {}

    /// In the host: how busy each GPU is now, from 0 to 1, where its driver tells.
    fn load(&self, _crew: &Crew) -> Result<Vec<(PciAddress, f64)>, WorkerError> {
        Ok(Vec::new())
    }

    /// Whether it has a [`target`](Self::target).
    fn runs_kernels(&self) -> bool {
        false
    }

    /// In a worker: readies the device to run `program`'s kernels.
    fn target(
        &self,
        _identity: &Identity,
        _program: Program,
        _sink: &mut Sink,
    ) -> Result<Box<dyn Target>, DriverError> {
        Err("rendercaps has no kernels for this backend".into())
    }

    /// The variables under which a worker loads only this device's driver.
    fn isolating_variables<'a>(
        &self,
        _device: &Device,
        _inventory: &'a Inventory,
    ) -> Vec<(&'static str, &'a str)> {
        Vec::new()
    }

    /// The variables under which this process's loader loads only the `healthy` drivers. Empty
    /// where it cannot be told that.
    fn admitting_only(
        &self,
        _healthy: &[&Driver],
        _inventory: &Inventory,
    ) -> io::Result<Assignments> {
        Ok(Vec::new())
    }
}

/// A backend that occurs only in saved reports.
pub(super) struct Unimplemented;

impl Implementation for Unimplemented {
    fn probe(&self, _: &Crew) -> Result<Inventory, WorkerError> {
        Ok(Inventory::default())
    }

    fn open(&self, _: &Identity) -> Result<Box<dyn Handle>, DriverError> {
        Err("this release of rendercaps has no code for its backend".into())
    }
}
