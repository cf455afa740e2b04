//! Comparing two lists of properties.

use std::collections::BTreeSet;

use rendercaps_device::property::{self, Type};
use rendercaps_device::text::contains_ignoring_case;
use rendercaps_device::{Properties, Value};

use super::Comparison;
use crate::redact::is_identifier;

/// The properties that the summary's changes stand for.
const SUMMARISED: [&str; 5] = [
    "CL_DRIVER_VERSION",
    "CUDA_DRIVER_VERSION",
    "CL_DEVICE_GLOBAL_MEM_SIZE",
    "CU_DEVICE_TOTAL_MEMORY",
    "CPU_MEMORY",
];
/// Parts of the names of properties that say where a device is, or that change by themselves.
const INCIDENTAL: [&str; 12] = [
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
    "FREE_MEM",
    "TIMER_OFFSET",
];

impl Comparison<'_> {
    pub(super) fn properties(&mut self, prefix: &str, before: &Properties, after: &Properties) {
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
}

fn is_incidental(name: &str) -> bool {
    let name = name.replace(' ', "_");
    is_identifier(&name) || INCIDENTAL.iter().any(|part| contains_ignoring_case(&name, part))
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
