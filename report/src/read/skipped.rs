//! What a later release put into its report, and this one could not keep.

use std::collections::BTreeSet;

/// How many names the note gives, and how much of each.
const MOST_NAMED: usize = 20;
const LONGEST_NAME: usize = 80;

#[derive(Default)]
pub(super) struct Skipped {
    names: BTreeSet<String>,
    has_more: bool,
}

impl Skipped {
    pub fn add(&mut self, mut name: String) {
        name.truncate(name.floor_char_boundary(LONGEST_NAME));
        if self.names.len() < MOST_NAMED {
            self.names.insert(name);
        } else if !self.names.contains(&name) {
            self.has_more = true;
        }
    }

    /// The note for the inventory, so that nothing is dropped in silence.
    pub fn note(self) -> Option<String> {
        if self.names.is_empty() {
            return None;
        }
        let names = Vec::from_iter(self.names).join(", ");
        let more = if self.has_more { ", and more" } else { "" };
        Some(format!(
            "This release does not know these parts of the report, and skipped them: {names}{more}."
        ))
    }
}
