//! `rendercaps run`.
