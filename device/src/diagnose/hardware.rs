//! GPUs that are on the bus but not offered, and the device nodes through which they are reached.

use std::collections::{HashMap, HashSet};

use super::{Examination, Severity};
use crate::text::shell_word;
use crate::{Backend, Controller, DeviceNode, Inventory, Kind, Vendor};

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

pub(super) fn maker(controller: &Controller) -> Option<Vendor> {
    Vendor::from_pci_id(controller.vendor_id()?)
}

pub(super) fn missing_gpus(inventory: &Inventory) -> Vec<&Controller> {
    let addresses: HashSet<_> = inventory.devices.iter().filter_map(|device| device.pci).collect();
    let on_the_bus: HashSet<_> =
        inventory.system.controllers.iter().map(|controller| controller.pci).collect();
    // Some drivers give no address. Each GPU of theirs accounts for one controller of its maker.
    let mut unplaced = HashMap::new();
    for device in inventory.devices.iter().filter(|device| {
        device.kind == Kind::Gpu && device.pci.is_none_or(|pci| !on_the_bus.contains(&pci))
    }) {
        *unplaced.entry(device.maker()).or_insert(0usize) += 1;
    }
    let looked_at = |backend| inventory.backends.contains(&backend) && !inventory.truncated;
    let mut missing: Vec<_> = inventory.system.controllers.iter().collect();
    missing.retain(|controller| {
        let searched = looked_at(Backend::OpenCl)
            && (looked_at(Backend::Cuda) || maker(controller) != Some(Vendor::Nvidia));
        let for_compute = !NOT_FOR_COMPUTE.iter().any(|id| controller.pci_id.starts_with(id));
        let candidate = searched && for_compute && !addresses.contains(&controller.pci);
        let accounted_for = unplaced
            .get_mut(&maker(controller))
            .filter(|count| candidate && **count > 0)
            .map(|count| *count -= 1);
        candidate && accounted_for.is_none()
    });
    missing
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
        let name = controller.name.clone().unwrap_or_else(|| match maker(controller) {
            Some(maker) => format!("{} GPU", maker.name().to_uppercase()),
            None => "GPU".to_owned(),
        });
        let driver = controller.kernel_driver.as_deref();
        let install = match maker(controller) {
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
        examination.report(
            Severity::Error,
            "gpu-not-offered",
            message,
            vec![format!("PCI id {}", controller.pci_id)],
            fix,
        );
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
