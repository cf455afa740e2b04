//! Notes that a device has failed, which outdate its scores in every cache folder.
//!
//! Whoever sees a failure does not know where engines keep their scores. So the note goes to the
//! user's cache folder, which every selection looks at. It is a file of its own that holds only
//! the time, so writing it never waits for a process that is measuring.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rendercaps_model::Device;

use super::folder::{Folder, digest};
use super::now;
use crate::system;

/// The folders that this process has named for scores. They get the notes too, since an engine
/// may name one because the user's cannot be written.
static NAMED_FOLDERS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

pub(crate) fn also_note_failures_in(folder: &Path) {
    NAMED_FOLDERS.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned());
}

pub(super) fn folders() -> impl Iterator<Item = Folder> {
    let mut paths = NAMED_FOLDERS.lock().unwrap_or_else(PoisonError::into_inner).clone();
    paths.extend(system::cache_folder());
    paths.into_iter().map(Folder::new)
}

/// Not by id, which can differ for a process that sees only the chosen device.
fn note_name(device: &Device) -> String {
    format!("failed-{}", digest((device.backend.name(), &device.name, device.uuid(), device.pci)))
}

/// Makes the next selection measure `device` again, since it has just failed.
pub(crate) fn outdate_score(device: &Device) {
    for folder in folders() {
        if let Err(error) = folder.write(&note_name(device), &now()) {
            log::info!("the failure of {} was not noted in a cache folder: {error}", device.id);
        }
    }
}

/// Whether `device` has failed between `time` and now.
pub(super) fn has_failed_since(device: &Device, time: f64) -> bool {
    let mut failures = folders().filter_map(|folder| folder.read::<f64>(&note_name(device)));
    failures.any(|failed_at| (time..=now()).contains(&failed_at))
}
