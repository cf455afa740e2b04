//! In the host: runs the CUDA, NVML and OptiX workers and puts their answers together.

use std::time::Duration;

use rendercaps_model::backend::DISPLAY_ACTIVE;
use rendercaps_model::backend::cuda::management;
use rendercaps_model::backend::cuda::properties::ATTRIBUTES;
use rendercaps_model::{
    Backend, Device, Driver, DriverRole, DriverStatus, Inventory, LoadFault, Properties,
};

use super::api::LIBRARY;
use super::errors::NO_DEVICE;
use super::query::Message;
use super::{nvml, optix};
use crate::worker::{Crew, Fate, Job, Worker, WorkerError};

/// A healthy start takes a tenth of this.
const SLOW: Duration = Duration::from_secs(3);

pub(super) fn probe(crew: &Crew) -> Result<Inventory, WorkerError> {
    let job = |library: &str| Job::Probe(Backend::Cuda, library.into());
    let mut cuda: Worker<Vec<Message>> = crew.start(job(LIBRARY), &[])?;
    // NVML and OptiX run beside the slow cuInit, but are not worth a process where there is no CUDA.
    crew.wait(|| if cuda.peek(Vec::is_empty) { cuda.awaited_as(LIBRARY) } else { Vec::new() });
    let loaded = cuda.peek(|messages| matches!(messages.first(), Some(Message::Loaded { .. })));
    let nvml = loaded.then(|| crew.start(job(nvml::LIBRARY), &[])).transpose()?;
    let optix = loaded.then(|| optix::start(crew)).transpose()?;
    crew.wait(|| cuda.awaited_as(LIBRARY));
    let took = crew.elapsed();

    let (messages, ending) = cuda.finish()?;
    let mut driver = Driver::new(Backend::Cuda, LIBRARY);
    let mut found = Inventory::default();
    let mut cuda_version = None;
    for message in messages {
        match message {
            Message::NotLoaded(error) if error.fault == LoadFault::MissingLibrary => {
                driver.end(DriverStatus::Absent, error.message);
            }
            Message::NotLoaded(error) => {
                driver.load_fault = Some(error.fault);
                driver.end(DriverStatus::Failed, error.message);
            }
            Message::Loaded { path } => {
                driver.version = path.as_deref().and_then(version_in_file_name);
                driver.path = path;
            }
            Message::CudaVersion(version) => {
                cuda_version = Some(format!("{}.{}", version / 1000, version % 1000 / 10))
            }
            Message::Failed(error) => {
                let no_device = error.code == Some(NO_DEVICE);
                driver.end(
                    if no_device { DriverStatus::Ok } else { DriverStatus::Failed },
                    error.to_string(),
                );
                driver.code = error.code.map(i64::from);
                driver.call = Some(error.call);
            }
            Message::AbsurdCount(count) => {
                driver.end(DriverStatus::Failed, format!("cuDeviceGetCount claims {count} devices"))
            }
            Message::Device(index) => {
                let mut device = Device::new(Backend::Cuda, None, index);
                device.driver = Some(LIBRARY.to_owned());
                device.properties = Properties::with_capacity(ATTRIBUTES.len());
                found.devices.push(device);
            }
            Message::Answer(answer) => {
                if let Some(device) = found.devices.last_mut() {
                    answer.record(device);
                }
            }
        }
    }
    ending.blame(&mut driver, crew.launcher.timeout);

    let helper = match nvml {
        Some(nvml) => add_nvml(crew, nvml, took, &mut driver, &mut found)?,
        None => None,
    };
    for device in &mut found.devices {
        for (name, version) in
            [("CUDA_VERSION", &cuda_version), ("CUDA_DRIVER_VERSION", &driver.version)]
        {
            if let Some(version) = version {
                device.properties.set(name, version.clone());
            }
        }
    }
    found.drivers = std::iter::once(driver).chain(helper).collect();
    if let Some(optix) = optix {
        optix::add(crew, optix, &mut found)?;
    }
    Ok(found)
}

/// Adds NVML's facts. It gets a driver's entry of its own only if it alone crashed or hung.
fn add_nvml(
    crew: &Crew,
    mut worker: Worker<Vec<nvml::Message>>,
    cuda_took: Duration,
    cuda: &mut Driver,
    found: &mut Inventory,
) -> Result<Option<Driver>, WorkerError> {
    // After a failure that CUDA has named, NVML has nothing to add that is worth a wait.
    if !found.devices.is_empty() || cuda.status == DriverStatus::Ok {
        crew.wait(|| worker.awaited_as(nvml::LIBRARY));
    } else if cuda.status != DriverStatus::TimedOut {
        return Ok(None);
    }
    let (messages, ending) = worker.finish()?;
    let devices = &mut found.devices;
    devices.iter_mut().for_each(Device::summarize);
    let mut facts = Properties::default();
    let (mut lost, mut in_mig_mode) = (0_u64, Vec::new());
    for message in messages {
        match message {
            nvml::Message::DriverVersion(version) => cuda.version = Some(version),
            nvml::Message::Display(address, active) => {
                for device in devices.iter_mut().filter(|device| device.pci == Some(address)) {
                    device.properties.set(DISPLAY_ACTIVE, active);
                }
            }
            nvml::Message::InitFailed(code) if devices.is_empty() => {
                facts.set(management::INIT_ERROR, code);
            }
            nvml::Message::Lost => lost += 1,
            nvml::Message::InMigMode(address)
                if devices.iter().all(|it| it.pci != Some(address)) =>
            {
                in_mig_mode.push(address.to_string());
            }
            nvml::Message::NotPersistent if cuda_took >= SLOW.min(crew.launcher.timeout) => {
                facts.set(management::NOT_PERSISTENT, true);
                facts.set(management::START_SECONDS, cuda_took.as_secs());
            }
            _ => {}
        }
    }
    if lost > 0 {
        facts.set(management::LOST_GPUS, lost);
    }
    if !in_mig_mode.is_empty() {
        facts.set(management::MIG_GPUS, in_mig_mode.join(" "));
    }
    if !facts.is_empty() {
        *found.loader_mut(Backend::Cuda) = facts;
    }
    if found.devices.is_empty() {
        return Ok(None);
    }
    let mut helper = Driver::new(Backend::Cuda, nvml::LIBRARY);
    helper.role = DriverRole::Helper;
    ending.blame(&mut helper, crew.launcher.timeout);
    Ok((ending.fate != Fate::Finished).then_some(helper))
}

/// `580.178.04` in `libcuda.so.580.178.04`. Tegra and WSL have `libcuda.so.1.1`, which is no version.
fn version_in_file_name(path: &str) -> Option<String> {
    let (_, version) = path.rsplit_once("libcuda.so.")?;
    (version.split_once('.')?.0.len() >= 3).then(|| version.to_owned())
}
