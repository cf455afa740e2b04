//! One condition, and the one evaluator behind `--require`, rules files and the builder.

use std::cmp::Ordering;

use super::facts::{Fact, Observed, Sort, Subject};
use crate::text::{contains_ignoring_case, size};
use crate::{Value, Version};

/// The longest text of a driver's that a reason repeats.
const LONGEST_QUOTE: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Comparison {
    Equal,
    Contains,
    AtLeast,
    AtMost,
    Above,
    Below,
}

#[derive(Clone, Debug)]
pub(super) enum Operand {
    Flag(bool),
    Number(i128),
    /// With its spelling, which is what a reason should show.
    Version(Version, String),
    Text(String),
}

#[derive(Clone, Debug)]
pub(super) struct Condition {
    pub fact: Fact,
    pub comparison: Comparison,
    pub operand: Operand,
    pub negated: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Holds,
    Fails,
    Unknown,
}

impl Condition {
    pub fn evaluate(&self, subject: Subject) -> Outcome {
        match self.fact.observe(subject) {
            Observed::NotApplicable => Outcome::Fails,
            observed => match self.compare(&observed) {
                Some(holds) if holds != self.negated => Outcome::Holds,
                Some(_) => Outcome::Fails,
                None => Outcome::Unknown,
            },
        }
    }

    fn compare(&self, observed: &Observed) -> Option<bool> {
        Some(match (observed, &self.operand) {
            (Observed::Flag(has), Operand::Flag(needs)) => has == needs,
            (Observed::Number(has), Operand::Flag(needs)) => (*has != 0) == *needs,
            (Observed::Number(has), Operand::Number(needs)) => self.accepts(has.cmp(needs)),
            (Observed::Version(has), Operand::Version(needs, _)) => self.accepts(has.cmp(needs)),
            (Observed::Text(has), Operand::Version(needs, _)) => {
                self.accepts(Version::find(has)?.cmp(needs))
            }
            (Observed::Version(has), Operand::Text(needs)) => self.matches(&has.to_string(), needs),
            (Observed::Text(has), Operand::Text(needs)) => self.matches(has, needs),
            (Observed::Names(one, other), Operand::Text(needs)) => {
                self.matches(one, needs) || self.matches(other, needs)
            }
            (Observed::Words(has), Operand::Text(needs)) => {
                has.split(' ').any(|word| self.matches(word, needs))
            }
            (Observed::List(has), Operand::Text(needs)) => {
                has.iter().filter_map(Value::as_text).any(|item| {
                    // An item such as `cl_khr_fp64:1.0.0` also answers to its name alone.
                    self.matches(item, needs)
                        || item.split_once(':').is_some_and(|(name, _)| self.matches(name, needs))
                })
            }
            (Observed::List(has), Operand::Number(needs)) => {
                !has.is_empty()
                    && has
                        .iter()
                        .filter_map(Value::as_number)
                        .all(|item| self.accepts(i128::from(item).cmp(needs)))
            }
            _ => return None,
        })
    }

    fn accepts(&self, ordering: Ordering) -> bool {
        match self.comparison {
            Comparison::Equal | Comparison::Contains => ordering.is_eq(),
            Comparison::AtLeast => ordering.is_ge(),
            Comparison::AtMost => ordering.is_le(),
            Comparison::Above => ordering.is_gt(),
            Comparison::Below => ordering.is_lt(),
        }
    }

    fn matches(&self, has: &str, needs: &str) -> bool {
        if self.comparison == Comparison::Contains {
            contains_ignoring_case(has, needs)
        } else {
            has.eq_ignore_ascii_case(needs)
        }
    }

    /// Why the condition does not hold, such as "memory: needs 8 GiB, has 7.78 GiB".
    pub fn reason(&self, subject: Subject) -> String {
        let yes_or_no = |flag| if flag { "yes" } else { "no" };
        let observed = self.fact.observe(subject);
        let amount = |number: i128, other: Option<i128>| match u64::try_from(number) {
            Ok(bytes) if matches!(self.fact.sort, Sort::Size) => {
                let shown = size(bytes);
                // Rounding must not produce "needs 8 GiB, has 8 GiB".
                let alike = other
                    .and_then(|other| u64::try_from(other).ok())
                    .is_some_and(|other| other != bytes && size(other) == shown);
                if alike { format!("{bytes} bytes (about {shown})") } else { shown }
            }
            _ => number.to_string(),
        };
        let relation = match (self.comparison, self.negated) {
            _ if matches!(self.operand, Operand::Flag(_)) => "",
            (Comparison::Equal | Comparison::AtLeast, false) | (Comparison::Below, true) => "",
            (Comparison::Equal, true) => "anything but ",
            (Comparison::Contains, false) => "text with ",
            (Comparison::Contains, true) => "text without ",
            (Comparison::AtMost, false) | (Comparison::Above, true) => "at most ",
            (Comparison::Above, false) | (Comparison::AtMost, true) => "more than ",
            (Comparison::Below, false) | (Comparison::AtLeast, true) => "less than ",
        };
        let (needs, needed_number) = match &self.operand {
            Operand::Flag(flag) => (yes_or_no(*flag != self.negated).to_owned(), None),
            Operand::Number(number) => (amount(*number, None), Some(*number)),
            Operand::Version(_, text) | Operand::Text(text) => (text.clone(), None),
        };
        let has = match observed {
            Observed::Flag(flag) => format!("has {}", yes_or_no(flag)),
            Observed::Number(number) => format!("has {}", amount(number, needed_number)),
            Observed::Version(version) => format!("has {version}"),
            // Reasons get pasted, and a LUID has no shape by which redaction could find it.
            Observed::Text(_) if self.fact.name.contains("UID") && !self.negated => {
                "has another".to_owned()
            }
            Observed::Text(text) | Observed::Names(text, _) => format!("has {}", shortened(text)),
            Observed::Words(_) => {
                if self.negated { "has it" } else { "does not have it" }.to_owned()
            }
            Observed::List(items) => {
                format!("has {}", shortened(&Value::List(items.to_vec()).to_string()))
            }
            Observed::Unknown => "but it is unknown".to_owned(),
            Observed::Failed(error) => format!("but it is unknown: the query failed with {error}"),
            Observed::NotApplicable => {
                format!("but it does not apply to this {} device", subject.device.backend)
            }
        };
        format!("{}: needs {relation}{needs}, {has}", self.fact.name)
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
