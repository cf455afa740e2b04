//! The sections of our text report that Cycles' lacks.

use rendercaps_device::{Backend, Driver, DriverRole, Inventory};

use super::ReadError;
use super::builder::Builder;
use super::limits::check_counts;
use crate::layout::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OwnSection {
    Header,
    Engine,
    System,
    Drivers,
    /// Verdicts and problems, which are worked out again from the rest.
    Skipped,
}

impl OwnSection {
    pub fn headed_by(line: &str) -> Option<Self> {
        match line {
            ENGINE_HEADING => Some(Self::Engine),
            SYSTEM_HEADING => Some(Self::System),
            DRIVERS_HEADING => Some(Self::Drivers),
            VERDICTS_HEADING | PROBLEMS_HEADING => Some(Self::Skipped),
            _ => None,
        }
    }

    /// Whether this is one of the section's fixed labels.
    pub fn has_label(self, label: &str) -> bool {
        match self {
            Self::Header => label == "Truncated" || is_among(HEADER, label),
            Self::System => {
                label == "Variable"
                    || label.starts_with("CL_ICDL_")
                    || is_among(SYSTEM, label)
                    || is_among(CONTROLLER, label)
                    || is_among(NODE, label)
            }
            Self::Drivers => is_among(DRIVER, label),
            Self::Engine | Self::Skipped => false,
        }
    }
}

fn is_among<Record>(fields: &[Field<Record>], label: &str) -> bool {
    fields.iter().any(|field| field.label == label)
}

pub(super) fn take(
    builder: &mut Builder,
    section: OwnSection,
    label: &str,
    value: &str,
) -> Result<(), ReadError> {
    let inventory = &mut builder.inventory;
    match (section, label) {
        (OwnSection::Header, "Truncated") => inventory.truncated = true,
        (OwnSection::Header, _) => set(inventory, HEADER, label, value),
        (OwnSection::Engine, _) => inventory.engine.set(label.to_owned(), value.to_owned()),
        (OwnSection::System, "Variable") => inventory
            .system
            .variables
            .extend(value.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()))),
        (OwnSection::System, _) if label.starts_with("CL_ICDL_") => {
            inventory.loader.set(label.to_owned(), value.to_owned())
        }
        (OwnSection::System, _) => {
            let system = &mut inventory.system;
            set(system, SYSTEM, label, value);
            set_in_list(&mut system.controllers, Default::default, CONTROLLER, label, value);
            set_in_list(&mut system.nodes, Default::default, NODE, label, value);
        }
        (OwnSection::Drivers, _) => set_in_list(
            &mut inventory.drivers,
            || Driver::new(Backend::OpenCl, ""),
            DRIVER,
            label,
            value,
        ),
        (OwnSection::Skipped, _) => {}
    }
    check_counts(inventory)
}

fn set<Record>(record: &mut Record, fields: &[Field<Record>], label: &str, value: &str) {
    if let Some(field) = fields.iter().find(|field| field.label == label) {
        (field.set)(record, value);
    }
}

fn set_in_list<Record>(
    records: &mut Vec<Record>,
    new: fn() -> Record,
    fields: &[Field<Record>],
    label: &str,
    value: &str,
) {
    if label == fields[0].label {
        records.push(new());
    }
    if let Some(record) = records.last_mut() {
        set(record, fields, label, value);
    }
}

/// The text names a driver for each platform, and has just one for a backend without platforms.
pub(super) fn link_drivers(inventory: &mut Inventory) {
    for device in &mut inventory.devices {
        let of_backend = || {
            inventory
                .drivers
                .iter()
                .find(|driver| {
                    driver.backend == device.backend && driver.role == DriverRole::Driver
                })
                .map(|driver| &driver.name)
        };
        device.driver = device
            .platform
            .map_or_else(of_backend, |position| inventory.platforms.get(position)?.driver.as_ref())
            .cloned();
    }
}
