//! Narrowing the ICD loader of the engine's process to the healthy drivers.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{fs, io};

use rendercaps_model::backend::opencl::registration::{FILENAMES, VENDORS};
use rendercaps_model::{Driver, DriverRole};
use tempfile::TempDir;

use super::icd;
use super::layers::{self, LAYERS};
use crate::backend::implementation::Assignments;
use crate::system::cache_folder;

pub(super) fn only(healthy: &[&Driver]) -> io::Result<Assignments> {
    // Windows' loader also reads the registry, and macOS has no loader.
    if cfg!(any(windows, target_os = "macos")) {
        return Ok(Vec::new());
    }
    let (mut libraries, mut layers) = (Vec::new(), Vec::new());
    for driver in healthy {
        match driver.role {
            DriverRole::Layer => layers.extend(driver.library.as_deref()),
            _ => libraries.extend(driver.library.as_deref()),
        }
    }
    let layers = (!layers.is_empty()).then(|| layers::listed(&layers).into());
    let folder = match kept_in_cache(&libraries) {
        Some(folder) => folder,
        None => filled(tempfile::tempdir()?, &libraries)?.keep(),
    };
    // Joining nothing adds the final slash that some loaders need.
    Ok(vec![
        (VENDORS.into(), Some(folder.join("").into())),
        (FILENAMES.into(), None),
        (LAYERS.into(), layers),
    ])
}

fn filled(folder: TempDir, libraries: &[&str]) -> io::Result<TempDir> {
    for (position, library) in libraries.iter().enumerate() {
        fs::write(folder.path().join(format!("{position}.icd")), library)?;
    }
    Ok(folder)
}

/// A folder of ICD files for `libraries`. It must outlive this process, whose children inherit
/// the variable, so it is kept in the cache under a name that its content decides.
fn kept_in_cache(libraries: &[&str]) -> Option<PathBuf> {
    let mut hasher = DefaultHasher::new();
    libraries.hash(&mut hasher);
    let cache = std::path::absolute(cache_folder()?).ok()?;
    let folder = cache.join(format!("icds-{:016x}", hasher.finish()));
    fs::create_dir_all(&cache).ok()?;
    let fresh = filled(tempfile::tempdir_in(&cache).ok()?, libraries).ok()?;
    // This fails if the folder is there already, which is as good if it holds the same.
    let _ = fs::rename(fresh.path(), &folder);

    let mut named: Vec<_> =
        icd::registered_in(&folder).into_iter().map(|icd| icd.library).collect();
    named.sort_by_key(|library| libraries.iter().position(|wanted| wanted == library));
    (folder.is_dir() && named == libraries).then_some(folder)
}
