//! Generates the model's table of Vulkan structures from Khronos' registry.
//!
//! `cargo run -p vulkan-table -- PATH/vk.xml` rewrites the table. The test below fails while the
//! committed table is not what the registry from `.ci/vulkan-drivers` gives.

mod choices;
mod registry;
mod source;
mod table;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

const TABLE: &str = "device/model/src/backend/vulkan/table.rs";

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn generate(registry: &Path) -> Result<String> {
    let text = fs::read_to_string(registry)
        .with_context(|| format!("cannot read {}", registry.display()))?;
    let document = roxmltree::Document::parse(&text).context("the registry is not XML")?;
    let registry = registry::Registry::read(&document)?;
    Ok(source::write(&table::Table::of(&registry)?, &registry)?)
}

fn main() -> Result<()> {
    let registry = env::args_os().nth(1).context("usage: vulkan-table PATH/vk.xml")?;
    let source = generate(Path::new(&registry))?;
    fs::write(in_checkout(TABLE), source).with_context(|| format!("cannot write {TABLE}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const REGISTRY: &str = "target/drivers/vulkan-sdk/share/vulkan/registry/vk.xml";

    #[test]
    fn the_committed_table_is_what_the_registry_gives() {
        if !in_checkout(REGISTRY).exists() {
            assert!(env::var_os("RENDERCAPS_NO_SKIPS").is_none(), "run .ci/vulkan-drivers");
            return eprintln!("SKIPPED: it needs the registry from .ci/vulkan-drivers");
        }
        let committed = fs::read_to_string(in_checkout(TABLE)).unwrap();
        assert!(
            committed.lines().eq(generate(&in_checkout(REGISTRY)).unwrap().lines()),
            "{TABLE} is stale: run `cargo run -p vulkan-table -- {REGISTRY}`"
        );
    }
}
