//! Our own JSON report, which comes back whole.

use rendercaps_device::Inventory;
use serde::Deserialize;

use super::{ReadError, check_version};

/// `from_key` is the text from the `format_version` key on.
pub(super) fn check(text: &str, from_key: &str) -> Result<(), ReadError> {
    check_version(from_key.split_once(':').map_or("", |(_, value)| value.trim_start()))?;
    if text.contains("\"origin\"")
        || text.contains("\"drivers\"")
        || !text.trim_end().ends_with('}')
    {
        return Ok(());
    }
    Err(ReadError::InvalidJson(
        "it has no `drivers`, so it comes from another command than `rendercaps report`".to_owned(),
    ))
}

/// The outer error is the JSON's, and may be cured by salvaging.
pub(super) fn parse(text: &str) -> serde_json::Result<Result<Inventory, ReadError>> {
    let mut inventory = Inventory::deserialize(&mut serde_json::Deserializer::from_str(text))?;
    for device in &inventory.devices {
        if !inventory.backends.contains(&device.backend) {
            inventory.backends.push(device.backend);
        }
    }
    Ok(Ok(inventory))
}
