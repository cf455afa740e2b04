//! How to do without some of the Vulkan drivers and layers.

use super::super::variables::{
    DRIVER_FILES, DRIVERS_DISABLE, DRIVERS_SELECT, ICD_FILENAMES, INSTANCE_LAYERS, LAYERS_DISABLE,
    LAYERS_ENABLE, is_known_to,
};
use super::{loader_of, rows_of};
use crate::data::{Driver, DriverRole, Inventory, LoadFault, System, Version};

pub(in crate::backend) fn how_to_run_without(
    unwanted: &[&Driver],
    inventory: &Inventory,
) -> Option<String> {
    let system = &inventory.system;
    let (layers, drivers): (Vec<&Driver>, Vec<&Driver>) =
        unwanted.iter().partition(|row| row.role == DriverRole::Layer);
    if drivers.iter().any(|driver| driver.role != DriverRole::Driver) {
        return None;
    }
    let mut commands = without_layers(&layers, inventory);
    if !drivers.is_empty() {
        commands.extend(without_drivers(&drivers, inventory));
    }
    let them = if unwanted.len() == 1 { "it" } else { "them" };
    Some(format!("To run without {them}, run `{}`.", system.in_turn(&commands)))
}

fn without_layers(layers: &[&Driver], inventory: &Inventory) -> Vec<String> {
    let system = &inventory.system;
    let is_unwanted = |name: &str| layers.iter().any(|layer| layer.name == name);
    let mut commands = Vec::new();
    for layer in layers {
        let own_switch = layer.disabled_by.as_deref().filter(|name| suits_a_shell(name));
        let command = match (own_switch, layer.variable.as_deref()) {
            (Some(switch), _) => system.command_to_export(switch, "1"),
            (None, Some(INSTANCE_LAYERS)) => {
                let mut kept = system.items_of(INSTANCE_LAYERS);
                kept.retain(|name| !is_unwanted(name));
                system.command_to_list(INSTANCE_LAYERS, &kept)
            }
            // Its patterns are replaced by the names of the other layers that they match.
            (None, Some(_)) => {
                let mut kept = Vec::new();
                for other in rows_of(inventory, DriverRole::Layer) {
                    if other.variable == layer.variable && !is_unwanted(&other.name) {
                        kept.push(other.name.as_str());
                    }
                }
                system.command_to_export(LAYERS_ENABLE, &kept.join(","))
            }
            (None, None) => {
                let names: Vec<&str> = layers.iter().map(|layer| layer.name.as_str()).collect();
                command_to_add_patterns(system, LAYERS_DISABLE, &names)
            }
        };
        if !commands.contains(&command) {
            commands.push(command);
        }
    }
    commands
}

/// A manifest can name any variable, and a shell sets only those of this form.
fn suits_a_shell(variable: &str) -> bool {
    variable.starts_with(|first: char| !first.is_ascii_digit())
        && variable.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// Every driver that crashes or hangs goes too, so that one finding's fix does not undo another's.
fn without_drivers(unwanted: &[&Driver], inventory: &Inventory) -> Vec<String> {
    let system = &inventory.system;
    let (going, staying): (Vec<&Driver>, Vec<&Driver>) = rows_of(inventory, DriverRole::Driver)
        .partition(|driver| driver.is_dangerous() || unwanted.contains(driver));
    let patterns: Vec<&str> = going.iter().map(|driver| file_name(driver)).collect();

    let version = loader_of(inventory).and_then(|loader| Version::find(loader.version.as_ref()?));
    let is_exact = |pattern: &&str| {
        !pattern.contains([',', '*'])
            && !staying.iter().any(|other| file_name(other).eq_ignore_ascii_case(pattern))
    };
    // The loader reads a manifest before it looks at the patterns.
    let are_readable = going.iter().all(|it| it.load_fault != Some(LoadFault::BadManifest));
    if is_known_to(version, DRIVERS_DISABLE)
        && are_readable
        && system.items_of(DRIVERS_SELECT).is_empty()
        && patterns.iter().all(is_exact)
    {
        return vec![command_to_add_patterns(system, DRIVERS_DISABLE, &patterns)];
    }
    let mut manifests: Vec<&str> = staying.iter().map(|driver| driver.name.as_str()).collect();
    if manifests.is_empty() {
        manifests.push("none.json");
    }
    let variable = if is_known_to(version, DRIVER_FILES) { DRIVER_FILES } else { ICD_FILENAMES };
    vec![system.command_to_list(variable, &manifests)]
}

/// The report may be from a system with the other kind of slash.
fn file_name(driver: &Driver) -> &str {
    driver.name.rsplit(['/', '\\']).next().unwrap_or_default()
}

fn command_to_add_patterns(system: &System, variable: &str, more: &[&str]) -> String {
    let earlier = system.variables.get(variable).filter(|value| !value.is_empty());
    let mut patterns: Vec<&str> = earlier.map(String::as_str).into_iter().collect();
    patterns.extend(more);
    system.command_to_export(variable, &patterns.join(","))
}
