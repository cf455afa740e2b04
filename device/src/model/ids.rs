//! Device ids that follow the hardware, not the order of enumeration.

use std::collections::BTreeMap;

use super::{Device, Inventory};
use crate::Backend;

/// Keeps an id short even if a platform's name runs to many KiB.
const LONGEST_SLUG: usize = 40;

pub(super) fn assign(inventory: &mut Inventory) {
    let slugs: Vec<String> =
        inventory.platforms.iter().map(|platform| slug(platform.name().unwrap_or(""))).collect();
    let mut by_stem: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (position, device) in inventory.devices.iter().enumerate() {
        by_stem.entry(stem(device, &slugs)).or_default().push(position);
    }
    for (stem, mut sharers) in by_stem {
        let devices = &inventory.devices;
        sharers.sort_by_cached_key(|&position| (&devices[position].name, devices[position].uuid()));
        for (number, &position) in sharers.iter().enumerate() {
            let device = &mut inventory.devices[position];
            device.id = match (device.pci, sharers.len()) {
                (Some(_), 1) => stem.clone(),
                (None, 1) if device.backend == Backend::Cpu => stem.clone(),
                (Some(_), _) => format!("{stem}-{number}"),
                (None, _) => format!("{stem}:{number}"),
            };
        }
    }
}

fn stem(device: &Device, slugs: &[String]) -> String {
    let platform = device.platform.and_then(|position| slugs.get(position)).cloned();
    let parts = [Some(device.backend.to_string()), platform, device.pci.map(String::from)];
    parts.into_iter().flatten().collect::<Vec<_>>().join(":")
}

fn slug(name: &str) -> String {
    let name = name.to_ascii_lowercase().replace("(r)", "").replace("(tm)", "");
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-");
    slug.truncate(LONGEST_SLUG);
    match slug.trim_end_matches('-') {
        "" => "platform".to_owned(),
        // AMD's own abbreviation. In full, the id would take most of a terminal's line.
        "amd-accelerated-parallel-processing" => "amd-app".to_owned(),
        slug => slug.to_owned(),
    }
}
