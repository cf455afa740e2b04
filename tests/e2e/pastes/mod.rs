//! Reports as people paste them.

mod damage;
mod errors;
mod tools;
mod whole_issues;

use rendercaps::Inventory;

pub use self::damage::{variants, variants_of_lines};
use crate::prelude::*;

pub fn text_of(name: &str) -> String {
    std::fs::read_to_string(data(name)).unwrap()
}

#[track_caller]
pub fn read(text: impl AsRef<[u8]>) -> Inventory {
    rendercaps::read(text.as_ref()).unwrap()
}

fn ids(inventory: &Inventory) -> Vec<&str> {
    inventory.devices.iter().map(|device| device.id.as_str()).collect()
}

/// What `doctor` finds in a paste.
fn findings(text: &str) -> Value {
    let machine = Machine::new();
    machine.write("paste", text);
    let printed = machine.run(&["doctor", "--format", "json", "--from", "paste"]).out;
    printed.parse::<Value>().unwrap()["findings"].take()
}
