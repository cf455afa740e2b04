//! nvidia-smi's table, `-q` and `-L`, as CUDA devices, and its errors.
//!
//! Only facts of the hardware are kept. Processes, serial numbers and readings are not.

mod failure;
mod list;
mod query;
mod table;

use rendercaps_model::backend::DISPLAY_ACTIVE;
use rendercaps_model::{Backend, Driver, DriverStatus, Inventory, Origin};

pub(super) use self::failure::FORMAT as FAILURE;
pub(super) use self::list::FORMAT as LIST;
pub(super) use self::query::FORMAT as QUERY;
pub(super) use self::table::FORMAT as TABLE;
use super::ReadError;
use super::builder::{Builder, count_in};
use super::format::Tool;
use super::limits::MOST_DEVICES;

const NAME: &str = "CU_DEVICE_NAME";
const MEMORY: &str = "CU_DEVICE_TOTAL_MEMORY";
const UUID: &str = "CU_DEVICE_UUID";
const ADDRESS: &str = "CU_DEVICE_PCI_ADDRESS";
const COMPUTE_MODE: &str = "CU_DEVICE_ATTRIBUTE_COMPUTE_MODE";
const MULTIPROCESSORS: &str = "CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT";
const ECC: &str = "CU_DEVICE_ATTRIBUTE_ECC_ENABLED";
const DRIVER_VERSION: &str = "CUDA_DRIVER_VERSION";
const CUDA_VERSION: &str = "CUDA_VERSION";
const MIG_MODE: &str = "MIG Mode";
const DRIVER_MODEL: &str = "Driver Model";

/// The labels of the versions, in older and in newer releases.
const VERSIONS: [(&str, &str); 4] = [
    ("Driver Version", DRIVER_VERSION),
    ("KMD Version", DRIVER_VERSION),
    ("CUDA Version", CUDA_VERSION),
    ("CUDA UMD Version", CUDA_VERSION),
];

/// Properties as nvidia-smi prints them. The first value of each holds.
#[derive(Default)]
struct Facts(Vec<(&'static str, String)>);

impl Facts {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
    }

    fn add(&mut self, name: &'static str, printed: &str) {
        /// NVML's longest string is a name of 96 bytes.
        const LONGEST: usize = 256;
        if self.get(name).is_none()
            && printed.len() <= LONGEST
            && let Some(value) = as_cuda_gives(name, printed.trim())
        {
            // As in a probe, the name comes first.
            let place = if name == NAME { 0 } else { self.0.len() };
            self.0.insert(place, (name, value));
        }
    }
}

/// `None` where nvidia-smi has no answer.
fn as_cuda_gives(name: &str, printed: &str) -> Option<String> {
    let no_answers = ["", "N/A", "ERR!", "Not Supported", "Unknown Error", "GPU is lost"];
    if no_answers.contains(&printed.trim_matches(['[', ']'])) {
        return None;
    }
    let value = match name {
        MEMORY => {
            let mebibytes = count_in(printed).filter(|_| printed.ends_with('B'))? as u64;
            return Some(mebibytes.checked_mul(1 << 20)?.to_string());
        }
        // Before driver 470, a MIG device has only its GPU's UUID and a path.
        UUID => {
            let uuid = printed.strip_prefix("GPU-").or(printed.strip_prefix("MIG-"))?;
            (!uuid.contains('/')).then_some(uuid)?
        }
        DISPLAY_ACTIVE | ECC => match printed {
            "On" | "Enabled" => "1",
            "Off" | "Disabled" => "0",
            _ => return None,
        },
        COMPUTE_MODE => match printed.rsplit([' ', '_']).next()? {
            "Default" => "0",
            "Thread" => "1",
            "Prohibited" => "2",
            "Process" => "3",
            _ => return None,
        },
        DRIVER_VERSION | CUDA_VERSION => {
            printed.split(' ').next().filter(|version| count_in(version).is_some())?
        }
        _ => printed,
    };
    Some(value.to_owned())
}

#[derive(Default)]
struct Gpu {
    number: usize,
    facts: Facts,
    /// Its MIG devices, which CUDA offers in its place.
    instances: Vec<Facts>,
}

/// What any of the forms says.
#[derive(Default)]
struct Machine {
    versions: Facts,
    gpus: Vec<Gpu>,
    errors: Vec<Driver>,
    /// Of GPUs, MIG devices and errors.
    entries: usize,
}

impl Machine {
    fn count_entry(&mut self) -> Result<(), ReadError> {
        self.entries += 1;
        if self.entries > MOST_DEVICES { Err(ReadError::TooMany) } else { Ok(()) }
    }

    fn add_gpu(&mut self, number: usize) -> Result<&mut Facts, ReadError> {
        self.count_entry()?;
        Ok(&mut self.gpus.push_mut(Gpu { number, ..Gpu::default() }).facts)
    }

    /// Adds a MIG device to the GPU with this number, or else to the latest.
    fn add_instance(&mut self, number: Option<usize>, facts: Facts) -> Result<(), ReadError> {
        self.count_entry()?;
        let is_meant = |gpu: &&mut Gpu| number.is_none_or(|number| gpu.number == number);
        if let Some(gpu) = self.gpus.iter_mut().rfind(is_meant) {
            gpu.instances.push(facts);
        }
        Ok(())
    }

    /// Takes `line` if it is an error.
    fn add_error(&mut self, line: &str) -> Result<bool, ReadError> {
        let Some(driver) = failure::driver_for(line) else { return Ok(false) };
        self.count_entry()?;
        self.errors.push(driver);
        Ok(true)
    }

    fn finish(self, whole: bool) -> Result<Inventory, ReadError> {
        let mut builder = Builder::new(Origin::NvidiaSmi, &[Backend::Cuda]);
        for driver in self.errors {
            builder.add_driver(driver)?;
        }
        for gpu in &self.gpus {
            if gpu.facts.get(DRIVER_MODEL).is_some() {
                // WSL shows a driver model too, but only in `-q`, and with a persistence mode.
                let is_windows = gpu.facts.get(query::PERSISTENCE).is_none();
                builder.inventory.system.os = is_windows.then(|| "windows".to_owned());
            }
            if gpu.instances.is_empty() {
                add_device(&mut builder, &[&gpu.facts, &self.versions], &[])?;
                if whole && gpu.facts.get(MIG_MODE) == Some("Enabled") {
                    let message =
                        format!("GPU {} is in MIG mode, and has no MIG device", gpu.number);
                    builder.add_driver(failed(message))?;
                }
            }
            for instance in &gpu.instances {
                add_device(&mut builder, &[&gpu.facts, &self.versions], &[MEMORY, UUID])?;
                for (name, value) in &instance.0 {
                    builder.set(name, value);
                }
            }
        }
        Ok(builder.finish(whole))
    }
}

fn add_device(builder: &mut Builder, facts: &[&Facts], except: &[&str]) -> Result<(), ReadError> {
    builder.start_device(Backend::Cuda)?;
    for (name, value) in facts.iter().flat_map(|facts| &facts.0) {
        if !except.contains(name) {
            builder.set(name, value);
        }
    }
    Ok(())
}

fn failed(message: impl Into<String>) -> Driver {
    let mut driver = Driver::new(Backend::Cuda, Tool::NvidiaSmi.name());
    driver.end(DriverStatus::Failed, message);
    driver
}
