//! `rendercaps list --group`: how many machines have each device and driver version.

use std::collections::BTreeMap;

use rendercaps::{Backend, FORMAT_VERSION};
use schemars::JsonSchema;
use serde::Serialize;

use super::Row;
use crate::cli::table::{self, Column};
use crate::cli::{Common, Error, output};

/// How many sources a row of the table names.
const EXAMPLES: usize = 3;

/// Machines counted by device and driver version, the most common first.
#[derive(Serialize, JsonSchema)]
pub struct Groups<'a> {
    format_version: u32,
    groups: Vec<Group<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Group<'a> {
    name: &'a str,
    backend: Backend,
    driver_version: Option<&'a str>,
    machines: usize,
    devices: usize,
    /// The files of those machines.
    sources: Vec<&'a str>,
}

pub(super) fn print(common: &Common, rows: &[Row]) -> Result<(), Error> {
    let mut by_model = BTreeMap::new();
    for Row { device, source, .. } in rows {
        let key = (device.name.as_str(), device.backend, device.driver_version.as_deref());
        by_model.entry(key).or_insert_with(Vec::new).push(source.as_deref());
    }
    let groups = by_model.into_iter().map(|((name, backend, driver_version), mut sources)| {
        let devices = sources.len();
        sources.dedup();
        Group {
            name,
            backend,
            driver_version,
            machines: sources.len(),
            devices,
            sources: sources.into_iter().flatten().collect(),
        }
    });
    let mut groups: Vec<_> = groups.collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.machines));
    if common.is_json() {
        return output::print_json(&Groups { format_version: FORMAT_VERSION, groups });
    }
    const COLUMNS: [Column; 5] = [
        Column::number("MACHINES", "machines: {}"),
        Column::heading("NAME"),
        Column::text("BACKEND", "{}"),
        Column::text("DRIVER", "driver {}"),
        Column::text("SOURCES", "in {}"),
    ];
    let cells = |group: &Group| {
        let more = (group.sources.len() > EXAMPLES).then_some("…");
        let sources: Vec<_> = group.sources.iter().copied().take(EXAMPLES).chain(more).collect();
        vec![
            group.machines.to_string(),
            group.name.to_owned(),
            group.backend.to_string(),
            group.driver_version.unwrap_or_default().to_owned(),
            sources.join(", "),
        ]
    };
    output::print(table::render(&COLUMNS, &groups.iter().map(cells).collect::<Vec<_>>()))
}
