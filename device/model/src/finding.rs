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

/// A cause and its cure. How much it matters, and to which GPUs, is decided by whoever asked.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Explanation {
    pub code: &'static str,
    /// Whole sentences that name no single GPU, so that equal causes fold into one finding.
    pub message: String,
    pub evidence: Vec<String>,
    pub fix: String,
}

impl Explanation {
    pub fn new(code: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { code, message: message.into(), evidence: Vec::new(), fix: fix.into() }
    }

    pub fn with_evidence(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(lines);
        self
    }
}

/// Why a backend does not offer a GPU. Of several backends' answers, the earliest variant is told.
#[derive(Clone, Debug)]
pub(crate) enum Absence {
    /// Its runtime is installed, and a known fault or setting keeps it from the GPU.
    Obstructed(Explanation),
    /// Its runtime is installed, but dropped this model or never had it.
    Unsupported(Explanation),
    /// Its runtime starts and leaves the GPU out, and the evidence does not say why.
    Unexplained(Explanation),
    /// It has no runtime for this GPU here.
    NotInstalled(Explanation),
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

    /// As [`report`](Self::report), from an explanation.
    pub fn tell(&mut self, severity: Severity, explanation: Explanation) -> &mut Finding {
        let Explanation { code, message, evidence, fix } = explanation;
        self.report(severity, code, message, evidence, fix)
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
