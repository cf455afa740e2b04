//! `rendercaps select`.

use rendercaps::display::Redactor;
use rendercaps::display::shell_word;
use rendercaps::{Device, FORMAT_VERSION};
use schemars::JsonSchema;
use serde::Serialize;

use super::arguments::Measuring;
use super::output::{self, STRONG, Spinner};
use super::{Answer, Common, Error, doctor, input, note};

pub const EXAMPLES: &str = "\
Examples:
  rendercaps select --require 'memory>=6GiB'
  eval \"$(rendercaps select --env)\"

Scores are kept in RENDERCAPS_CACHE_DIR, or else in the user's cache folder.";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    measuring: Measuring,
    /// Measure again, whatever the cache holds
    #[arg(long)]
    force: bool,
    /// Print shell assignments for the choice
    #[arg(long)]
    env: bool,
}

/// The device to render on.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Select")]
pub struct Document {
    format_version: u32,
    device: Device,
    /// Whether this run measured nothing.
    cached: bool,
    why: String,
}

pub(super) fn run(common: &Common, arguments: &Arguments) -> Result<Answer, Error> {
    if arguments.env && common.is_json() {
        return Err(Error::Usage(
            "--env prints shell assignments, so it cannot go with --format json",
        ));
    }
    let requirements = arguments.measuring.filter.requirements()?;
    rendercaps::ignore_earlier_selection();
    let inventory = input::probe(common)?;
    let spinner = Spinner::new(common);
    let listing = requirements.judge(&inventory);
    let selection =
        arguments.measuring.benchmark(&spinner).force(arguments.force).select(&listing)?;
    drop(spinner);
    if !common.is_json() {
        doctor::point_to(common, &rendercaps::diagnose(&listing));
    }

    let (mut device, mut why, mut redactor) =
        (selection.device.clone(), selection.why.clone(), Redactor::new(common.redact()));
    redactor.device(&mut device);
    device.driver.iter_mut().chain([&mut why]).for_each(|text| redactor.message(text));
    if arguments.env {
        output::print(assignments(&selection.variables(&inventory)))?;
        if selection.fallback {
            note(common, &why);
        }
    } else if common.is_json() {
        output::print_json(&Document {
            format_version: FORMAT_VERSION,
            device,
            cached: selection.cached,
            why,
        })?;
    } else {
        let measured = if selection.cached { " Nothing was measured in this run." } else { "" };
        let why = output::wrapped("", 0, &format!("Why: {why}.{measured}"));
        output::print_styled(&format!("{STRONG}{}{STRONG:#}  {}\n{why}", device.id, device.name))?;
    }
    Ok(Answer::Yes)
}

fn assignments(variables: &[(String, Option<String>)]) -> String {
    let line = |(name, value): &(String, Option<String>)| match value {
        Some(value) => format!("export {name}={}\n", shell_word(value)),
        None => format!("unset {name}\n"),
    };
    variables.iter().map(line).collect()
}
