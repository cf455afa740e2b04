//! In the host: probes Vulkan with one worker that sees all drivers together.

use rendercaps_model::Inventory;

use super::answers::start;
use crate::worker::{Crew, WorkerError};

pub(super) fn probe(crew: &Crew) -> Result<Inventory, WorkerError> {
    let mut worker = start(crew, &[])?;
    crew.wait(|| worker.awaited_as("Vulkan"));
    let (mut answers, ending) = worker.finish()?;
    ending.blame(&mut answers.loader, crew.launcher.timeout);
    for device in &mut answers.devices {
        device.driver = Some(answers.loader.name.clone());
    }
    Ok(answers.into_inventory())
}
