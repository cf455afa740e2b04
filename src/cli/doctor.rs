//! `rendercaps doctor`.

use std::path::PathBuf;

use rendercaps::{FORMAT_VERSION, Finding, Severity};
use schemars::JsonSchema;
use serde::Serialize;

use super::arguments::Filter;
use super::fleet::{Fleet, Machine};
use super::output::{self, ERROR, NOTE, STRONG, WARNING};
use super::{Answer, Common, Error, note};

pub const EXAMPLES: &str = "\
Examples:
  rendercaps doctor
  rendercaps doctor --require 'kind=gpu,memory>=6GiB'
  rendercaps doctor --from attachment.json

It runs a small kernel on each usable device, and changes no setting of the machine.";

#[derive(clap::Args)]
pub struct Arguments {
    /// Work on saved reports, not on this machine; - is standard input
    #[arg(long, value_name = "FILE", num_args = 1..)]
    from: Vec<PathBuf>,
    /// Only ask the drivers, and try no device
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    filter: Filter,
}

/// The problems found, the gravest first for each machine.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Doctor")]
pub struct Document {
    format_version: u32,
    /// Whether the usable devices were tried with a kernel, on every machine.
    tried: bool,
    findings: Vec<SourcedFinding>,
}

#[derive(Serialize, JsonSchema)]
struct SourcedFinding {
    #[serde(flatten)]
    finding: Finding,
    /// Where several files were read, the one that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

pub(super) fn run(common: &Common, arguments: &Arguments) -> Result<Answer, Error> {
    let fleet = Fleet::new(common, &arguments.from, arguments.filter.requirements()?)
        .try_devices(!arguments.quick);
    let digest = |Machine { source, shown }| (source, shown.inventory.tried, shown.findings);
    let (mut findings, mut tried) = (Vec::new(), true);
    for (source, was_tried, of_machine) in fleet.map(digest)? {
        let source = source.filter(|_| arguments.from.len() > 1);
        tried &= was_tried;
        for finding in of_machine {
            findings.push(SourcedFinding { finding, source: source.clone() });
        }
    }
    let answer = fleet.answer(findings.iter().all(|it| it.finding.severity != Severity::Error));
    if common.is_json() {
        output::print_json(&Document { format_version: FORMAT_VERSION, tried, findings })?;
        return Ok(answer);
    }
    output::print_styled(&text_of(&findings))?;
    if !tried && answer == Answer::Yes {
        let how = if arguments.from.is_empty() {
            "leave out --quick"
        } else {
            "`rendercaps report --try` does"
        };
        note(common, &format!("devices were not tried, so one may still fail in use; {how}"));
    }
    Ok(answer)
}

/// For the other commands: names the findings that say why a device is missing or broken.
pub(super) fn point_to(common: &Common, findings: &[Finding]) {
    let mut errors = findings.iter().filter(|it| it.severity == Severity::Error);
    let Some(first) = errors.find(|it| it.costs_a_device()) else { return };
    let more = match errors.filter(|it| it.costs_a_device()).count() {
        0 => String::new(),
        count => format!(", and {count} more"),
    };
    let Finding { message, code, .. } = first;
    note(common, &format!("{message} `rendercaps doctor` has the fix for {code}{more}."));
}

fn text_of(findings: &[SourcedFinding]) -> String {
    const PLACEHOLDERS: [&str; 3] = ["<home>", "<user>", "<host>"];
    if findings.is_empty() {
        return "No problems found.\n".to_owned();
    }
    let mut text = findings.iter().map(described).collect::<Vec<_>>().join("\n");
    if findings.iter().any(|it| PLACEHOLDERS.iter().any(|part| it.finding.fix.contains(part))) {
        text +=
            "\nA fix has a placeholder in it. Add --no-redact to get commands that can be run.\n";
    }
    text
}

fn described(SourcedFinding { finding, source }: &SourcedFinding) -> String {
    let style = match finding.severity {
        Severity::Error => ERROR,
        Severity::Warning => WARNING,
        _ => NOTE,
    };
    let source = source.as_ref().map_or(String::new(), |source| format!(" in {source}"));
    let mut text = format!(
        "{style}{}{style:#} {STRONG}{}{STRONG:#}{source}\n",
        finding.severity, finding.code
    );
    text += &output::wrapped("  ", 2, &finding.message);
    for evidence in &finding.evidence {
        text += &output::wrapped("  Evidence: ", 4, evidence);
    }
    text + &output::wrapped("  Fix: ", 4, &finding.fix)
}
