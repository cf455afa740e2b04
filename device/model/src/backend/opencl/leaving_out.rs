//! How to do without some of the OpenCL drivers and layers.

use super::registration::VENDORS;
use crate::data::{Backend, Driver, DriverRole, DriverStatus, Inventory};
use crate::text::shell_word;

/// More than a machine has. It bounds the work on a forged report.
const MOST_DRIVERS: usize = 32;

pub(super) fn how_to_run_without(drivers: &[&Driver], inventory: &Inventory) -> Option<String> {
    let system = &inventory.system;
    let (mut files, mut variables) = (Vec::new(), Vec::new());
    let opening = format!("To run without {}", if drivers.len() == 1 { "it" } else { "them" });
    for driver in drivers {
        match &driver.variable {
            Some(variable) if variables.contains(&variable) => {}
            Some(variable) => variables.push(variable),
            None if driver.name.ends_with(".icd") => files.push(driver.name.as_str()),
            None if driver.role == DriverRole::Driver && system.is_on("windows") => {
                return Some(format!(
                    r"{opening}, uninstall it, or set its value under HKLM\SOFTWARE\Khronos\OpenCL\Vendors to 1."
                ));
            }
            None => return None,
        }
    }
    let mut settings = Vec::new();
    for variable in variables {
        let mut kept = system.items_of(variable);
        kept.retain(|item| !drivers.iter().any(|driver| driver.name == *item));
        settings.push(system.command_to_list(variable, &kept));
    }

    let mut for_good: Vec<_> = files.iter().map(|file| system.command_to_disable(file)).collect();
    for_good.extend(settings.iter().cloned());
    let for_good = format!("{opening}, run `{}`", system.in_turn(&for_good));
    let others = other_files(&files, inventory);
    if files.is_empty() || others.is_empty() {
        return Some(format!("{for_good}."));
    }
    let mut for_a_shell = vec![
        "d=$(mktemp -d)".to_owned(),
        format!("cp {} \"$d\"", others.join(" ")),
        format!("export {VENDORS}=\"$d/\""),
    ];
    for_a_shell.extend(settings);
    Some(format!("{for_good}, or for one shell `{}`.", system.in_turn(&for_a_shell)))
}

/// The ICD files of the drivers that work, apart from `files`, each as a word for a shell.
fn other_files(files: &[&str], inventory: &Inventory) -> Vec<String> {
    let mut others = Vec::new();
    for other in inventory.drivers.iter().take(MOST_DRIVERS) {
        if other.backend == Backend::OpenCl
            && other.name.ends_with(".icd")
            && other.status == DriverStatus::Ok
            && !files.contains(&other.name.as_str())
        {
            others.push(shell_word(&other.name));
        }
    }
    others
}
