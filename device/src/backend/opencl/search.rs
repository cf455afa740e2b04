//! Where an ICD loader looks for ICD files when no variable tells it.
//!
//! That is fixed when it is built: conda-forge's ocl-icd looks in its environment, and NixOS's under
//! `/run/opengl-driver`. No call gives the folder, so it is read from the loader's file.

use memchr::memmem;
use rendercaps_model::backend::opencl::registration::DEFAULT_FOLDER;
use serde::{Deserialize, Serialize};

const END_OF_FOLDER: &[u8] = b"OpenCL/vendors";
/// A function of the patch with which conda-forge's ocl-icd searches subfolders. Its package
/// ocl-icd-system links the system's folder as one.
const SUBFOLDER_PATCH: &[u8] = b"_file_is_dir\0";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Search {
    pub folder: String,
    /// Whether it searches the subfolders of any folder that it reads.
    pub subfolders: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self { folder: DEFAULT_FOLDER.to_owned(), subfolders: false }
    }
}

impl Search {
    /// How the loader in the file `loader` searches, or the usual way if the file does not show it.
    pub(super) fn of(loader: Option<&str>) -> Self {
        let file = loader.filter(|_| cfg!(unix)).and_then(|path| std::fs::read(path).ok());
        Self::built_into(&file.unwrap_or_default())
    }

    fn built_into(library: &[u8]) -> Self {
        let folder = memmem::find_iter(library, END_OF_FOLDER).find_map(|position| {
            let end = position + END_OF_FOLDER.len();
            let after = &library[end..];
            if !after.starts_with(b"\0") && !after.starts_with(b"/\0") {
                return None;
            }
            let start = library[..position].iter().rposition(u8::is_ascii_control)? + 1;
            str::from_utf8(&library[start..end]).ok()
        });
        Self {
            folder: folder.unwrap_or(DEFAULT_FOLDER).to_owned(),
            subfolders: memmem::find(library, SUBFOLDER_PATCH).is_some(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folder_is_the_string_that_ends_like_one() {
        for (library, folder) in [
            ("\0/etc/OpenCL/vendors/\0", DEFAULT_FOLDER),
            ("\0/home/zoë k/env/etc/OpenCL/vendors\0\0\0", "/home/zoë k/env/etc/OpenCL/vendors"),
            ("\0see OpenCL/vendors or\0/run/etc/OpenCL/vendors\0", "/run/etc/OpenCL/vendors"),
            ("\0/cut/OpenCL/vendors", DEFAULT_FOLDER),
            ("", DEFAULT_FOLDER),
        ] {
            assert_eq!(Search::built_into(library.as_bytes()).folder, folder);
        }
    }
}
