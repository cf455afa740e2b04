//! Reports as people paste them.
