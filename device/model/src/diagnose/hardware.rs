//! GPUs that are on the bus but not offered, and the device nodes through which they are reached.

use std::collections::{HashMap, HashSet};

use crate::data::{Backend, Controller, DeviceNode, Inventory, Kind, Vendor};
use crate::finding::{Examination, Severity};
use crate::text::shell_word;

/// The PCI ids, or the starts of them, of servers' management chips and of virtual displays.
const NOT_FOR_COMPUTE: &[&str] = &[
    "1a03:",     // ASPEED
    "102b:",     // Matrox
    "19e5:",     // Huawei iBMC
    "18ca:",     // XGI
    "126f:",     // Silicon Motion
    "1002:515e", // ATI ES1000
    "1002:4752", // ATI Rage XL
    "1234:",     // QEMU and Bochs
    "1013:",     // Cirrus Logic, as QEMU and Xen emulate it
    "1af4:",     // virtio
    "1b36:",     // QXL
    "15ad:",     // VMware
    "80ee:",     // VirtualBox
    "1414:",     // Hyper-V and WSL
    "1ab8:",     // Parallels
    "1d0f:",     // Amazon EC2
    "1ae0:",     // Google Compute Engine
];

pub(crate) fn gpu_name(controller: &Controller) -> String {
    match (&controller.name, controller.maker()) {
        (Some(name), _) => name.clone(),
        (None, Some(maker)) => format!("{} GPU", maker.name().to_uppercase()),
        (None, None) => "GPU".to_owned(),
    }
}

/// The GPUs on the PCI bus that no backend offers.
pub(crate) fn missing_gpus(inventory: &Inventory) -> Vec<&Controller> {
    let controllers = &inventory.system.controllers;
    let offered: HashSet<_> = inventory.devices.iter().filter_map(|device| device.pci).collect();
    let on_the_bus: HashSet<_> = controllers.iter().map(|controller| controller.pci).collect();
    // Some drivers give no address. Each GPU of theirs accounts for one controller of its maker.
    let mut unplaced = HashMap::new();
    for device in inventory.devices.iter().filter(|device| device.kind == Kind::Gpu) {
        if device.pci.is_none_or(|pci| !on_the_bus.contains(&pci)) {
            *unplaced.entry(device.maker()).or_insert(0usize) += 1;
        }
    }
    let mut missing = Vec::new();
    for controller in controllers {
        let for_compute = !NOT_FOR_COMPUTE.iter().any(|id| controller.pci_id.starts_with(id));
        if !for_compute
            || offered.contains(&controller.pci)
            || !was_searched_for(controller, inventory)
        {
            continue;
        }
        match unplaced.get_mut(&controller.maker()) {
            Some(count @ 1..) => *count -= 1,
            _ => missing.push(controller),
        }
    }
    missing
}

/// Whether the backends that could offer the GPU were looked at. Older reports have only the core ones.
fn was_searched_for(controller: &Controller, inventory: &Inventory) -> bool {
    let mut reaching =
        Backend::CORE.iter().filter(|it| it.description().reaches(controller.maker()));
    !inventory.truncated && reaching.all(|backend| inventory.backends.contains(backend))
}

pub(super) fn check(examination: &mut Examination) {
    check_permissions(examination);
    check_container(examination);
    let mut causes: Vec<_> = examination
        .findings
        .iter()
        .filter(|finding| finding.severity != Severity::Note)
        .map(|finding| finding.code)
        .collect();
    causes.sort_unstable();
    causes.dedup();
    for controller in examination.missing.clone() {
        let name = gpu_name(controller);
        let driver = controller.kernel_driver.as_deref();
        let install = match controller.maker() {
            Some(Vendor::Nvidia) => {
                "NVIDIA's own driver with its CUDA and OpenCL libraries (Debian: `apt install nvidia-driver libcuda1 nvidia-opencl-icd`)"
            }
            Some(Vendor::Amd) => {
                "ROCm's OpenCL runtime or Mesa's (Debian: `apt install mesa-opencl-icd`, then set RUSTICL_ENABLE=radeonsi)"
            }
            Some(Vendor::Intel) => {
                "Intel's compute runtime (Debian: `apt install intel-opencl-icd`)"
            }
            _ => "its maker's OpenCL driver",
        };
        let fix = match driver {
            Some("vfio-pci" | "pci-stub") => "It is reserved for a virtual machine. To use it here, take its id out of the vfio-pci or pci-stub settings (/etc/modprobe.d and the kernel command line) and reboot.".to_owned(),
            Some("nouveau") => format!("nouveau has no CUDA. Install {install} and reboot."),
            None => format!("No kernel driver has claimed it. Install {install} and reboot. If it is installed, `sudo dmesg` says why the module did not load; Secure Boot refuses unsigned ones."),
            Some(_) if causes.is_empty() => format!("Install {install}."),
            Some(_) => format!("First follow the fix for {}. If it is still missing, install {install}.", causes.join(", ")),
        };
        let message = format!(
            "The {name} at {} is offered by no backend; its kernel driver is {}.",
            controller.pci,
            driver.unwrap_or("none")
        );
        examination
            .report(
                Severity::Error,
                "gpu-not-offered",
                message,
                vec![format!("PCI id {}", controller.pci_id)],
                fix,
            )
            .devices = vec![controller.pci.to_string()];
    }
}

fn check_permissions(examination: &mut Examination) {
    let inventory = examination.inventory;
    // A render node also belongs to a virtual display, or to a GPU that CUDA reaches without it.
    let no_gpu_known = inventory.system.controllers.is_empty()
        && !inventory.devices.iter().any(|device| device.kind == Kind::Gpu);
    let render_nodes_matter = no_gpu_known
        || examination
            .missing
            .iter()
            .any(|controller| controller.kernel_driver.as_deref() != Some("nvidia"));
    let matters = |node: &&DeviceNode| {
        !node.accessible && (render_nodes_matter || node.path.contains("nvidia"))
    };
    for node in inventory.system.nodes.iter().filter(matters) {
        let (path, group) = (shell_word(&node.path), shell_word(&node.group));
        let fix = if !node.group_has_access || node.group == "root" {
            format!(
                "No group that a user should join may use it. Run `sudo setfacl -m \"u:$USER:rw\" {path}`, and make that last with a udev rule."
            )
        } else if inventory.system.container == Some(true) {
            format!(
                "Start the container with `--group-add \"$(stat -c %g {path})\"`, which is the group {group} here."
            )
        } else {
            format!("Run `sudo usermod -aG {group} \"$USER\"`, then log out and in again.")
        };
        let message = format!(
            "This user may not read and write {}, which belongs to the group {}.",
            node.path, node.group
        );
        examination.report(
            Severity::Warning,
            "node-permission",
            message,
            vec![format!("{}: permission denied", node.path)],
            fix,
        );
    }
}

fn check_container(examination: &mut Examination) {
    let system = &examination.inventory.system;
    if system.container != Some(true) {
        return;
    }
    let needs: [(Vendor, &[&str], &str); 3] = [
        (Vendor::Nvidia, &["/dev/nvidiactl", "/dev/nvidia-uvm"], "--gpus all"),
        (Vendor::Amd, &["/dev/kfd", "/dev/dri/renderD"], "--device /dev/kfd --device /dev/dri"),
        (Vendor::Intel, &["/dev/dri/renderD"], "--device /dev/dri"),
    ];
    for (vendor, nodes, options) in needs {
        let absent = nodes
            .iter()
            .filter(|needed| !system.nodes.iter().any(|node| node.path.starts_with(**needed)));
        let evidence: Vec<_> = absent
            .map(|node| format!("{} does not exist", node.replace("renderD", "renderD*")))
            .collect();
        if examination.is_missing(vendor) && !evidence.is_empty() {
            let message = format!(
                "This container was not given the device nodes of the {} GPU.",
                vendor.name().to_uppercase()
            );
            examination.report(
                Severity::Warning,
                "container-nodes-missing",
                message,
                evidence,
                format!("Start the container with `{options}`."),
            );
        }
    }
}
