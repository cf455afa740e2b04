//! Trying the devices.
