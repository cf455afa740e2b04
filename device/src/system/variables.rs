//! The environment variables that affect which devices a process sees.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

const RELEVANT: &[&str] = &[
    "CUDA_DEVICE_ORDER",
    "CUDA_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "HIP_VISIBLE_DEVICES",
    "HSA_OVERRIDE_GFX_VERSION",
    "LD_LIBRARY_PATH",
    "NVIDIA_DRIVER_CAPABILITIES",
    "NVIDIA_VISIBLE_DEVICES",
    "OCL_ICD_FILENAMES",
    "OCL_ICD_VENDORS",
    "OPENCL_DYLIB_PATH",
    "OPENCL_LAYERS",
    "OPENCL_VENDOR_PATH",
    "POCL_DEVICES",
    "RENDERCAPS_DEVICE",
    "RENDERCAPS_SYSTEM_ROOT",
    "ROCR_VISIBLE_DEVICES",
    "RUSTICL_ENABLE",
    "RUSTICL_FEATURES",
    "ZE_AFFINITY_MASK",
];

/// What `replace` overwrote. Workers get it back, so that reports still show the whole machine.
static REPLACED: Mutex<Vec<(&str, Option<OsString>)>> = Mutex::new(Vec::new());

fn replaced() -> Vec<(&'static str, Option<OsString>)> {
    REPLACED.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

fn collect(value_of: impl Fn(&str) -> Option<OsString>) -> BTreeMap<String, String> {
    RELEVANT
        .iter()
        .filter_map(|&name| Some((name.to_owned(), value_of(name)?.to_string_lossy().into_owned())))
        .collect()
}

pub(crate) fn current() -> BTreeMap<String, String> {
    collect(|name| std::env::var_os(name))
}

/// The variables as the user set them.
pub(crate) fn original() -> BTreeMap<String, String> {
    let replaced = replaced();
    collect(|name| {
        replaced
            .iter()
            .find(|(known, _)| *known == name)
            .map_or_else(|| std::env::var_os(name), |(_, value)| value.clone())
    })
}

/// Gives a child process the variables as the user set them.
pub(crate) fn restore_for(command: &mut Command) {
    // In reverse, so that a variable that was replaced twice ends with its first value.
    for (name, value) in replaced().into_iter().rev() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
}

/// Sets or removes a variable of this process.
///
/// # Safety
///
/// No other thread may be reading or writing the environment.
pub(crate) unsafe fn replace(name: &'static str, value: Option<&OsStr>) {
    REPLACED.lock().unwrap_or_else(PoisonError::into_inner).push((name, std::env::var_os(name)));
    // SAFETY: the caller vouches for the other threads.
    unsafe {
        match value {
            Some(value) => std::env::set_var(name, value),
            None => std::env::remove_var(name),
        }
    }
}
