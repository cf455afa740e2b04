//! Comparing what is around the devices: platforms, drivers' fates and the system.

use std::collections::{BTreeMap, BTreeSet};

use rendercaps_device::{Backend, DriverRole, Inventory, Value};

use super::Comparison;
use crate::Redactor;

impl Comparison<'_> {
    pub(super) fn platforms(&mut self) {
        let (before, after) = (self.before, self.after);
        if !before.backends.contains(&Backend::OpenCl) || !after.backends.contains(&Backend::OpenCl)
        {
            return;
        }
        let by_name = |inventory: &'_ Inventory| -> BTreeMap<(String, usize), usize> {
            let mut order: Vec<_> = inventory
                .platforms
                .iter()
                .zip(0..)
                .filter_map(|(platform, position)| {
                    Some((
                        platform.name()?,
                        platform.properties.text("CL_PLATFORM_VERSION"),
                        position,
                    ))
                })
                .collect();
            order.sort_unstable();
            let namesakes = order
                .chunk_by(|one, next| one.0 == next.0)
                .flat_map(|namesakes| namesakes.iter().enumerate());
            namesakes
                .map(|(number, &(name, _, position))| {
                    ((name.chars().take(200).collect(), number), position)
                })
                .collect()
        };
        let (old, new) = (by_name(before), by_name(after));
        for key @ (name, _) in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            match (old.get(key), new.get(key)) {
                (Some(&old), Some(&new)) => self.properties(
                    &format!("platform {name}: "),
                    &before.platforms[old].properties,
                    &after.platforms[new].properties,
                ),
                _ if before.truncated || after.truncated => {}
                (old, new) => self.record(
                    "platform",
                    old.map(|_| name.clone().into()),
                    new.map(|_| name.clone().into()),
                ),
            }
        }
        self.properties("", &before.loader, &after.loader);
    }

    pub(super) fn system(&mut self) {
        if !self.both_complete() {
            return;
        }
        let (before, after) = (self.before, self.after);
        let facts = |inventory: &Inventory| {
            let system = &inventory.system;
            let versions = [
                ("os_version", &system.os_version),
                ("kernel", &system.kernel),
                ("nvidia_kernel_module", &system.nvidia_kernel_module),
            ];
            let covered = inventory.drivers.iter().filter(|driver| {
                before.backends.contains(&driver.backend)
                    && after.backends.contains(&driver.backend)
            });
            // By file name, since a folder may be redacted in one report only.
            let fates = covered.filter(|driver| driver.role != DriverRole::Helper).map(|driver| {
                let conflict = if driver.conflicts_with.is_empty() { "" } else { ", in conflict" };
                (
                    format!(
                        "driver {}",
                        driver.name.rsplit(['/', '\\']).next().unwrap_or_default()
                    ),
                    format!("{}{conflict}", driver.status),
                )
            });
            let variables = system
                .variables
                .iter()
                .filter(|(name, _)| !name.starts_with("RENDERCAPS_"))
                .map(|(name, value)| (format!("variable {name}"), value.clone()));
            versions
                .into_iter()
                .filter_map(|(name, value)| Some((name.to_owned(), value.clone()?)))
                .chain(fates)
                .chain(variables)
                .collect::<BTreeMap<_, _>>()
        };
        let (old, new) = (facts(before), facts(after));
        for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let (old, new) = (old.get(name), new.get(name));
            if old.map(|text| without_private_parts(text))
                != new.map(|text| without_private_parts(text))
            {
                self.record(name, old.cloned().map(Value::from), new.cloned().map(Value::from));
            }
        }
    }
}

/// So that a redacted report equals its unredacted twin, whatever numbers its placeholders have.
fn without_private_parts(text: &str) -> String {
    let mut text = text.to_owned();
    Redactor::new(true).message(&mut text);
    text.split("<uuid-")
        .enumerate()
        .map(|(position, part)| {
            if position > 0 { part.trim_start_matches(|c: char| c.is_ascii_digit()) } else { part }
        })
        .collect()
}
