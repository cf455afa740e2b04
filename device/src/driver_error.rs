//! A driver's refusal, as data.

use rendercaps_model::{Driver, DriverStatus};
use serde::{Deserialize, Serialize};

/// What a driver answered when it was asked to do some work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct DriverError {
    /// The API's function that failed, such as `clCreateContext`, or else the step that was under way.
    pub call: Option<String>,
    /// The error code that it returned, in the API's own numbering.
    pub code: Option<i64>,
    /// What happened, in words.
    pub message: String,
}

impl DriverError {
    pub(crate) fn new(call: &str, code: impl Into<i64>, message: impl Into<String>) -> Self {
        Self { call: Some(call.to_owned()), code: Some(code.into()), message: message.into() }
    }

    /// Records this as the reason why probing `driver` failed.
    pub(crate) fn blame(self, driver: &mut Driver) {
        driver.end(DriverStatus::Failed, self.message);
        driver.call = self.call;
        driver.code = self.code;
    }
}

/// For a failure that no one call returned.
impl From<String> for DriverError {
    fn from(message: String) -> Self {
        Self { call: None, code: None, message }
    }
}

impl From<&str> for DriverError {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}
