//! Where Windows registers OpenCL drivers.

use std::collections::BTreeMap;
use std::path::Path;

use windows_registry::LOCAL_MACHINE;

/// The device classes of display adapters and of software components.
const CLASSES: [&str; 2] =
    ["{4d36e968-e325-11ce-bfc1-08002be10318}", "{5c4c3332-344d-483c-8739-259e934c9cc8}"];
const VALUE: &str =
    if cfg!(target_pointer_width = "64") { "OpenCLDriverName" } else { "OpenCLDriverNameWow" };

/// Each library, and whether only an adapter's key names it. An adapter that was removed keeps
/// its key, which the loader then passes over.
pub fn libraries() -> BTreeMap<String, bool> {
    let mut libraries = BTreeMap::new();
    for class in CLASSES {
        let Ok(class) =
            LOCAL_MACHINE.open(format!(r"SYSTEM\CurrentControlSet\Control\Class\{class}"))
        else {
            continue;
        };
        for adapter in class.keys().into_iter().flatten().filter_map(|name| class.open(name).ok()) {
            let named = adapter
                .get_multi_string(VALUE)
                .or_else(|_| adapter.get_string(VALUE).map(|library| vec![library]));
            let installed =
                named.into_iter().flatten().filter(|library| Path::new(library).exists());
            libraries.extend(installed.map(|library| (library, true)));
        }
    }
    if let Ok(vendors) = LOCAL_MACHINE.open(r"SOFTWARE\Khronos\OpenCL\Vendors") {
        // Any number but zero switches an entry off.
        let enabled = vendors
            .values()
            .into_iter()
            .flatten()
            .filter(|(_, value)| u32::try_from(value.clone()) == Ok(0));
        libraries.extend(enabled.map(|(library, _)| (library, false)));
    }
    libraries
}
