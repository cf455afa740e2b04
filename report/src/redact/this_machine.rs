//! The names of this machine and of its user. They are never part of an inventory.

fn values_of(variables: &[&str]) -> Vec<String> {
    variables.iter().filter_map(|name| std::env::var(name).ok()).collect()
}

pub(super) fn home_folder() -> Option<String> {
    let home = std::env::home_dir()?.to_string_lossy().trim_end_matches(['/', '\\']).to_owned();
    (!home.is_empty()).then_some(home)
}

/// The machine's name, and on Windows its user's domain.
pub(super) fn host_names() -> Vec<String> {
    let mut names = values_of(&["USERDOMAIN", "USERDNSDOMAIN"]);
    names.extend(sysinfo::System::host_name());
    names
}

/// The names that this process's user goes by.
pub(super) fn user_names() -> Vec<String> {
    let names = values_of(&["USER", "LOGNAME", "USERNAME", "SUDO_USER"]);
    // Only as a last resort, since the user database can be a slow network service.
    #[cfg(unix)]
    if names.is_empty()
        && let Ok(Some(user)) = nix::unistd::User::from_uid(nix::unistd::getuid())
    {
        return vec![user.name];
    }
    names
}
