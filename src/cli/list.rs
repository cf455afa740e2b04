//! `rendercaps list` and `--list-devices`.

mod group;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::path::PathBuf;

use rendercaps::display::{Shown, ShownVerdict, size};
use rendercaps::{Device, FORMAT_VERSION, Finding};
use schemars::JsonSchema;
use serde::Serialize;

pub use group::Groups;

use super::arguments::Filter;
use super::fleet::{Fleet, Machine};
use super::output::{self, STRONG};
use super::table::{self, Column};
use super::{Answer, Common, Error, doctor, note};

pub const EXAMPLES: &str = "\
Examples:
  rendercaps list --all
  rendercaps list --require 'kind=gpu,memory>=6GiB,!display'
  rendercaps list --from reports/*.json --require 'fp64,images'
  rendercaps list --from reports/*.json --group";

#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
pub struct Arguments {
    /// Also show the devices that are not offered, each with every reason
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    filter: Filter,
    /// Work on saved reports, not on this machine; - is standard input
    #[arg(long, value_name = "FILE", num_args = 1..)]
    from: Vec<PathBuf>,
    /// Count machines by device and driver version
    #[arg(long)]
    group: bool,
}

/// The devices of one machine or of many.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "List")]
pub struct Document<Rows> {
    format_version: u32,
    devices: Rows,
}

/// A device with its verdict.
#[derive(Serialize, JsonSchema)]
pub struct Row {
    #[serde(flatten)]
    device: Device,
    #[serde(flatten)]
    verdict: ShownVerdict,
    /// The file that it was read from.
    source: Option<String>,
    /// JSON has only `other` for a kind that the report does not give.
    #[serde(skip)]
    kind_is_known: bool,
}

/// Serialises rows as they are read, since a fleet's properties do not all fit in memory.
struct Streamed<Rows>(RefCell<Rows>);

impl<Rows: Iterator<Item = Row>> Serialize for Streamed<Rows> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&mut *self.0.borrow_mut())
    }
}

pub(super) fn run(common: &Common, arguments: &Arguments) -> Result<Answer, Error> {
    list(common, arguments, if arguments.group { group::print } else { print_table })
}

pub(super) fn run_like_cycles(common: &Common, arguments: &Arguments) -> Result<Answer, Error> {
    if arguments.all || arguments.group {
        return Err(Error::Usage(
            "Cycles' format has no room for --all or --group; use `rendercaps list`",
        ));
    }
    list(common, arguments, |_, rows| {
        let line = |Row { device, .. }: &Row| {
            format!(
                "    {:<10}{}{}\n",
                device.backend.cycles_name(),
                device.name,
                if device.display == Some(true) { " (display)" } else { "" }
            )
        };
        output::print(format!("Devices:\n{}", rows.iter().map(line).collect::<String>()))
    })
}

fn list(
    common: &Common,
    arguments: &Arguments,
    print: fn(&Common, &[Row]) -> Result<(), Error>,
) -> Result<Answer, Error> {
    let fleet = Fleet::new(common, &arguments.from, arguments.filter.requirements()?);
    let with_properties = common.is_json() && !arguments.group;
    let any_usable = Cell::new(false);
    let shows_absences = arguments.all && !arguments.group && !common.is_json();
    let machines = fleet.map(|machine| {
        let absences = if shows_absences { absences(&machine) } else { String::new() };
        let findings =
            if arguments.from.len() > 1 { Vec::new() } else { machine.shown.findings.clone() };
        (findings, absences, rows(machine, arguments.all, with_properties))
    })?;
    let (mut findings, mut absences) = (Vec::new(), String::new());
    let rows = machines.flat_map(|(its_findings, its_absences, rows)| {
        findings.extend(its_findings);
        absences += &its_absences;
        rows
    });
    let rows = rows.inspect(|row| any_usable.set(any_usable.get() || row.verdict.usable));
    if with_properties {
        let document =
            Document { format_version: FORMAT_VERSION, devices: Streamed(RefCell::new(rows)) };
        output::print_json(&document)?;
        // A closed pipe does not change the answer.
        document.devices.0.into_inner().find(|_| any_usable.get());
    } else {
        print(common, &rows.collect::<Vec<_>>())?;
    }
    if !absences.is_empty() {
        output::print_styled(&format!("\n{STRONG}Missing or broken:{STRONG:#}\n{absences}"))?;
    }
    if !any_usable.get() && !arguments.all && !common.is_json() {
        note(common, "no device is usable; `rendercaps list --all` says why");
    }
    if !common.is_json() {
        doctor::point_to(common, &findings);
    }
    Ok(fleet.answer(any_usable.get()))
}

/// What has no row: the findings about GPUs that are missing or broken, and empty platforms.
fn absences(Machine { source, shown }: &Machine) -> String {
    let Shown { inventory, findings, .. } = shown;
    let source = source.as_ref().map_or(String::new(), |source| format!("{source}  "));
    let addresses: HashSet<String> =
        inventory.system.controllers.iter().map(|gpu| gpu.pci.to_string()).collect();
    let is_told = |finding: &&Finding| {
        finding.costs_a_device() || finding.devices.iter().any(|it| addresses.contains(it))
    };
    let mut lines: Vec<String> = findings.iter().filter(is_told).map(Finding::to_string).collect();

    let in_use: HashSet<usize> = inventory.devices.iter().filter_map(|it| it.platform).collect();
    for (position, platform) in inventory.platforms.iter().enumerate() {
        let line =
            format!("The platform {} has no device.", platform.name().unwrap_or("with no name"));
        if !in_use.contains(&position) && !lines.iter().any(|told| told.ends_with(&line)) {
            lines.push(line);
        }
    }
    lines.iter().map(|line| output::wrapped("", 2, &format!("{source}{line}"))).collect()
}

fn rows(Machine { source, shown }: Machine, all: bool, with_properties: bool) -> Vec<Row> {
    let mut devices: Vec<_> = shown.inventory.devices.into_iter().map(Some).collect();
    let listed = shown.verdicts.into_iter().filter(|(_, verdict)| all || verdict.usable);
    let rows = listed.filter_map(|(position, verdict)| {
        let mut device = devices[position].take()?;
        let kind_is_known = device.kind_is_known();
        if !with_properties {
            (device.properties, device.failed) = Default::default();
        }
        Some(Row { device, verdict, source: source.clone(), kind_is_known })
    });
    // Exactly sized, since a fleet keeps thousands of these.
    let mut rows: Vec<_> = rows.collect();
    rows.shrink_to_fit();
    rows
}

fn print_table(_: &Common, rows: &[Row]) -> Result<(), Error> {
    const COLUMNS: [Column; 6] = [
        Column::heading("SOURCE"),
        Column::heading("ID"),
        Column::text("NAME", "{}"),
        Column::text("KIND", "{}"),
        Column::number("MEMORY", "memory {}"),
        Column::text("DRIVER", "driver {}"),
    ];
    let cells = |Row { device, verdict, source, kind_is_known }: &Row| {
        let mut name = device.name.clone();
        if device.display == Some(true) {
            name.push_str(" (display)");
        }
        if !verdict.unverified_facts.is_empty() {
            name.push_str(&format!(" (unverified: {})", verdict.unverified_facts.join(", ")));
        }
        let memory = device.memory_bytes.map_or("unknown".to_owned(), size);
        vec![
            source.clone().unwrap_or_default(),
            device.id.clone(),
            name,
            if *kind_is_known { device.kind.name() } else { "unknown" }.to_owned(),
            memory,
            device.driver_version.clone().unwrap_or_default(),
        ]
    };
    let (offered, rest): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.verdict.usable);
    output::print(table::render(
        &COLUMNS,
        &offered.iter().copied().map(cells).collect::<Vec<_>>(),
    ))?;
    if rest.is_empty() {
        return Ok(());
    }
    let mut text =
        format!("{}{STRONG}Not offered:{STRONG:#}\n", if offered.is_empty() { "" } else { "\n" });
    for Row { device, verdict, source, .. } in rest {
        let source = source.as_ref().map_or(String::new(), |source| format!("{source}  "));
        text += &output::wrapped("", 2, &format!("{source}{}  {}", device.id, device.name));
        verdict.reasons.iter().for_each(|reason| text += &output::wrapped("    - ", 6, reason));
    }
    output::print_styled(&text)
}
