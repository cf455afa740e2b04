//! Drivers that failed, crashed or hung.

use crate::data::{Backend, Driver, DriverStatus, Inventory};
use crate::finding::{Examination, Explanation, Severity};

pub(super) fn check(examination: &mut Examination) {
    let inventory = examination.inventory;
    for driver in inventory.drivers.iter().filter(|driver| driver.duplicate_of.is_none()) {
        let by_its_backend = super::conflicts::explain(driver, inventory)
            .or_else(|| driver.backend.description().explain(driver, inventory));
        let Some(Explanation { code, message, mut evidence, fix }) =
            by_its_backend.or_else(|| explain(driver, inventory))
        else {
            continue;
        };
        if !message.contains(&driver.message) {
            evidence.push(driver.message.clone());
        }
        if let Some(library) = driver.path.as_ref().or(driver.library.as_ref()) {
            evidence.push(format!("library: {library}"));
        }
        evidence.extend(driver.output.iter().map(|line| format!("it printed: {line}")));
        let its_devices =
            inventory.devices.iter().filter(|it| it.driver.as_ref() == Some(&driver.name));
        examination.report(Severity::Error, code, message, evidence, fix).devices =
            its_devices.map(|device| device.id.clone()).collect();
    }
}

fn explain(driver: &Driver, inventory: &Inventory) -> Option<Explanation> {
    let Driver { name, message, .. } = driver;
    let (code, message, first_step) = match driver.status {
        DriverStatus::Crashed => {
            ("driver-crashed", format!("The driver {name} {message}."), "Update or reinstall it.")
        }
        DriverStatus::TimedOut => (
            "driver-hung",
            format!("The driver {name} {message}."),
            "If it is only slow, raise `--timeout`. Otherwise reboot, then update it.",
        ),
        DriverStatus::Failed => {
            ("driver-failed", format!("The driver {name} failed: {message}."), "Reinstall it.")
        }
        _ => return None,
    };
    let fix = format!("{first_step} {}", how_to_run_without(&[driver], inventory));
    Some(Explanation::new(code, message, fix))
}

/// The drivers are all of one backend.
pub(super) fn how_to_run_without(drivers: &[&Driver], inventory: &Inventory) -> String {
    let Some(driver) = drivers.first() else { return String::new() };
    if let Some(way) = driver.backend.description().how_to_run_without(drivers, inventory) {
        return way;
    }
    let others = Backend::ALL.iter().filter(|&&other| other != driver.backend);
    let options: Vec<String> = others.map(|other| format!("--backend {other}")).collect();
    format!("To run without it, use `{}`.", options.join(" "))
}
