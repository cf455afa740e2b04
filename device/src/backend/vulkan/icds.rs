//! In a worker: what became of each driver that the loader was to load.

use ash::vk;
use serde::{Deserialize, Serialize};

use crate::worker::Sink;

#[derive(Serialize, Deserialize)]
pub(super) struct Icd {}

pub(super) fn inspect(
    _entry: &ash::Entry,
    _instance: Option<&ash::Instance>,
    _devices: &[vk::PhysicalDevice],
    _sink: &mut Sink,
) -> Vec<Icd> {
    Vec::new()
}
