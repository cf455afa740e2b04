//! What differs between two reports, by meaning and across formats.

mod pairing;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rendercaps_device::property::{self, Type};
use rendercaps_device::text::contains_ignoring_case;
use rendercaps_device::{Backend, Device, DriverRole, Inventory, Properties, Requirements, Value};
use serde::Serialize;

use crate::Redactor;
use crate::redact::is_identifier;

/// One difference between two reports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Change {
    /// The device's id, in the second report if it is there. `None` for the system, a driver or a platform.
    pub device: Option<String>,
    /// `device` for one that was gained or lost; `driver_version`, `memory_bytes`, `verdict` or
    /// `extensions`; or the name of a property.
    pub property: String,
    /// The first report's value. For a set, such as `extensions`, what was removed.
    pub before: Option<Value>,
    /// The second report's value. For a set, what was added.
    pub after: Option<Value>,
}

/// The properties that the summary's changes stand for.
const SUMMARISED: [&str; 5] = [
    "CL_DRIVER_VERSION",
    "CUDA_DRIVER_VERSION",
    "CL_DEVICE_GLOBAL_MEM_SIZE",
    "CU_DEVICE_TOTAL_MEMORY",
    "CPU_MEMORY",
];
/// Parts of the names of properties that say where a device is, or that change by themselves.
const INCIDENTAL: [&str; 10] = [
    "PCI_BUS",
    "PCI_SLOT",
    "PCI_DOMAIN",
    "ATTRIBUTE_PCI_DEVICE",
    "PCI_ADDRESS",
    "TOPOLOGY",
    "NODE_MASK",
    "PEER_ACCESS",
    "BOARD_GROUP_ID",
    "TEMPERATURE",
];
const MOST_IMPORTANT: [&str; 6] =
    ["device", "driver_version", "memory_bytes", "verdict", "driver", "extensions"];

/// The differences between two reports, those that matter most first, redacted as a report is.
///
/// Identifiers are ignored, and so is whatever only one of the two formats records.
pub fn diff(before: &Inventory, after: &Inventory) -> Vec<Change> {
    diff_for_display(before, after, true)
}

/// As [`diff`], with redaction as a choice.
pub fn diff_for_display(before: &Inventory, after: &Inventory, redact: bool) -> Vec<Change> {
    let mut comparison = Comparison { before, after, device: None, changes: Vec::new() };
    comparison.devices();
    comparison.device = None;
    comparison.platforms();
    comparison.system();
    let rank = |change: &Change| {
        MOST_IMPORTANT
            .iter()
            .position(|name| Some(*name) == change.property.split(' ').next())
            .unwrap_or(usize::MAX)
    };
    comparison.changes.sort_by_key(rank);
    let mut redactor = Redactor::new(redact);
    comparison.changes.iter_mut().for_each(|change| change.make_safe(&mut redactor));
    comparison.changes
}

impl Change {
    fn make_safe(&mut self, redactor: &mut Redactor) {
        let about_system = self.device.is_none() && !self.property.starts_with("platform");
        let mut clean = |text: &mut String| {
            if about_system { redactor.message(text) } else { redactor.about_device(text) }
        };
        self.device.iter_mut().chain([&mut self.property]).for_each(&mut clean);
        self.before
            .iter_mut()
            .chain(&mut self.after)
            .for_each(|value| crate::redact::each_text(value, &mut clean));
    }
}

struct Comparison<'a> {
    before: &'a Inventory,
    after: &'a Inventory,
    device: Option<&'a str>,
    changes: Vec<Change>,
}

impl Comparison<'_> {
    fn record(&mut self, property: impl Into<String>, before: Option<Value>, after: Option<Value>) {
        self.changes.push(Change {
            device: self.device.map(str::to_owned),
            property: property.into(),
            before,
            after,
        });
    }

    fn both_complete(&self) -> bool {
        self.before.is_complete() && self.after.is_complete()
    }

    /// Records a change, unless a value is missing where missing means unknown.
    fn compare<T: Into<Value>>(&mut self, property: &str, before: Option<T>, after: Option<T>) {
        let (before, after): (Option<Value>, Option<Value>) =
            (before.map(Into::into), after.map(Into::into));
        let differ = match (&before, &after) {
            // Pasting collapses blanks.
            (Some(Value::Text(one)), Some(Value::Text(other))) => {
                !one.split_whitespace().eq(other.split_whitespace())
            }
            (Some(one), Some(other)) => one != other && one.to_string() != other.to_string(),
            (None, None) => false,
            _ => self.both_complete(),
        };
        if differ {
            self.record(property, before, after);
        }
    }

    fn devices(&mut self) {
        let (before, after) = (self.before, self.after);
        let pairing = pairing::pair(before, after);
        let absent = |inventory: &Inventory| {
            inventory.truncated.then(|| "unknown: the report is cut".into())
        };
        for device in pairing.lost {
            self.device = Some(&device.id);
            self.record("device", Some(device.name.clone().into()), absent(after));
        }
        for device in pairing.gained {
            self.device = Some(&device.id);
            self.record("device", absent(before), Some(device.name.clone().into()));
        }
        let requirements = Requirements::new();
        let listings = [before, after].map(|inventory| requirements.judge(inventory));
        let verdicts: HashMap<*const Device, _> = listings
            .iter()
            .flat_map(|listing| listing.verdicts())
            .map(|verdict| (std::ptr::from_ref(verdict.device), verdict))
            .collect();
        for (old, new) in pairing.pairs {
            self.device = Some(&new.id);
            self.compare("driver_version", old.driver_version.clone(), new.driver_version.clone());
            self.compare("memory_bytes", old.memory_bytes, new.memory_bytes);
            let [was, is] = [old, new].map(|device| verdicts[&std::ptr::from_ref(device)]);
            // Usable only for want of facts says nothing against another format's refusal.
            if was.is_usable() != is.is_usable()
                && (before.origin == after.origin
                    || was.unverified.is_empty() && is.unverified.is_empty())
            {
                let [was, is] = [was, is].map(|verdict| {
                    if verdict.is_usable() {
                        "usable".to_owned()
                    } else {
                        format!("not usable: {}", verdict.reasons.join("; "))
                    }
                });
                self.record("verdict", Some(was.into()), Some(is.into()));
            }
            self.properties("", &old.properties, &new.properties);
        }
    }

    fn properties(&mut self, prefix: &str, before: &Properties, after: &Properties) {
        let same_origin = self.before.origin == self.after.origin;
        let only_after = after.names().filter(|name| before.get(name).is_none());
        let mut extensions_changed = false;
        for name in before.names().chain(only_after) {
            let (old, new) = (before.get(name), after.get(name));
            if old == new || SUMMARISED.contains(&name) || is_incidental(name) {
                continue;
            }
            let ty = property::find(name).map(|row| row.ty);
            // Each program words these in its own way, or lists only a part.
            if !same_origin
                && (name == "CPU_INSTRUCTION_SETS"
                    || matches!(ty, Some(Type::QueueFamilies(..) | Type::Switches(_))))
            {
                continue;
            }
            let label = format!(
                "{prefix}{}",
                if name == "CL_DEVICE_EXTENSIONS" { "extensions" } else { name }
            );
            let complete = self.both_complete();
            let members = |value| {
                let mut members = as_set(name, value)?;
                // clinfo leaves out the flags that it has no name for, or does not expect.
                members.retain(|member| {
                    complete
                        || !member.starts_with("0x")
                            && (name == "CL_DEVICE_SINGLE_FP_CONFIG"
                                || *member != "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT")
                });
                Some(members)
            };
            match old.and_then(members).zip(new.and_then(members)) {
                Some((old, new))
                    if old == new
                        || extensions_changed && name.ends_with("_EXTENSIONS_WITH_VERSION") => {}
                Some((old, new)) => {
                    extensions_changed |= name.ends_with("_EXTENSIONS");
                    let only_in = |one: &BTreeSet<&str>, other| {
                        Some(one.difference(other).map(|item| (*item).to_owned()).collect())
                    };
                    self.record(label, only_in(&old, &new), only_in(&new, &old));
                }
                None => self.compare(&label, old.cloned(), new.cloned()),
            }
        }
    }

    fn platforms(&mut self) {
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

    fn system(&mut self) {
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

fn is_incidental(name: &str) -> bool {
    let name = name.replace(' ', "_");
    is_identifier(&name)
        || INCIDENTAL
            .iter()
            .chain(&["FREE_MEM", "TIMER_OFFSET"])
            .any(|part| contains_ignoring_case(&name, part))
}

/// The members of a value whose order means nothing.
fn as_set<'a>(name: &str, value: &'a Value) -> Option<BTreeSet<&'a str>> {
    match value {
        Value::Text(words) if name.ends_with("_EXTENSIONS") || name == "CPU_INSTRUCTION_SETS" => {
            Some(words.split_whitespace().collect())
        }
        Value::List(items) => items.iter().map(Value::as_text).collect(),
        _ => None,
    }
}
