//! What other jobs are doing with NVIDIA's GPUs, from NVML.

use nvml_wrapper::Nvml;
use rendercaps_model::{Backend, PciAddress};

use super::nvml;
use super::query::MOST_DEVICES;
use crate::usage::{Memory, Usage};
use crate::worker::{Crew, Job, Sink, WorkerError};

/// The request that `serve` answers.
pub(super) const REQUEST: &str = "usage";

/// In the host.
pub(super) fn read(crew: &Crew) -> Result<Vec<Usage>, WorkerError> {
    let mut worker = crew.start(Job::Probe(Backend::Cuda, REQUEST.into()), &[])?;
    crew.wait(|| worker.awaited_as(nvml::LIBRARY));
    let (readings, _) = worker.finish()?;
    Ok(readings)
}

/// In a worker.
pub(super) fn serve(sink: &mut Sink) {
    sink.call("nvmlInit");
    let Ok(nvml) = Nvml::init() else { return };
    for index in 0..nvml.device_count().unwrap_or(0).min(MOST_DEVICES as u32) {
        let Ok(device) = nvml.device_by_index(index) else { continue };
        let address = device.pci_info().ok().and_then(|info| PciAddress::parse(&info.bus_id));
        let Some(address) = address else { continue };
        sink.call("reading a GPU's usage");
        let rates = device.utilization_rates().ok();
        // Under MIG the devices are slices, of which the whole GPU's figure says nothing.
        let is_sliced = device.mig_mode().is_ok_and(|mode| mode.current != 0);
        let memory = device.memory_info().ok().filter(|_| !is_sliced);
        sink.send(&Usage {
            address,
            busy: rates.map(|percent| f64::from(percent.gpu) / 100.0),
            memory: memory.map(|bytes| Memory { free_bytes: bytes.free, total_bytes: bytes.total }),
            processes: device.running_compute_processes_count().ok(),
        });
    }
}
