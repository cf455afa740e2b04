//! Drivers that failed, crashed, hung or conflict.

use super::{Examination, Severity, cuda};
use crate::backend::opencl::icd::NEEDS_ICD2;
use crate::text::shell_word;
use crate::{Backend, Driver, DriverRole, DriverStatus, Inventory, LoadFault};

pub(super) fn check(examination: &mut Examination) {
    let inventory = examination.inventory;
    for driver in inventory.drivers.iter().filter(|driver| driver.duplicate_of.is_none()) {
        let (name, without) = (&driver.name, || how_to_run_without(driver, inventory));
        let (code, message, fix) = match driver.status {
            DriverStatus::Crashed if driver.message.ends_with(NEEDS_ICD2) => (
                "driver-crashed",
                format!("The driver {name} {}.", driver.message),
                format!("Update the ICD loader; ocl-icd 2.3.4 is new enough. {}", without()),
            ),
            DriverStatus::Crashed => (
                "driver-crashed",
                format!("The driver {name} {}.", driver.message),
                format!("Update or reinstall it. {}", without()),
            ),
            DriverStatus::TimedOut => (
                "driver-hung",
                format!("The driver {name} {}.", driver.message),
                format!(
                    "If it is only slow, raise `--timeout`. Otherwise reboot, then update it. {}",
                    without()
                ),
            ),
            DriverStatus::Failed
                if driver.backend == Backend::Cuda && driver.load_fault.is_none() =>
            {
                cuda::explain(driver, inventory)
            }
            DriverStatus::Failed => explain_failure(driver, &without()),
            // One finding for a pair.
            _ if driver.conflicts_with.iter().any(|other| other < name) => (
                "driver-conflict",
                format!(
                    "The drivers {} and {name} each work alone, but not in one process.",
                    driver.conflicts_with.join(", ")
                ),
                format!(
                    "Update both, so that they use the same version of LLVM and other libraries, or use one at a time. {}",
                    without()
                ),
            ),
            _ => continue,
        };
        let library = driver
            .path
            .as_ref()
            .or(driver.library.as_ref())
            .map(|library| format!("library: {library}"));
        let printed = driver.output.iter().map(|line| format!("it printed: {line}"));
        let said = Some(driver.message.clone()).filter(|said| !message.contains(said));
        examination.report(
            Severity::Error,
            code,
            message,
            said.into_iter().chain(library).chain(printed).collect(),
            fix,
        );
    }
}

fn explain_failure(driver: &Driver, without: &str) -> (&'static str, String, String) {
    let Driver { name, message, .. } = driver;
    let unexplained = || {
        (
            "driver-failed",
            format!("The driver {name} failed: {message}."),
            format!("Reinstall it. {without}"),
        )
    };
    let Some(library) = &driver.library else { return unexplained() };
    // A library that a variable names directly has no ICD file.
    let source = driver.variable.as_ref().filter(|_| name == library).unwrap_or(name);
    match driver.load_fault {
        Some(LoadFault::StrayCharacters) => (
            "icd-library-missing",
            format!(
                "{name} has a blank, a carriage return, a byte order mark or an extra line that the loader takes for part of the library's name."
            ),
            format!("Run `echo {} | sudo tee {}`.", shell_word(library), shell_word(name)),
        ),
        Some(LoadFault::MissingLibrary) => (
            "icd-library-missing",
            format!("{source} names the library {library}, which does not exist: {message}."),
            format!("Reinstall the driver that provides it, or correct the path. {without}"),
        ),
        Some(LoadFault::WrongArchitecture) => (
            "icd-wrong-architecture",
            format!(
                "{source} names the library {library}, which was built for another architecture: {message}."
            ),
            format!("Install the driver's build for this architecture. {without}"),
        ),
        Some(LoadFault::MissingDependency) => (
            "icd-dependency-missing",
            format!("{source} names the library {library}, which lacks a dependency: {message}."),
            format!(
                "Install the package with the library that the message names; `ldd -r {}` lists all that is missing. {without}",
                shell_word(library)
            ),
        ),
        _ => unexplained(),
    }
}

fn how_to_run_without(driver: &Driver, inventory: &Inventory) -> String {
    let file = shell_word(&driver.name);
    match (driver.role, driver.backend, &driver.variable) {
        (DriverRole::Helper, ..) => "CUDA works without it.".to_owned(),
        (_, Backend::OpenCl, Some(variable)) => format!("To run without it, take it out of {variable}."),
        (DriverRole::Driver, Backend::OpenCl, _) if driver.name.ends_with(".icd") => {
            let stays = |other: &&Driver| other.name.ends_with(".icd") && other.name != driver.name && other.status == DriverStatus::Ok;
            // More than a machine has. It bounds the work on a forged report.
            let others: Vec<_> = inventory.drivers.iter().take(32).filter(stays).map(|other| shell_word(&other.name)).collect();
            let switch_off = format!("To run without it, run `sudo mv {file} {file}.disabled`");
            match others.join(" ") {
                others if others.is_empty() => format!("{switch_off}."),
                others => format!("{switch_off}, or for one shell `d=$(mktemp -d) && cp {others} \"$d\" && export OCL_ICD_VENDORS=\"$d/\"`."),
            }
        }
        (DriverRole::Driver, Backend::OpenCl, _) if inventory.system.os.as_deref() == Some("windows") => {
            r"To run without it, uninstall it, or set its value under HKLM\SOFTWARE\Khronos\OpenCL\Vendors to 1.".to_owned()
        }
        (_, backend, _) => {
            let others = Backend::ALL.iter().filter(|&&other| other != backend).map(|other| format!("--backend {other}"));
            format!("To run without it, use `{}`.", others.collect::<Vec<_>>().join(" "))
        }
    }
}
