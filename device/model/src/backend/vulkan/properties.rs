//! The properties that are no member of one of a device's structs, and all the tables together.

use std::sync::LazyLock;

use super::structure::{Chain, Structure};
use super::table::{DEVICE_ROWS, MEMORY_HEAP, MEMORY_TYPE, QUEUE_FAMILY, ROWS, STRUCTURES};
use crate::property::Type::{Bool, Items, Number, Version};
use crate::property::{Property, Tag, row};

/// The device's extensions, each as `NAME:revision`.
pub const EXTENSIONS: &str = "deviceExtensions";
/// The loader's version.
pub const INSTANCE_VERSION: &str = "instanceVersion";
/// The extensions of the loader and of its drivers, each as `NAME:revision`.
pub const INSTANCE_EXTENSIONS: &str = "instanceExtensions";
/// The installed layers, each as `NAME:Vulkan version:own version`.
pub const INSTANCE_LAYERS: &str = "instanceLayers";

/// Answers of calls of their own, under names of our choosing.
const OF_CALLS: &[Property] = &[
    row(0, EXTENSIONS, Items).tagged(&[Tag::Extensions, Tag::Detail]),
    row(0, "cooperativeMatrixProperties", Items).tagged(&[Tag::Detail]),
    row(0, "fragmentShadingRates", Items).tagged(&[Tag::Detail]),
    row(0, "multisampleProperties", Items).tagged(&[Tag::Detail]),
    row(0, "timeDomains", Items).tagged(&[Tag::Detail]),
    row(0, "toolProperties", Items),
    row(0, "deviceGroup.physicalDeviceCount", Number(4)).tagged(&[Tag::Place, Tag::Detail]),
    row(0, "deviceGroup.subsetAllocation", Bool).tagged(&[Tag::Place, Tag::Detail]),
    row(0, INSTANCE_VERSION, Version),
    row(0, INSTANCE_EXTENSIONS, Items),
    row(0, INSTANCE_LAYERS, Items),
];

/// What a device has several of. Their properties have names such as `memoryHeaps[0].size`.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub enum Array {
    /// `memoryHeaps`.
    MemoryHeaps,
    /// `memoryTypes`.
    MemoryTypes,
    /// `queueFamilies`.
    QueueFamilies,
}

impl Array {
    /// What its properties' names start with.
    pub fn name(self) -> &'static str {
        match self {
            Self::MemoryHeaps => "memoryHeaps",
            Self::MemoryTypes => "memoryTypes",
            Self::QueueFamilies => "queueFamilies",
        }
    }

    /// How many elements have rows. Vulkan sets the first two limits, and none for queue families.
    pub fn longest(self) -> usize {
        match self {
            Self::MemoryHeaps | Self::QueueFamilies => 16,
            Self::MemoryTypes => 32,
        }
    }

    /// The name of one element's member.
    pub fn name_of(self, index: usize, member: &str) -> String {
        [self.name(), "[", itoa::Buffer::new().format(index), "].", member].concat()
    }

    fn structures(self) -> Vec<&'static Structure> {
        match self {
            Self::MemoryHeaps => vec![&STRUCTURES[MEMORY_HEAP]],
            Self::MemoryTypes => vec![&STRUCTURES[MEMORY_TYPE]],
            Self::QueueFamilies => {
                let chained = STRUCTURES.iter().filter(|it| it.chain == Chain::QueueFamily);
                std::iter::once(&STRUCTURES[QUEUE_FAMILY]).chain(chained).collect()
            }
        }
    }
}

/// A row for each member of each possible element. They are made once, and last as the others do.
fn rows_of_elements() -> &'static [Property] {
    let mut rows = Vec::new();
    for array in [Array::MemoryHeaps, Array::MemoryTypes, Array::QueueFamilies] {
        for member in array.structures().into_iter().flat_map(Structure::members) {
            for index in 0..array.longest() {
                let name = array.name_of(index, member.property.name);
                rows.push(member.property.renamed(name.leak()));
            }
        }
    }
    rows.leak()
}

pub(super) fn all() -> &'static [&'static [Property]] {
    static ALL: LazyLock<[&[Property]; 3]> =
        LazyLock::new(|| [&ROWS[..DEVICE_ROWS], OF_CALLS, rows_of_elements()]);
    &*ALL
}

/// The property that holds a member of one of a device's structs, such as `meshShader` of
/// `VkPhysicalDeviceMeshShaderFeaturesNV`. An extent's members are `maxFragmentSize.width` and so on.
pub fn property_of(structure: &str, member: &str) -> Option<&'static Property> {
    let structure = match structure {
        "VkPhysicalDeviceLimits" | "VkPhysicalDeviceSparseProperties" => {
            "VkPhysicalDeviceProperties"
        }
        other => other,
    };
    let is_member = |name: &str| {
        let unprefixed = match name.split_once('.') {
            Some((prefix, rest)) if prefix.starts_with("Vk") => rest,
            _ => name,
        };
        // Vulkan 1.2 repeats `supportedStages` as `subgroupSupportedStages`, whose name both have.
        let in_subgroup = name.strip_prefix("subgroup");
        unprefixed == member || in_subgroup.is_some_and(|rest| rest.eq_ignore_ascii_case(member))
    };
    let mut properties = Structure::named(structure)?.members().map(|member| member.property);
    properties.find(|property| is_member(property.name))
}
