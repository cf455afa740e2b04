//! The probe of an API that is one library in one worker, as HIP and Level Zero are.

mod functions;
mod layout;
mod message;

use std::ffi::{CStr, c_void};
use std::path::Path;
use std::ptr::NonNull;

pub(super) use functions::{CallError, functions};
pub(super) use layout::Layout;
pub(super) use message::{Message, Recipient};
use rendercaps_model::{Backend, Device, Driver, DriverStatus, Inventory, LoadFault};

use super::identity::Identity;
use crate::driver_error::DriverError;
use crate::library::{Library, LoadError};
use crate::worker::{Crew, Job, Sink, Worker, WorkerError};

pub(super) struct Runtime {
    pub backend: Backend,
    /// Its name among the drivers, whichever of the files is there.
    pub name: &'static str,
    /// The names and paths under which it can be installed, the preferred one first.
    pub files: &'static [&'static str],
    /// A function that every release has.
    pub entry: &'static str,
}

impl Runtime {
    /// In the host: has a worker ask the runtime, unless there is none to ask.
    pub fn probe(&self, crew: &Crew) -> Result<Inventory, WorkerError> {
        let mut driver = Driver::new(self.backend, self.name);
        let mut found = Inventory::default();
        if self.is_surely_absent(crew) {
            driver.end(DriverStatus::Absent, self.absence().message);
        } else {
            let job = Job::Probe(self.backend, serde_json::Value::Null);
            let mut worker: Worker<Vec<Message>> = crew.start(job, &[])?;
            crew.wait(|| worker.awaited_as(self.name));
            let (messages, ending) = worker.finish()?;
            found.devices = message::gather(messages, &mut driver);
            ending.blame(&mut driver, crew.launcher.timeout);
        }
        found.drivers.push(driver);
        Ok(found)
    }

    /// Most machines lack it, and a worker costs far more than a look. But a driver that hangs
    /// while it loads in this process holds the lock that the look needs.
    fn is_surely_absent(&self, crew: &Crew) -> bool {
        crew.launcher.is_isolated() && self.candidates().all(Library::is_surely_missing)
    }

    /// The names, and those of the paths that exist.
    fn candidates(&self) -> impl Iterator<Item = &'static str> {
        let may_exist = |file: &&str| Path::new(file).is_relative() || Path::new(file).exists();
        self.files.iter().copied().filter(may_exist)
    }

    fn absence(&self) -> LoadError {
        LoadError { fault: LoadFault::MissingLibrary, message: "it is not installed".to_owned() }
    }

    /// The first of the files that loads. One that the program already uses goes before them all,
    /// since two releases do not work in one process.
    pub fn load(&self) -> Result<Library, LoadError> {
        if let Some(library) = self.candidates().find_map(Library::already_loaded) {
            return Ok(library);
        }
        let mut first_fault = None;
        for file in self.candidates() {
            match Library::load(file) {
                Ok(library) => return Ok(library),
                Err(error) if error.fault == LoadFault::MissingLibrary => {}
                Err(error) => first_fault = first_fault.or(Some(error)),
            }
        }
        Err(first_fault.unwrap_or_else(|| self.absence()))
    }

    /// In a worker: loads it, and tells the host how that went.
    pub fn load_for(&self, sink: &mut Sink) -> Option<Library> {
        sink.call("loading the library");
        match self.load() {
            Ok(library) => {
                sink.send(&Message::Loaded { path: library.path_of(self.entry) });
                Some(library)
            }
            Err(error) => {
                sink.send(&Message::NotLoaded(error));
                None
            }
        }
    }

    /// In the engine: the index of a probed device among those that `messages` describe.
    pub fn locate(
        &self,
        identity: &Identity,
        messages: Vec<Message>,
    ) -> Result<usize, DriverError> {
        let mut driver = Driver::new(self.backend, self.name);
        let devices: Vec<Device> = message::gather(messages, &mut driver);
        if devices.is_empty() && driver.call.is_some() {
            return Err(DriverError {
                call: driver.call,
                code: driver.code,
                message: driver.message,
            });
        }
        let mut matching = Vec::new();
        for mut device in devices {
            if identity.matches(&mut device, None) {
                matching.push(device.index);
            }
        }
        identity.pick(matching.into_iter())
    }
}

/// The address of one of a runtime's functions, for an engine.
pub(super) fn address_in(library: Library, name: &CStr) -> Option<NonNull<c_void>> {
    // SAFETY: the address is only looked up, never called or read.
    NonNull::new(unsafe { library.function(name.to_str().ok()?) }?)
}
