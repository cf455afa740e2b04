//! Devices that a rule refuses or whose answers cannot be true, and reports that are cut short.

use super::{Examination, Severity};
use crate::text::size;
use crate::{Device, Listing, Value};

pub(super) fn check(examination: &mut Examination, listing: &Listing) {
    if examination.inventory.truncated {
        let message =
            "The report is cut short, so devices and facts may be missing from it.".to_owned();
        let fix = "Ask for the whole report as an attachment: `rendercaps report --format json -o report.json`.".to_owned();
        examination.report(
            Severity::Warning,
            "report-truncated",
            message,
            vec!["it stops before its end".to_owned()],
            fix,
        );
    }
    for verdict in listing.verdicts() {
        let Device { id, name, .. } = verdict.device;
        for rule in &verdict.denied_by {
            let message =
                format!("{name} ({id}) is refused by the rule {}: {}.", rule.id, rule.reason);
            let fix = format!(
                "Use another device or driver. To use this one anyway, give `--rules` a file with an `[[allow]]` rule that has `when = \"id={id}\"`."
            );
            examination.report(
                Severity::Note,
                "device-denied",
                message,
                vec![rule.reference.clone().unwrap_or_else(|| format!("rule {}", rule.id))],
                fix,
            );
        }
        let evidence = contradictions(verdict.device);
        if !evidence.is_empty() {
            let message = format!(
                "The driver's answers about {name} ({id}) cannot all be true: {}.",
                evidence[0]
            );
            let fix = "Update the driver. Until then, trust the smaller limit.".to_owned();
            examination.report(Severity::Warning, "contradictory-answers", message, evidence, fix);
        }
    }
}

fn contradictions(device: &Device) -> Vec<String> {
    let mut found = Vec::new();
    if let Some((buffer, memory)) =
        device.max_buffer_bytes.zip(device.memory_bytes).filter(|(buffer, memory)| buffer > memory)
    {
        found.push(format!(
            "its largest buffer, {}, is above its total memory, {}",
            size(buffer),
            size(memory)
        ));
    }
    let amounts = [
        ("memory", device.memory_bytes),
        ("compute units", device.compute_units),
        ("work-items in a group", device.properties.number("CL_DEVICE_MAX_WORK_GROUP_SIZE")),
    ];
    found.extend(
        amounts
            .iter()
            .filter(|(_, amount)| *amount == Some(0))
            .map(|(what, _)| format!("it has no {what}")),
    );
    let no_double_config = device
        .properties
        .get("CL_DEVICE_DOUBLE_FP_CONFIG")
        .and_then(Value::as_list)
        .is_some_and(<[_]>::is_empty);
    if device.fp64 == Some(true) && no_double_config {
        found.push(
            "it lists an fp64 extension, but its double-precision configuration is empty"
                .to_owned(),
        );
    }
    found
}
