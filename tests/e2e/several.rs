//! Choosing several devices.
