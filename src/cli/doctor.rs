//! `rendercaps doctor`.

use std::path::PathBuf;

use rendercaps::{FORMAT_VERSION, Finding, Severity};
use schemars::JsonSchema;
use serde::Serialize;

use super::arguments::RuleFiles;
use super::fleet::{Fleet, Machine};
use super::output::{self, ERROR, NOTE, STRONG, WARNING};
use super::{Answer, Common, Error};

pub const EXAMPLES: &str = "\
Examples:
  rendercaps doctor
  rendercaps doctor --from attachment.json

It changes nothing on the machine.";

#[derive(clap::Args)]
pub struct Arguments {
    /// Work on saved reports, not on this machine; - is standard input
    #[arg(long, value_name = "FILE", num_args = 1..)]
    from: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleFiles,
}

/// The problems found, the gravest first for each machine.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Doctor")]
pub struct Document {
    format_version: u32,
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
    let fleet = Fleet::new(common, &arguments.from, arguments.rules.requirements()?);
    let sourced = |Machine { source, shown }| {
        let source = source.filter(|_| arguments.from.len() > 1);
        shown
            .findings
            .into_iter()
            .map(|finding| SourcedFinding { finding, source: source.clone() })
            .collect::<Vec<_>>()
    };
    let findings: Vec<_> = fleet.map(sourced)?.flatten().collect();
    let answer = fleet.answer(findings.iter().all(|it| it.finding.severity != Severity::Error));
    if common.is_json() {
        output::print_json(&Document { format_version: FORMAT_VERSION, findings })?;
    } else if findings.is_empty() {
        output::print("No problems found.\n")?;
    } else {
        let mut text = findings.iter().map(described).collect::<Vec<_>>().join("\n");
        if findings.iter().any(|it| {
            ["<home>", "<user>", "<host>"]
                .iter()
                .any(|placeholder| it.finding.fix.contains(placeholder))
        }) {
            text += "\nA fix has a placeholder in it. Add --no-redact to get commands that can be run.\n";
        }
        output::print_styled(&text)?;
    }
    Ok(answer)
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
    finding
        .evidence
        .iter()
        .for_each(|evidence| text += &output::wrapped("  Evidence: ", 4, evidence));
    // Never wrapped, so that a command in it can be copied.
    text + &format!("  Fix: {}\n", finding.fix)
}
