//! The layers that a variable has the ICD loader put between programs and every driver.

use std::collections::BTreeMap;

use rendercaps_model::{Backend, Driver, DriverRole};

/// The variable that lists their libraries.
pub(super) const LAYERS: &str = "OPENCL_LAYERS";
const SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

/// The layers' libraries, each once.
pub(super) fn named_in(variables: &BTreeMap<String, String>) -> Vec<String> {
    let mut layers = Vec::new();
    for layer in variables.get(LAYERS).map_or("", String::as_str).split(SEPARATOR) {
        if !layer.is_empty() && !layers.iter().any(|earlier| earlier == layer) {
            layers.push(layer.to_owned());
        }
    }
    layers
}

/// The variable's value for these libraries.
pub(super) fn listed(libraries: &[&str]) -> String {
    libraries.join(SEPARATOR)
}

pub(super) fn as_driver(library: &str) -> Driver {
    let mut layer = Driver::new(Backend::OpenCl, library);
    layer.role = DriverRole::Layer;
    layer.library = Some(library.to_owned());
    layer.variable = Some(LAYERS.to_owned());
    layer
}
