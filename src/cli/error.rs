//! Everything that can end a command early.

use std::io;
use std::path::Path;

use rendercaps::display::printable;
use rendercaps::{ChoiceError, ConditionError, ReadError, RulesError, SelectError, WorkerError};

use super::Answer;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Usage(&'static str),
    #[error("--require: {0}")]
    Condition(#[from] ConditionError),
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error("cannot read {file}: {cause}")]
    Read { file: String, cause: ReadError },
    #[error("cannot write {file}: {cause}")]
    Write { file: String, cause: io::Error },
    #[error(transparent)]
    Worker(#[from] WorkerError),
    #[error(transparent)]
    Select(#[from] SelectError),
}

impl Error {
    pub(super) fn answer(&self) -> Answer {
        match self {
            Self::Select(
                SelectError::AllFailed(_) | SelectError::Choice(ChoiceError::NoneUsable { .. }),
            ) => Answer::No,
            _ => Answer::Unusable,
        }
    }

    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { file: name_of(path), cause }
    }
}

/// A file's name on one line.
pub fn name_of(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}
