//! `rendercaps select`.

use rendercaps::{Backend, Device, FORMAT_VERSION, Inventory, Vendor};
use rendercaps_device::text::shell_word;
use rendercaps_report::Redactor;
use schemars::JsonSchema;
use serde::Serialize;

use super::arguments::Measuring;
use super::output::{self, STRONG, Spinner};
use super::{Answer, Common, Error, input, note};

pub const EXAMPLES: &str = "\
Examples:
  rendercaps select --require 'memory>=8GiB'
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
    let inventory = input::probe(common)?;
    let spinner = Spinner::new(common);
    let selection = arguments
        .measuring
        .benchmark(&spinner)
        .force(arguments.force)
        .select(&requirements.judge(&inventory))?;
    drop(spinner);

    let (mut device, mut why, mut redactor) =
        (selection.device.clone(), selection.why, Redactor::new(common.redact()));
    redactor.device(&mut device);
    device.driver.iter_mut().chain([&mut why]).for_each(|text| redactor.message(text));
    if arguments.env {
        output::print(assignments(&inventory, selection.device))?;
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

fn assignments(inventory: &Inventory, device: &Device) -> String {
    let prefix = if device.name.contains(" MIG ") { "MIG" } else { "GPU" };
    let by_uuid = device
        .uuid()
        .filter(|_| device.maker() == Some(Vendor::Nvidia))
        .map(|uuid| format!("{prefix}-{uuid}"));
    // A driver too old to give UUIDs takes an index, which counts only the devices that are visible.
    let by_index = || match inventory.system.variables.get("CUDA_VISIBLE_DEVICES") {
        _ if device.backend != Backend::Cuda => None,
        Some(visible) => visible.split(',').nth(device.index).map(str::to_owned),
        None => Some(device.index.to_string()),
    };
    let variables = [
        ("RENDERCAPS_DEVICE", Some(device.id.clone())),
        ("CUDA_VISIBLE_DEVICES", by_uuid.or_else(by_index)),
    ];
    variables
        .into_iter()
        .filter_map(|(name, value)| Some(format!("export {name}={}\n", shell_word(&value?))))
        .collect()
}
