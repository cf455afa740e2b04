//! Conditions with `or`, requirements for some devices, and free memory.
