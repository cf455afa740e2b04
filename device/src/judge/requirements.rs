//! What an engine needs of a device.

use super::condition::{Comparison, Condition, Operand, Outcome};
use super::facts::{self, Fact, Subject};
use super::listing::{Listing, Verdict};
use super::parse::{ConditionError, parse};
use super::rules::Rules;
use crate::{Backend, Inventory, Kind, Vendor, Version};

/// The conditions and rules that make a device usable.
#[derive(Clone, Debug)]
pub struct Requirements {
    defaults: Vec<(Backend, Vec<Condition>)>,
    conditions: Vec<Condition>,
    rules: Rules,
}

impl Default for Requirements {
    fn default() -> Self {
        let defaults = |&backend: &Backend| {
            (
                backend,
                parse(backend.implementation().default_conditions())
                    .expect("the defaults are tested"),
            )
        };
        Self {
            defaults: Backend::ALL.iter().map(defaults).collect(),
            conditions: Vec::new(),
            rules: Rules::built_in(),
        }
    }
}

impl Requirements {
    /// The built-in rules and the default conditions. An OpenCL device must be available and have
    /// a compiler for OpenCL C 1.1 or later. A CUDA device needs compute capability 5.0 or later
    /// and a compute mode that allows use.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces one backend's default conditions. An empty string removes them.
    pub fn defaults_for(
        mut self,
        backend: Backend,
        conditions: &str,
    ) -> Result<Self, ConditionError> {
        self.defaults.retain(|(other, _)| *other != backend);
        self.defaults.push((backend, parse(conditions)?));
        Ok(self)
    }

    /// Adds comma-separated conditions, as `--require` does: `"memory>=8GiB, fp64, !display"`.
    pub fn require(mut self, conditions: &str) -> Result<Self, ConditionError> {
        self.conditions.extend(parse(conditions)?);
        Ok(self)
    }

    /// Adds deny and allow rules. An allow rule beats any deny rule, but no condition.
    pub fn rules(mut self, rules: Rules) -> Self {
        self.rules.extend(rules);
        self
    }

    /// Needs at least this much memory.
    pub fn memory(self, bytes: u64) -> Self {
        self.with(facts::MEMORY, Comparison::AtLeast, Operand::Number(bytes.into()))
    }

    /// Needs single allocations of at least this size.
    pub fn buffer(self, bytes: u64) -> Self {
        self.with(facts::BUFFER, Comparison::AtLeast, Operand::Number(bytes.into()))
    }

    /// Needs double precision.
    pub fn fp64(self) -> Self {
        self.with(facts::FP64, Comparison::Equal, Operand::Flag(true))
    }

    /// Needs half precision.
    pub fn fp16(self) -> Self {
        self.with(facts::FP16, Comparison::Equal, Operand::Flag(true))
    }

    /// Needs images.
    pub fn images(self) -> Self {
        self.with(facts::IMAGES, Comparison::Equal, Operand::Flag(true))
    }

    /// Needs a device that is known to drive no display.
    pub fn no_display(self) -> Self {
        self.with(facts::DISPLAY, Comparison::Equal, Operand::Flag(false))
    }

    /// Needs this sort of hardware.
    pub fn kind(self, kind: Kind) -> Self {
        self.with(facts::KIND, Comparison::Equal, Operand::Text(kind.to_string()))
    }

    /// Needs this API.
    pub fn backend(self, backend: Backend) -> Self {
        self.with(facts::BACKEND, Comparison::Equal, Operand::Text(backend.to_string()))
    }

    /// Needs this maker.
    pub fn vendor(self, vendor: Vendor) -> Self {
        self.with(facts::VENDOR, Comparison::Equal, Operand::Text(vendor.to_string()))
    }

    /// Needs this OpenCL extension.
    pub fn extension(self, name: &str) -> Self {
        self.with(facts::EXTENSION, Comparison::Equal, Operand::Text(name.to_owned()))
    }

    /// Needs this version of OpenCL C or a later one.
    pub fn opencl_c(self, major: u64, minor: u64) -> Self {
        self.at_least(facts::OPENCL_C, Version::new(major, minor))
    }

    /// Needs this compute capability or a later one.
    pub fn compute_capability(self, major: u64, minor: u64) -> Self {
        self.at_least(facts::COMPUTE_CAPABILITY, Version::new(major, minor))
    }

    fn at_least(self, fact: Fact, version: Version) -> Self {
        self.with(fact, Comparison::AtLeast, Operand::Version(version, version.to_string()))
    }

    fn with(mut self, fact: Fact, comparison: Comparison, operand: Operand) -> Self {
        self.conditions.push(Condition { fact, comparison, operand, negated: false });
        self
    }

    /// Gives every device its verdict.
    pub fn judge<'a>(&self, inventory: &'a Inventory) -> Listing<'a> {
        let verdicts =
            inventory.devices.iter().map(|device| self.verdict(Subject { device, inventory }));
        Listing::new(inventory, verdicts.collect())
    }

    fn verdict<'a>(&self, subject: Subject<'a>) -> Verdict<'a> {
        let Subject { device, inventory } = subject;
        let mut verdict = Verdict::new(device);
        if let Some(driver) = inventory.driver_of(device).filter(|driver| driver.is_dangerous()) {
            verdict.reasons.push(format!("driver: {} {}", driver.name, driver.message));
        }
        let defaults = self
            .defaults
            .iter()
            .filter(|(backend, _)| *backend == device.backend)
            .flat_map(|(_, conditions)| conditions);
        for (condition, is_default) in defaults
            .map(|default| (default, true))
            .chain(self.conditions.iter().map(|asked| (asked, false)))
        {
            match condition.evaluate(subject) {
                Outcome::Holds => {}
                // A report that is silent on a default has not shown the device to be unusable.
                Outcome::Unknown if is_default && !inventory.is_complete() => {
                    verdict.unverified.push(condition.reason(subject))
                }
                _ => verdict.reasons.push(condition.reason(subject)),
            }
        }
        verdict.denied_by = self.rules.denying(subject);
        verdict.reasons.extend(
            verdict.denied_by.iter().map(|rule| format!("rule {}: {}", rule.id, rule.reason)),
        );
        verdict
    }
}
