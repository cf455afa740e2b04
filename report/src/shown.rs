//! An inventory with its verdicts and findings, ready to be shown.

use std::collections::HashMap;

use rendercaps_device::{Device, Finding, Inventory, Requirements, diagnose};
use serde::Serialize;

use crate::Redactor;

/// What every writer and command shows. It is free of control characters, and redacted if asked.
pub struct Shown {
    /// The inventory.
    pub inventory: Inventory,
    /// In the order of a listing, each with its device's position in the inventory.
    pub verdicts: Vec<(usize, ShownVerdict)>,
    /// The problems.
    pub findings: Vec<Finding>,
}

/// Whether a device is offered, and why not.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Verdict"))]
pub struct ShownVerdict {
    /// Whether it meets the requirements and is the preferred view of its hardware.
    pub usable: bool,
    /// Every reason why not.
    pub reasons: Vec<String>,
    /// The default requirements on which an imported report is silent.
    pub unverified: Vec<String>,
    /// If it meets the requirements, the id of the view that is offered in its place.
    pub same_as: Option<String>,
}

impl Shown {
    /// Judges and diagnoses `inventory`.
    pub fn new(mut inventory: Inventory, requirements: &Requirements, redact: bool) -> Self {
        let mut redactor = Redactor::new(redact);
        // Findings quote paths and messages, so those go first. Conditions may name a UUID, so
        // the properties go last.
        redactor.context(&mut inventory);
        let listing = requirements.judge(&inventory);
        let mut findings = diagnose(&listing);
        let positions: HashMap<*const Device, usize> =
            inventory.devices.iter().map(std::ptr::from_ref).zip(0..).collect();
        let shown = listing.verdicts().iter().map(|verdict| {
            let same_as = verdict.same_as.map(|offered| offered.id.clone());
            let shown = ShownVerdict {
                usable: verdict.is_offered(),
                reasons: verdict.why_not_offered(),
                unverified: verdict.unverified.clone(),
                same_as,
            };
            (positions[&std::ptr::from_ref(verdict.device)], shown)
        });
        let mut verdicts: Vec<_> = shown.collect();

        let in_verdicts = verdicts.iter_mut().flat_map(|(_, it)| {
            it.reasons.iter_mut().chain(&mut it.unverified).chain(&mut it.same_as)
        });
        let in_findings = findings
            .iter_mut()
            .flat_map(|it| it.evidence.iter_mut().chain([&mut it.message, &mut it.fix]));
        in_verdicts.chain(in_findings).for_each(|text| redactor.about_device(text));
        redactor.all_properties(&mut inventory);
        Self { inventory, verdicts, findings }
    }

    /// Each device with its verdict, in the order of a listing.
    pub fn rows(&self) -> impl Iterator<Item = (&Device, &ShownVerdict)> {
        self.verdicts
            .iter()
            .map(|(position, verdict)| (&self.inventory.devices[*position], verdict))
    }
}
