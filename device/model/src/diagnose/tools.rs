//! The errors that other programs printed into a pasted report.
//!
//! A reader records each as a driver that bears the program's name.

use crate::data::{Driver, DriverStatus, Inventory};
use crate::finding::Explanation;

const TOOLS: [&str; 6] =
    ["clinfo", "deviceQuery", "Blender", "nvidia-smi", "rocminfo", "vulkaninfo"];
const IN_A_CONTAINER: &str =
    "If this is a container, start it with the GPU, as `docker run --gpus all` does.";
const AMD_IN_A_CONTAINER: &str = "Start a container with `--device /dev/kfd --device /dev/dri`.";
/// `cudaErrorInsufficientDriver`, which only CUDA's runtime gives.
const INSUFFICIENT_DRIVER: i64 = 35;

pub(super) fn explain(driver: &Driver, inventory: &Inventory) -> Option<Explanation> {
    let tool = driver.name.as_str();
    match (driver.status, tool) {
        (DriverStatus::Crashed, _) if TOOLS.contains(&tool) => Some(crash(driver)),
        (DriverStatus::Failed, "nvidia-smi") => Some(of_nvidia_smi(driver, inventory)),
        (DriverStatus::Failed, "rocminfo") => Some(of_rocminfo(driver)),
        (DriverStatus::Failed, "vulkaninfo") => Some(of_vulkaninfo(driver)),
        (DriverStatus::Failed, _)
            if driver.call.as_deref() == Some("cudaGetDeviceCount")
                && driver.code == Some(INSUFFICIENT_DRIVER) =>
        {
            Some(Explanation::new(
                "cuda-driver-insufficient",
                "CUDA fails with error 35: NVIDIA's driver is older than the program's CUDA runtime, or the program sees no driver at all.",
                format!(
                    "Update NVIDIA's driver until `nvidia-smi` shows a CUDA version at least as new as the runtime's, or build the program with an older toolkit. {IN_A_CONTAINER}"
                ),
            ))
        }
        _ => None,
    }
}

fn crash(driver: &Driver) -> Explanation {
    let Driver { name, message: verb, backend, .. } = driver;
    let api = backend.title();
    let quoted = driver.output.first().map(|line| format!(": {}", line.trim_end_matches('.')));
    Explanation::new(
        "driver-crashed",
        format!(
            "A driver {verb} while {name} asked it through {api}{}.",
            quoted.unwrap_or_default()
        ),
        "Update or reinstall the driver of the last device in the report. `rendercaps doctor` on that machine survives the crash, and names the driver and the call.",
    )
}

fn of_nvidia_smi(driver: &Driver, inventory: &Inventory) -> Explanation {
    let said = driver.message.as_str();
    let install = inventory.system.how_to_get_nvidias_driver();
    let (code, message, fix) = if said.contains("version mismatch") {
        let library = driver.version.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        (
            "cuda-driver-mismatch",
            format!("NVIDIA's libraries{library} are not of the same version as its loaded kernel module."),
            "Reboot: after a driver update the old kernel module stays loaded until then. If that does not help, remove the packages of every other driver version and reinstall one.".to_owned(),
        )
    } else if said.contains("couldn't communicate") || said.contains("Driver Not Loaded") {
        (
            "nvidia-module-not-loaded",
            "NVIDIA's kernel driver is not running.".to_owned(),
            format!(
                "Run `sudo modprobe nvidia`, and `sudo dmesg` to see why it fails: the module may not be built for this kernel (`dkms status`), or Secure Boot may refuse it. If there is no module: {install}"
            ),
        )
    } else if said.contains("couldn't find") || said.contains("Not Found") && driver.call.is_some()
    {
        (
            "nvidia-library-missing",
            "nvidia-smi finds no working copy of NVIDIA's management library.".to_owned(),
            format!("{install} {IN_A_CONTAINER}"),
        )
    } else if said.contains("Insufficient Permissions") || said.contains("you are not") {
        (
            "nvidia-no-access",
            "The user may not open NVIDIA's devices.".to_owned(),
            "On Linux, join the group that `ls -l /dev/nvidia*` shows and log in again; in a container, SELinux may be the cause. On Windows, reinstall NVIDIA's driver.".to_owned(),
        )
    } else if said.contains("blocked by the operating system") {
        (
            "nvidia-no-access",
            "The operating system keeps the GPU from this process.".to_owned(),
            "Under WSL, update NVIDIA's driver in Windows and run `wsl --update`. In a job or a container, ask for a GPU.".to_owned(),
        )
    } else if said.contains("device handle") || said.contains("GPU is lost") {
        (
            "nvidia-gpu-lost",
            "An NVIDIA GPU no longer answers its driver.".to_owned(),
            "Run `sudo dmesg | grep -i xid`: Xid 79 means that it fell off the bus. Switch the machine off and on, and if it happens again, check the card's power, seating and cooling.".to_owned(),
        )
    } else if said.starts_with("No devices") {
        (
            "nvidia-no-device",
            "NVIDIA's driver runs, but has started no GPU.".to_owned(),
            format!(
                "`sudo dmesg | grep NVRM` says why; the newest GPUs need the open kernel modules, and old ones a legacy driver. In a job, ask for a GPU. {IN_A_CONTAINER}"
            ),
        )
    } else if said.contains("MIG mode") {
        (
            "mig-without-devices",
            "A GPU in MIG mode has no MIG device, so CUDA cannot use it.".to_owned(),
            "Create one with `sudo nvidia-smi mig -cgi PROFILE -C`, or leave MIG mode with `sudo nvidia-smi -mig 0`.".to_owned(),
        )
    } else {
        (
            "nvidia-unknown-error",
            "nvidia-smi cannot reach the GPUs. In a container, that happens when it loses its access to them, as after `systemctl daemon-reload` on the host.".to_owned(),
            "Restart the container, and pass it the `/dev/nvidia*` nodes with `--device` so that it keeps them. Outside a container, read `sudo dmesg | grep NVRM` and reboot.".to_owned(),
        )
    };
    Explanation::new(code, message, fix)
}

fn of_rocminfo(driver: &Driver) -> Explanation {
    let said = driver.message.as_str();
    if said.contains("Permission denied") || said.contains("not permitted") {
        Explanation::new(
            "rocm-no-access",
            "The user may not open /dev/kfd, through which ROCm reaches AMD's GPUs.",
            format!(
                "Run `sudo usermod -aG render,video \"$USER\"`, and log in again. {AMD_IN_A_CONTAINER}"
            ),
        )
    } else if said.contains("NOT loaded") || said.contains("No such file") {
        Explanation::new(
            "rocm-module-not-loaded",
            "ROCm finds no amdgpu kernel driver.",
            format!(
                "Run `sudo modprobe amdgpu`, and `sudo dmesg | grep -i -e amdgpu -e kfd` to see why it fails. {AMD_IN_A_CONTAINER} WSL needs ROCm's own runtime for WSL."
            ),
        )
    } else if said.starts_with("No agent") {
        Explanation::new(
            "rocm-no-gpu",
            "ROCm runs, but sees no GPU.",
            format!(
                "`sudo dmesg | grep kfd` says whether the kernel driver refused it. Check that the user may open `/dev/dri/renderD*`, and that ROCR_VISIBLE_DEVICES is not set. {AMD_IN_A_CONTAINER}"
            ),
        )
    } else {
        Explanation::new(
            "rocm-start-failed",
            "ROCm's runtime does not start.",
            format!(
                "Check that the user may open `/dev/kfd` and `/dev/dri/renderD*`, and that this release of ROCm supports the GPU and the kernel. `sudo dmesg | grep -i -e amdgpu -e kfd` has the driver's own account. {AMD_IN_A_CONTAINER}"
            ),
        )
    }
}

fn of_vulkaninfo(driver: &Driver) -> Explanation {
    let rerun =
        "`rendercaps doctor` on that machine tries each driver alone, and names the one at fault.";
    if driver.message.contains("INCOMPATIBLE_DRIVER") {
        Explanation::new(
            "vulkan-driver-missing",
            "Vulkan's loader finds no driver that it can load.",
            format!(
                "Install the Vulkan driver of the GPU's maker, or Mesa's. A container with an NVIDIA GPU needs `graphics` in NVIDIA_DRIVER_CAPABILITIES, and libEGL. {rerun}"
            ),
        )
    } else if driver.call.as_deref() == Some("vkEnumeratePhysicalDevices") {
        Explanation::new(
            "vulkan-no-device",
            "No Vulkan driver offers a device.",
            format!(
                "Install the Vulkan driver for this GPU, and check that the user may open `/dev/dri/renderD*`. {rerun}"
            ),
        )
    } else {
        Explanation::new(
            "driver-failed",
            format!("vulkaninfo stopped at an error: {}.", driver.message),
            format!("Update the GPU's driver. {rerun}"),
        )
    }
}
