//! HIP.

use crate::prelude::*;

/// The conformance tests' machine.
pub fn install(_machine: &mut Machine, _fault: Option<Action>) {}
