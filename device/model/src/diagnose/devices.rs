//! Devices that a rule refuses or whose answers cannot be true, and reports that are cut short.

use crate::data::Device;
use crate::finding::{Examination, Severity};
use crate::judge::Listing;
use crate::text::size;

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
            examination
                .report(
                    Severity::Note,
                    "device-denied",
                    message,
                    vec![rule.reference.clone().unwrap_or_else(|| format!("rule {}", rule.id))],
                    fix,
                )
                .devices = vec![id.clone()];
        }
        let evidence = contradictions(verdict.device);
        if !evidence.is_empty() {
            let message = format!(
                "The driver's answers about {name} ({id}) cannot all be true: {}.",
                evidence[0]
            );
            let fix = "Update the driver. Until then, trust the smaller limit.".to_owned();
            examination
                .report(Severity::Warning, "contradictory-answers", message, evidence, fix)
                .devices = vec![id.clone()];
        }
    }
    check_requirements(examination, listing);
}

/// An engine that refuses every device has a problem, however healthy the machine is.
fn check_requirements(examination: &mut Examination, listing: &Listing) {
    if listing.expect_usable().is_ok() || listing.judgement().is_none() {
        return;
    }
    let message = "No device meets the requirements.".to_owned();
    let fix = "Use a machine with a device that does, or lower the requirements.".to_owned();
    examination
        .report(Severity::Error, "requirements-not-met", message, listing.described(), fix)
        .devices = listing.verdicts().iter().map(|verdict| verdict.device.id.clone()).collect();
}

fn contradictions(device: &Device) -> Vec<String> {
    let mut found = Vec::new();
    if let (Some(buffer), Some(memory)) = (device.max_buffer_bytes, device.memory_bytes)
        && buffer > memory
    {
        let (buffer, memory) = (size(buffer), size(memory));
        found.push(format!("its largest buffer, {buffer}, is above its total memory, {memory}"));
    }
    if device.memory_bytes == Some(0) {
        found.push("it has no memory".to_owned());
    }
    if device.compute_units == Some(0) {
        found.push("it has no compute units".to_owned());
    }
    found.extend(device.backend.description().contradictions(device));
    found
}
