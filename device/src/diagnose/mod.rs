//! Why a GPU is missing, and what to do about it. Findings are a pure function of an inventory.

mod cuda;
mod devices;
mod drivers;
mod hardware;
mod icds;
mod variables;

use serde::Serialize;

use crate::model::named_enum;
use crate::text::printable;
use crate::{Controller, Inventory, Listing, Vendor};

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
}

/// What the checks look at, and where they leave what they find.
struct Examination<'a> {
    inventory: &'a Inventory,
    /// The GPUs on the PCI bus that no backend offers.
    missing: Vec<&'a Controller>,
    findings: Vec<Finding>,
}

impl Examination<'_> {
    fn report(
        &mut self,
        severity: Severity,
        code: &'static str,
        message: String,
        evidence: Vec<String>,
        fix: String,
    ) {
        let safe = |text: &String| printable(text).into_owned();
        let evidence = evidence.iter().filter(|line| !line.is_empty()).map(safe).collect();
        self.findings.push(Finding {
            code,
            severity,
            message: safe(&message),
            evidence,
            fix: safe(&fix),
        });
    }

    fn is_missing(&self, vendor: Vendor) -> bool {
        self.missing.iter().any(|controller| hardware::maker(controller) == Some(vendor))
    }

    fn is_on(&self, os: &str) -> bool {
        self.inventory.system.os.as_deref() == Some(os)
    }
}

/// The problems that a listing's inventory shows, the gravest first. A healthy machine has none.
pub fn diagnose(listing: &Listing) -> Vec<Finding> {
    let inventory = listing.inventory();
    let mut examination =
        Examination { inventory, missing: hardware::missing_gpus(inventory), findings: Vec::new() };
    drivers::check(&mut examination);
    icds::check(&mut examination);
    variables::check(&mut examination);
    devices::check(&mut examination, listing);
    // Last, so that a missing GPU can point to the causes that were found.
    hardware::check(&mut examination);
    examination.findings.sort_by_key(|finding| finding.severity);
    examination.findings
}
