//! What the fake Vulkan driver answers.

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Driver {}
