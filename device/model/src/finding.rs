//! A problem with its evidence and its fix, and the examination in which problems are collected.

use serde::Serialize;

use crate::data::{Controller, Inventory, Vendor, named_enum};
use crate::text::printable;

named_enum! {
    /// How much a finding matters.
    Severity {
        /// A driver failed, or a GPU that is present is offered by no backend.
        Error = "error",
        /// Something is set up wrongly, and may cost a device.
        Warning = "warning",
        /// Worth knowing.
        Note = "note",
    }
}

/// A problem, with its evidence and its fix.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// A stable name for the kind of problem, such as `icd-library-missing`.
    pub code: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What shows it.
    pub evidence: Vec<String>,
    /// What to do. Commands stand between backticks.
    pub fix: String,
    /// What it is about: the ids of devices, and the PCI addresses of GPUs that have none.
    pub devices: Vec<String>,
}

/// A backend's account of why one of its drivers failed.
pub(crate) struct Explanation {
    pub code: &'static str,
    pub message: String,
    pub fix: String,
}

/// What the checks look at, and where they leave what they find.
pub(crate) struct Examination<'a> {
    pub inventory: &'a Inventory,
    /// The GPUs on the PCI bus that no backend offers.
    pub missing: Vec<&'a Controller>,
    pub findings: Vec<Finding>,
}

impl Examination<'_> {
    /// Adds a finding, and returns it so that its devices can be named.
    pub fn report(
        &mut self,
        severity: Severity,
        code: &'static str,
        message: String,
        evidence: Vec<String>,
        fix: String,
    ) -> &mut Finding {
        let safe = |text: &String| printable(text).into_owned();
        self.findings.push_mut(Finding {
            code,
            severity,
            message: safe(&message),
            evidence: evidence.iter().filter(|line| !line.is_empty()).map(safe).collect(),
            fix: safe(&fix),
            devices: Vec::new(),
        })
    }

    /// Reports `variable` if it is set, as one that hides the devices of `whose` that it does not name.
    pub fn report_hiding_variable(&mut self, severity: Severity, variable: &str, whose: &str) {
        let Some(value) = self.inventory.system.variables.get(variable) else { return };
        let message = if value.trim().is_empty() {
            format!(
                "{variable} is set but empty, which is not the same as unset: it hides every {whose} device."
            )
        } else {
            format!("{variable} is set, and hides the {whose} devices that it does not name.")
        };
        let evidence = vec![format!("{variable}={value}")];
        let fix = format!(
            "Run `unset {variable}`, and remove it from the profile or job script that sets it."
        );
        self.report(severity, "variable-hides-devices", message, evidence, fix);
    }

    pub fn is_missing(&self, vendor: Vendor) -> bool {
        self.missing.iter().any(|controller| controller.maker() == Some(vendor))
    }

    pub fn is_on(&self, os: &str) -> bool {
        self.inventory.system.os.as_deref() == Some(os)
    }
}
