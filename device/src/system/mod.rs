//! Collects the facts about this machine that diagnosis needs. It only reads.

#[cfg(target_os = "linux")]
mod cgroup;
#[cfg(target_os = "linux")]
mod linux;
pub(crate) mod load;
#[cfg(target_os = "linux")]
mod unregistered;
pub(crate) mod variables;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::System;

pub(crate) fn collect(variables: &BTreeMap<String, String>) -> System {
    let system = System {
        os: Some(std::env::consts::OS.to_owned()),
        os_version: sysinfo::System::long_os_version().ok(),
        kernel: sysinfo::System::kernel_version().ok(),
        architecture: Some(std::env::consts::ARCH.to_owned()),
        memory_bytes: total_memory(),
        variables: variables.clone(),
        ..System::default()
    };
    cfg_select! {
        target_os = "linux" => linux::complete(system),
        _ => system,
    }
}

/// The folder that holds Linux's `sys`, `proc` and `dev`.
#[cfg(target_os = "linux")]
fn root() -> PathBuf {
    let named = std::env::var_os("RENDERCAPS_SYSTEM_ROOT").filter(|folder| !folder.is_empty());
    named.map_or_else(|| "/".into(), PathBuf::from)
}

/// The memory that a container or a job allows this process, if that is less than the machine has.
pub(crate) fn memory_limit() -> Option<u64> {
    let limit: u64 = cfg_select! {
        target_os = "linux" => cgroup::memory_limit(&root()),
        _ => None,
    }?;
    total_memory().is_none_or(|total| limit < total).then_some(limit)
}

pub(crate) fn total_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    Some(system.total_memory()).filter(|&bytes| bytes > 0)
}

/// This machine's name. It is never part of an inventory.
pub fn host_name() -> Option<String> {
    sysinfo::System::host_name().ok()
}

/// The names that this process's user goes by. They are never part of an inventory.
pub fn user_names() -> Vec<String> {
    let in_environment = ["USER", "LOGNAME", "USERNAME", "SUDO_USER"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok());
    let mut names: Vec<String> = in_environment.collect();
    // Only as a last resort, since the user database can be a slow network service.
    #[cfg(unix)]
    if names.is_empty() {
        names.extend(
            nix::unistd::User::from_uid(nix::unistd::getuid()).ok().flatten().map(|user| user.name),
        );
    }
    names.dedup();
    names
}

/// The folder that `RENDERCAPS_CACHE_DIR` names, or else ours in the user's cache folder.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    use etcetera::BaseStrategy;
    let named = std::env::var_os("RENDERCAPS_CACHE_DIR").filter(|folder| !folder.is_empty());
    named.map(PathBuf::from).or_else(|| {
        Some(etcetera::base_strategy::choose_native_strategy().ok()?.cache_dir().join("rendercaps"))
    })
}
