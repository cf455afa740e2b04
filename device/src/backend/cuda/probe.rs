//! In the host: runs the CUDA and NVML workers and puts their answers together.

use rendercaps_model::backend::DISPLAY_ACTIVE;
use rendercaps_model::backend::cuda::properties::ATTRIBUTES;
use rendercaps_model::{
    Backend, Device, Driver, DriverRole, DriverStatus, Inventory, LoadFault, PciAddress, Properties,
};

use super::api::LIBRARY;
use super::errors::NO_DEVICE;
use super::nvml;
use super::query::Message;
use crate::worker::{Crew, Fate, Job, Worker, WorkerError};

pub(super) fn probe(crew: &Crew) -> Result<Inventory, WorkerError> {
    let job = |library: &str| Job::Probe(Backend::Cuda, library.into());
    let mut cuda: Worker<Vec<Message>> = crew.start(job(LIBRARY), &[])?;
    // NVML runs beside the slow cuInit, but is not worth a process where there is no CUDA.
    crew.wait(|| if cuda.peek(Vec::is_empty) { cuda.awaited_as(LIBRARY) } else { Vec::new() });
    let loaded = cuda.peek(|messages| matches!(messages.first(), Some(Message::Loaded { .. })));
    let nvml = loaded.then(|| crew.start(job(nvml::LIBRARY), &[])).transpose()?;
    crew.wait(|| cuda.awaited_as(LIBRARY));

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
        Some(nvml) if !found.devices.is_empty() => {
            add_nvml(crew, nvml, &mut driver, &mut found.devices)?
        }
        _ => None,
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
    Ok(found)
}

/// Adds NVML's facts. It gets a driver's entry of its own only if it crashed or hung.
fn add_nvml(
    crew: &Crew,
    mut worker: Worker<Vec<nvml::Message>>,
    cuda: &mut Driver,
    devices: &mut [Device],
) -> Result<Option<Driver>, WorkerError> {
    crew.wait(|| worker.awaited_as(nvml::LIBRARY));
    let (messages, ending) = worker.finish()?;
    devices.iter_mut().for_each(Device::summarize);
    for message in &messages {
        match message {
            nvml::Message::DriverVersion(version) => cuda.version = Some(version.clone()),
            nvml::Message::Display(address, active) => {
                for device in devices.iter_mut().filter(|device| device.pci == Some(*address)) {
                    device.properties.set(DISPLAY_ACTIVE, *active);
                }
            }
        }
    }
    let mut helper = Driver::new(Backend::Cuda, nvml::LIBRARY);
    helper.role = DriverRole::Helper;
    ending.blame(&mut helper, crew.launcher.timeout);
    Ok((ending.fate != Fate::Finished).then_some(helper))
}

pub(super) fn load(crew: &Crew) -> Result<Vec<(PciAddress, f64)>, WorkerError> {
    let mut worker = crew.start(Job::Probe(Backend::Cuda, nvml::LOAD.into()), &[])?;
    crew.wait(|| worker.awaited_as(nvml::LIBRARY));
    let (shares, _) = worker.finish()?;
    Ok(shares)
}

/// `580.178.04` in `libcuda.so.580.178.04`. Tegra and WSL have `libcuda.so.1.1`, which is no version.
fn version_in_file_name(path: &str) -> Option<String> {
    let (_, version) = path.rsplit_once("libcuda.so.")?;
    (version.split_once('.')?.0.len() >= 3).then(|| version.to_owned())
}
