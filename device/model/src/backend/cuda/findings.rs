//! The errors with which CUDA refuses to start, and the variable that hides its devices.

use super::VISIBLE_DEVICES;
use crate::data::{Backend, Driver, DriverStatus, Inventory, Vendor};
use crate::finding::{Examination, Explanation, Severity};

const INVALID_DEVICE: i64 = 101;

pub(super) fn check_visible_devices(examination: &mut Examination) {
    let inventory = examination.inventory;
    let Some(value) = inventory.system.variables.get(VISIBLE_DEVICES) else { return };
    let has_started = inventory.drivers.iter().any(|driver| {
        driver.backend == Backend::Cuda
            && (driver.status == DriverStatus::Ok || driver.code == Some(INVALID_DEVICE))
    });
    let has_devices = inventory.devices.iter().any(|device| device.backend == Backend::Cuda);
    if has_started && !has_devices || examination.is_missing(Vendor::Nvidia) {
        examination.report_hiding_variable(Severity::Warning, VISIBLE_DEVICES, "NVIDIA");
    } else if value.trim().is_empty() {
        examination.report_hiding_variable(Severity::Note, VISIBLE_DEVICES, "NVIDIA");
    }
}

/// Explains a CUDA driver that loaded and then failed.
pub(super) fn explain(driver: &Driver, inventory: &Inventory) -> Option<Explanation> {
    if driver.status != DriverStatus::Failed || driver.load_fault.is_some() {
        return None;
    }
    let path = driver.path.as_deref().unwrap_or("the loaded libcuda");
    let known = |version: &Option<String>| {
        version.clone().unwrap_or_else(|| "an unknown version".to_owned())
    };
    let (module, library) = (known(&inventory.system.nvidia_kernel_module), known(&driver.version));
    let (code, cause, fix) = match driver.code {
        Some(34) => (
            "cuda-stub-library",
            format!("{path} is the toolkit's stub, which is only for linking"),
            "Take the stub's folder out of LD_LIBRARY_PATH and /etc/ld.so.conf.d, remove any libcuda.so.1 link to the stub, and run `sudo ldconfig`. If there is no other libcuda.so.1, install NVIDIA's driver.",
        ),
        Some(802) => (
            "cuda-system-not-ready",
            "a service that the driver needs is not running".to_owned(),
            "On a machine with NVSwitch, install the Fabric Manager of the driver's exact version and run `sudo systemctl enable --now nvidia-fabricmanager`.",
        ),
        Some(803) => (
            "cuda-driver-mismatch",
            format!("the kernel module is {module}, but the library is {library}"),
            "Reboot: after a driver update the old kernel module stays loaded until then. If that does not help, reinstall the driver, and take any other libcuda out of LD_LIBRARY_PATH.",
        ),
        Some(804) => (
            "cuda-compat-unsupported",
            format!("the library ({library}) differs from the kernel module ({module}), and this GPU does not support forward compatibility"),
            "Remove the cuda-compat package or take its folder out of the library path. If the driver was just updated, reboot.",
        ),
        Some(999) => (
            "cuda-unknown-error",
            "the driver had an internal error, as it often does after a suspend or without its nvidia_uvm module".to_owned(),
            "Close all CUDA programs and run `sudo rmmod nvidia_uvm; sudo modprobe nvidia_uvm`, or reboot. `sudo dmesg | grep NVRM` shows the driver's own account.",
        ),
        _ => ("driver-failed", driver.message.clone(), "Run `nvidia-smi` for the driver's own account. Reboot, since a driver update leaves the old kernel module loaded, and if the error stays, reinstall NVIDIA's driver."),
    };
    let message = match driver.code {
        Some(number) => format!("CUDA fails with error {number}: {cause}."),
        None => format!("CUDA fails: {cause}."),
    };
    Some(Explanation::new(code, message, fix))
}
