//! What is known about each property: one table row gives its id, name, type and precondition.
//! The tables themselves are in the backends' folders.

mod decode;
mod parse;

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::{Backend, Version};

/// Values and their names. Several tables can make up one set.
pub type Names = &'static [(u64, &'static str)];

/// How a driver encodes a property, and what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A string.
    Text,
    /// A 32-bit boolean.
    Bool,
    /// A signed 32-bit number.
    Int,
    /// An unsigned number of this many bytes.
    Number(usize),
    /// A size in bytes, held in a number of this many bytes.
    Bytes(usize),
    /// An array of unsigned numbers of this many bytes each.
    Numbers(usize),
    /// A 64-bit set of flags.
    Flags(Names),
    /// An array of 64-bit sets of flags.
    FlagSets(Names),
    /// One 32-bit named value.
    Enum(Names),
    /// An array of named values of this many bytes each.
    Enums(usize, Names),
    /// A structure of 32-bit booleans, with the name of each.
    Switches(&'static [&'static str]),
    /// A packed `cl_version`.
    Version,
    /// The version of an Intel GPU's design, packed in Intel's own way.
    IntelIpVersion,
    /// An array of `cl_name_version`.
    NameVersions,
    /// An array of pointers to strings, which the worker has joined with spaces.
    Strings,
    /// An array of `cl_queue_family_properties_intel`, with the names of its two sets of flags.
    QueueFamilies(Names, Names),
    /// A 16-byte UUID.
    Uuid,
    /// An 8-byte LUID.
    Luid,
    /// A `cl_device_pci_bus_info_khr`.
    PciBusInfo,
    /// A `cl_device_topology_amd`.
    AmdTopology,
}

/// One row of a property table.
#[derive(Clone, Copy, Debug)]
pub struct Property {
    /// The number by which the driver is asked. Zero for facts that come from other calls.
    pub id: u32,
    /// The specification's name.
    pub name: &'static str,
    /// The encoding.
    pub ty: Type,
    /// Another name for the same property.
    pub alias: Option<&'static str>,
    since: Option<Version>,
    before: Option<Version>,
    extensions: &'static [&'static str],
}

/// A property that always applies.
pub(crate) const fn row(id: u32, name: &'static str, ty: Type) -> Property {
    Property { id, name, ty, alias: None, since: None, before: None, extensions: &[] }
}

impl Property {
    pub(crate) const fn alias(mut self, name: &'static str) -> Self {
        self.alias = Some(name);
        self
    }

    /// Applies from this version on.
    pub(crate) const fn since(mut self, major: u64, minor: u64) -> Self {
        self.since = Some(Version::new(major, minor));
        self
    }

    /// Has another name from this version on.
    pub(crate) const fn before(mut self, major: u64, minor: u64) -> Self {
        self.before = Some(Version::new(major, minor));
        self
    }

    /// Applies with any of these extensions, whatever the version.
    pub(crate) const fn with(mut self, extensions: &'static [&'static str]) -> Self {
        self.extensions = extensions;
        self
    }

    /// Whether to ask a driver. One whose version is unreadable is asked for every core property.
    pub(crate) fn applies(&self, version: Option<Version>, has: impl Fn(&str) -> bool) -> bool {
        if let Some(before) = self.before {
            return version.is_some_and(|version| version < before);
        }
        let by_version = match self.since {
            Some(since) => version.is_none_or(|version| version >= since),
            None => self.extensions.is_empty(),
        };
        by_version || self.extensions.iter().any(|extension| has(extension))
    }
}

/// Every property of every backend.
pub fn all() -> impl Iterator<Item = (Backend, &'static Property)> {
    Backend::ALL.iter().flat_map(|&backend| {
        let tables = backend.implementation().properties().iter();
        tables.flat_map(move |table| table.iter().map(move |property| (backend, property)))
    })
}

/// The property with exactly this name or alias.
pub fn find(name: &str) -> Option<&'static Property> {
    static BY_NAME: LazyLock<HashMap<&str, &Property>> = LazyLock::new(|| {
        let aliases = all().filter_map(|(_, property)| Some((property.alias?, property)));
        all().map(|(_, property)| (property.name, property)).chain(aliases).collect()
    });
    BY_NAME.get(name).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_stands_once_in_a_backend() {
        let mut seen = std::collections::HashSet::new();
        for (backend, property) in all() {
            for name in [Some(property.name), property.alias].into_iter().flatten() {
                assert!(seen.insert((backend, name)), "{name}");
            }
        }
    }

    #[test]
    fn any_answer_decodes_or_fails_and_its_text_reads_back() {
        let mut random = fastrand::Rng::with_seed(2);
        for (_, property) in all() {
            for length in [0, 1, 3, 4, 8, 12, 16, 24, 68, 88, 136] {
                let bytes: Vec<u8> =
                    (0..length).map(|_| random.choice(*b"\0\0\x01a").unwrap()).collect();
                let Ok(value) = property.ty.decode(&bytes) else { continue };
                let text = value.to_string();
                assert_eq!(property.ty.parse(&text), Some(value), "{}: {text}", property.name);
            }
        }
    }
}
