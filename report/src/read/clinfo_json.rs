//! `clinfo --json`.

use rendercaps_model::backend::find_property;
use rendercaps_model::property::Type;
use rendercaps_model::{Backend, Inventory, Origin, Value};
use serde::Deserialize;

use super::ReadError;
use super::builder::{Builder, Owner, numbers_in};
use super::json_pairs::{Pairs, Text};

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    platforms: Vec<Pairs<'a>>,
    #[serde(borrow, default)]
    devices: Vec<Devices<'a>>,
    #[serde(borrow)]
    icd_loader: Option<Pairs<'a>>,
}

#[derive(Deserialize)]
struct Devices<'a> {
    #[serde(borrow, default)]
    online: Vec<Pairs<'a>>,
}

/// The outer error is the JSON's, and may be cured by salvaging.
pub(super) fn parse(text: &str) -> serde_json::Result<Result<Inventory, ReadError>> {
    Document::deserialize(&mut serde_json::Deserializer::from_str(text)).map(build)
}

fn build(document: Document) -> Result<Inventory, ReadError> {
    let mut builder = Builder::new(Origin::ClinfoRaw, &[Backend::OpenCl]);
    let mut devices = document.devices.into_iter();
    for platform in document.platforms {
        builder.start_platform()?;
        set_all(&mut builder, platform);
        builder.declared_devices.push(0);
        for device in devices.next().into_iter().flat_map(|devices| devices.online) {
            builder.start_device(Backend::OpenCl)?;
            set_all(&mut builder, device);
        }
    }
    builder.owner = Owner::Loader(Backend::OpenCl);
    if let Some(loader) = document.icd_loader {
        set_all(&mut builder, loader);
    }
    Ok(builder.finish(true))
}

fn set_all(builder: &mut Builder, Pairs(pairs): Pairs) {
    for (Text(name), raw) in pairs.iter().filter(|(Text(name), _)| !name.starts_with('_')) {
        let json = raw.get();
        let row = || find_property(name);
        match json.as_bytes().first() {
            Some(b'"') => serde_json::from_str(json)
                .into_iter()
                .for_each(|Text(text)| builder.set(name, &text)),
            Some(b'[') => {
                let items = serde_json::from_str::<Value>(json).map(|items| items.to_string());
                builder.set(name, items.as_deref().unwrap_or(json));
            }
            Some(b'{') => match (row().map(|row| (row.name, row.ty)), serde_json::from_str(json)) {
                (Some((name, Type::NameVersions)), Ok(Pairs(items))) => {
                    let items = items.iter().filter_map(|(Text(name), version)| {
                        Some(format!("{name}:{}", version_in(version.get())?))
                    });
                    if let Some(properties) = builder.properties() {
                        properties.set(name, items.collect::<Value>());
                    }
                }
                (Some((_, Type::Version)), _) => {
                    version_in(json).into_iter().for_each(|version| builder.set(name, version))
                }
                // clinfo names only the flags that it knows, so its number says more.
                (_, Ok(Pairs(fields))) => {
                    match fields.iter().find(|(Text(key), _)| key.trim() == "raw") {
                        Some((_, bits)) => {
                            numbers_in(bits.get()).take(1).for_each(|bits| builder.set(name, bits))
                        }
                        None => builder.set(name, &json.split_whitespace().collect::<String>()),
                    }
                }
                _ => {}
            },
            Some(b'n') => {}
            _ => builder.set(name, json),
        }
    }
}

/// `1.2.0` in `{ "raw" : 4202496, "version" : "1.2.0" }`.
fn version_in(json: &str) -> Option<&str> {
    json.split('"').skip_while(|part| *part != "version").nth(2)
}
