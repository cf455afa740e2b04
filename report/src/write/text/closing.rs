//! The sections after the backends: engine, system, drivers, verdicts and problems.

use rendercaps_device::Inventory;

use super::Writer;
use crate::layout::*;

impl Writer<'_> {
    pub(super) fn system(&mut self) {
        let Inventory { engine, system, loader, drivers, .. } = self.inventory;
        if !engine.is_empty() {
            self.heading(ENGINE_HEADING);
            engine.iter().for_each(|(name, value)| self.line(1, format_args!("{name}: {value}")));
        }
        self.heading(SYSTEM_HEADING);
        self.record(1, false, system, SYSTEM);
        loader.iter().for_each(|(name, value)| self.property(1, name, ": ", value));
        system
            .variables
            .iter()
            .for_each(|(name, value)| self.line(1, format_args!("Variable: {name}={value}")));
        system
            .controllers
            .iter()
            .for_each(|controller| self.record(1, true, controller, CONTROLLER));
        system.nodes.iter().for_each(|node| self.record(1, true, node, NODE));
        self.heading(DRIVERS_HEADING);
        drivers.iter().for_each(|driver| self.record(1, true, driver, DRIVER));
    }

    pub(super) fn conclusions(&mut self) {
        let shown = self.shown;
        self.heading(VERDICTS_HEADING);
        for (device, verdict) in
            shown.rows().take(self.abridgement.most_devices.unwrap_or(usize::MAX))
        {
            let word = match (verdict.usable, &verdict.same_as) {
                (true, _) => "usable",
                (false, Some(_)) => "not offered",
                (false, None) => "not usable",
            };
            self.line(1, format_args!("{}: {word}", device.id));
            verdict.reasons.iter().for_each(|reason| self.line(2, reason));
            verdict
                .unverified
                .iter()
                .for_each(|unknown| self.line(2, format_args!("unverified: {unknown}")));
        }
        self.heading(PROBLEMS_HEADING);
        if shown.findings.is_empty() {
            self.line(1, "None found");
        }
        for finding in
            shown.findings.iter().take(self.abridgement.most_devices.unwrap_or(usize::MAX))
        {
            self.line(
                1,
                format_args!("{} {}: {}", finding.severity, finding.code, finding.message),
            );
            finding
                .evidence
                .iter()
                .for_each(|evidence| self.line(2, format_args!("Evidence: {evidence}")));
            self.line(2, format_args!("Fix: {}", finding.fix));
        }
    }
}
