//! Environment variables that hide OpenCL devices.

use crate::data::{Inventory, Kind, Vendor};
use crate::finding::{Examination, Severity};

pub(super) fn check(examination: &mut Examination) {
    let inventory = examination.inventory;
    if examination.is_missing(Vendor::Amd)
        || is_empty_platform(inventory, "AMD Accelerated Parallel Processing")
    {
        examination.report_hiding_variable(Severity::Warning, "ROCR_VISIBLE_DEVICES", "AMD");
        examination.report_hiding_variable(Severity::Warning, "GPU_DEVICE_ORDINAL", "AMD");
    }
    if is_empty_platform(inventory, "Portable Computing Language") {
        examination.report_hiding_variable(Severity::Warning, "POCL_DEVICES", "PoCL");
    }
    check_rusticl(examination);
}

fn is_empty_platform(inventory: &Inventory, name: &str) -> bool {
    let named = |position: usize| {
        inventory.platforms.get(position).and_then(|platform| platform.name()) == Some(name)
    };
    (0..inventory.platforms.len()).any(named)
        && !inventory.devices.iter().filter_map(|device| device.platform).any(named)
}

fn check_rusticl(examination: &mut Examination) {
    let inventory = examination.inventory;
    if !is_empty_platform(inventory, "rusticl") {
        return;
    }
    let by_kernel_driver = examination.missing.iter().find_map(|controller| {
        match (controller.kernel_driver.as_deref()?, controller.maker()?) {
            ("amdgpu" | "radeon", _) => Some("radeonsi"),
            (_, Vendor::Intel) => Some("iris"),
            ("nouveau", _) => Some("nouveau"),
            _ => None,
        }
    });
    let no_gpu = !inventory.devices.iter().any(|device| device.kind == Kind::Gpu);
    // The GPU of a system on a chip is not on the PCI bus, but it has a render node.
    let on_a_chip = no_gpu
        && inventory.system.controllers.is_empty()
        && inventory.system.nodes.iter().any(|node| node.path.contains("renderD"));
    // Another program's report shows neither the variable nor the bus.
    let unseen = no_gpu && !inventory.is_complete();
    let (message, evidence) = match inventory.system.variables.get("RUSTICL_ENABLE") {
        Some(value)
            if !value.contains(char::is_alphabetic)
                || ["true", "yes", "on", "all"].contains(&value.as_str()) =>
        {
            (
                "RUSTICL_ENABLE takes the name of a Mesa driver, not a switch, so rusticl offers no device.",
                format!("RUSTICL_ENABLE={value}"),
            )
        }
        Some(value) if by_kernel_driver.is_some() || no_gpu => (
            "RUSTICL_ENABLE names no driver for a device of this machine.",
            format!("RUSTICL_ENABLE={value}"),
        ),
        None if by_kernel_driver.is_some() || on_a_chip || unseen => (
            "rusticl offers a device only for the Mesa drivers that RUSTICL_ENABLE names.",
            "the rusticl platform has no device".to_owned(),
        ),
        _ => return,
    };
    let fix = match by_kernel_driver {
        Some(driver) => format!("Run `export RUSTICL_ENABLE={driver}`."),
        None => "Set RUSTICL_ENABLE to radeonsi (AMD), iris (Intel), nouveau, freedreno, panfrost or asahi, or for the CPU run `export RUSTICL_ENABLE=llvmpipe`.".to_owned(),
    };
    examination.report(
        Severity::Warning,
        "rusticl-not-enabled",
        message.to_owned(),
        vec![evidence],
        fix,
    );
}
