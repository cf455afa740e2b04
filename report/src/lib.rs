//! Writers, readers, redaction and diff for `rendercaps` reports. Nothing here calls a driver.
//!
//! Engines depend on the `rendercaps` crate, which re-exports the promised part of this one.

mod diff;
mod layout;
mod read;
mod redact;
mod report;
mod shown;
mod write;

#[doc(hidden)]
pub use diff::diff_for_display;
pub use diff::{Change, diff};
pub use read::{ReadError, read, read_file};
#[doc(hidden)]
pub use redact::Redactor;
pub use report::Report;
#[doc(hidden)]
pub use shown::{Shown, ShownVerdict};
#[doc(hidden)]
pub use write::json::Document;

/// The version of every format that rendercaps writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;
