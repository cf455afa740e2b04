//! `clinfo --raw`, whose lines hold the specification's names: `[NV/0]  CL_DEVICE_NAME  …`.

use rendercaps_model::backend::find_property;
use rendercaps_model::{Backend, Inventory, Origin};

use super::ReadError;
use super::builder::{Builder, Owner, count_in};

/// The prefix in brackets, the name and the value.
fn split(line: &str) -> Option<(&str, &str, &str)> {
    let line = line.trim();
    let (prefix, rest) =
        line.strip_prefix('[').and_then(|rest| rest.split_once(']')).unwrap_or(("", line));
    let (name, value) = rest.trim().split_once(char::is_whitespace).unwrap_or((rest.trim(), ""));
    let is_name = (name.starts_with("CL_") || name.starts_with('#'))
        && name.bytes().skip(1).all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_name.then_some((prefix, name, value.trim()))
}

pub(super) fn is_line(line: &str) -> bool {
    split(line).is_some_and(|(prefix, name, value)| {
        (name == "CL_PLATFORM_NAME" || name == "CL_DEVICE_NAME" && prefix.contains('/'))
            && !value.is_empty()
    })
}

pub(super) fn read(text: &str) -> Result<Inventory, ReadError> {
    let mut builder = Builder::new(Origin::ClinfoRaw, &[Backend::OpenCl]);
    let mut in_devices = false;
    for line in text.lines() {
        let Some((prefix, name, value)) = split(line) else {
            builder.continue_wrapped(line);
            continue;
        };
        in_devices |= prefix.contains('/');
        match name {
            "#PLATFORMS" if builder.declared_platforms.is_some() => break,
            "#PLATFORMS" => builder.declared_platforms = count_in(value),
            "#DEVICES" => builder.declare_devices(value)?,
            // AMD's offline devices, which have negative numbers, are compiler targets.
            _ if name.starts_with('#') || prefix.contains("/-") => {}
            // Among the devices, only the loader's lines have no prefix.
            _ if in_devices && prefix.is_empty() && !name.starts_with("CL_ICDL_") => {}
            _ if prefix.is_empty() && find_property(name).is_none() => builder.hold(name, value),
            _ if name.starts_with("CL_PLATFORM_") => builder.set_on_platform(name, value)?,
            _ => {
                if name == "CL_DEVICE_NAME" {
                    builder.start_device(Backend::OpenCl)?;
                } else if name.starts_with("CL_ICDL_") {
                    builder.owner = Owner::Loader(Backend::OpenCl);
                }
                builder.set(name, value);
            }
        }
    }
    // Some versions print no count of platforms in this form.
    builder.declared_platforms.get_or_insert(1);
    let ends_well = text.ends_with('\n')
        || builder.owner != Owner::Device
        || text.lines().next_back().and_then(split).is_none();
    let whole = builder.is_whole("CL_DEVICE_EXTENSIONS") && ends_well;
    Ok(builder.finish(whole))
}
