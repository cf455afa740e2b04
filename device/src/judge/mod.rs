//! Which devices are usable, and why the others are not. All of it is a pure function of an inventory.

mod choice;
mod condition;
mod facts;
mod hardware;
mod listing;
mod parse;
mod requirements;
mod rules;

pub use choice::ChoiceError;
pub(crate) use choice::device_in_environment;
pub use listing::{Listing, Verdict};
pub use parse::ConditionError;
pub use requirements::Requirements;
pub use rules::{Rules, RulesError};
