//! The three formats of a report. Each is a pure function of a [`Shown`](crate::Shown).

pub(crate) mod json;
pub(crate) mod markdown;
mod markup;
pub(crate) mod text;
