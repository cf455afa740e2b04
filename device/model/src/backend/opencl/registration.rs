//! The names through which OpenCL drivers are registered, which probing and diagnosis share.

use std::path::Path;

/// The variable that names a folder of ICD files.
pub const VENDORS: &str = "OCL_ICD_VENDORS";
/// The variable that lists drivers' libraries.
pub const FILENAMES: &str = "OCL_ICD_FILENAMES";
/// Where most loaders look for ICD files.
pub const DEFAULT_FOLDER: &str = "/etc/OpenCL/vendors";
/// Comes before the folder in the message of a loader that has one of its own.
pub const OWN_FOLDER: &str = "its own folder of ICD files is ";
/// The message of a driver that is registered where the loader does not look.
pub const NEVER_LOADED: &str = "the ICD loader never loaded it";
/// Ends the message of a driver that works alone, but has only cl_khr_icd 2.0's entry points.
pub const NEEDS_ICD2: &str = "and needs one that knows cl_khr_icd 2.0";

/// Whether two names mean one library, such as `libpocl.so.2` and `/usr/lib/libpocl.so.2.12.0`.
pub fn same_library(first: &str, second: &str) -> bool {
    let stem = |name| Path::new(name).file_name()?.to_str()?.split(".so").next();
    stem(first) == stem(second)
}
