//! Turning untrusted bytes and numbers into text that is safe to show.

mod file;
mod safe;
mod search;
mod size;

pub use file::{decode, read_limited};
pub use safe::{from_c_buffer, from_driver, printable, shell_word};
pub use search::contains_ignoring_case;
pub use size::size;
