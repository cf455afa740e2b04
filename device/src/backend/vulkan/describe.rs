//! The questions that one device is asked, and how their answers become its properties.

use std::collections::HashSet;
use std::ffi::{CStr, c_char};
use std::mem::offset_of;

use ash::vk;
use rendercaps_model::backend::find_property;
use rendercaps_model::backend::vulkan::properties::{Array, EXTENSIONS};
use rendercaps_model::backend::vulkan::structure::{Chain, Structure};
use rendercaps_model::backend::vulkan::table::{
    COOPERATIVE_MATRIX, LAYERED_API, MULTISAMPLE, SHADING_RATE, STRUCTURES, TOOL,
    VK_TIME_DOMAIN_KHR,
};
use rendercaps_model::property::Type;
use rendercaps_model::text::from_c_buffer;
use rendercaps_model::{Device, Properties};
use serde::{Deserialize, Serialize};

use super::api::{Filled, PhysicalDevice, Pointee};
use crate::driver_error::DriverError;

/// Something that a device said about itself.
#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    /// A struct by its position in the table, perhaps as one element of an array.
    Struct {
        structure: usize,
        element: Option<(Array, usize)>,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
    Single(Single),
}

/// One property by its name, encoded as its row says, or why the call for it failed.
#[derive(Serialize, Deserialize)]
pub(super) struct Single(String, Result<serde_bytes::ByteBuf, String>);

impl Single {
    pub fn number(name: &str, number: u32) -> Self {
        Self(name.to_owned(), Ok(number.to_ne_bytes().to_vec().into()))
    }

    pub fn items(name: &str, items: Result<Vec<String>, DriverError>) -> Self {
        let joined = items.map(|items| items.join("\0").into_bytes().into());
        Self(name.to_owned(), joined.map_err(|error| error.message))
    }

    pub fn record(self, properties: &mut Properties, failed: &mut Properties) {
        let Some(row) = find_property(&self.0) else { return };
        match self.1.and_then(|bytes| row.ty.decode(&bytes)) {
            Ok(value) => properties.set(row.name, value),
            Err(why) => failed.set(row.name, why),
        }
    }
}

impl Answer {
    fn of(Filled { structure, bytes }: Filled, element: Option<(Array, usize)>) -> Self {
        Self::Struct { structure, element, bytes }
    }

    pub fn record(self, device: &mut Device) {
        let (structure, element, bytes) = match self {
            Self::Single(single) => {
                return single.record(&mut device.properties, &mut device.failed);
            }
            Self::Struct { structure, element, bytes } => (structure, element, bytes),
        };
        let Some(structure) = STRUCTURES.get(structure) else { return };
        for (member, value) in structure.decode(&bytes) {
            let Some((array, index)) = element else {
                // Core structs repeat members. Those of a whole version come first, and hold.
                if device.properties.get(member.name).is_none() {
                    device.properties.set(member.name, value);
                }
                continue;
            };
            match find_property(&array.name_of(index, member.name)) {
                Some(row) => device.properties.set(row.name, value),
                None => {
                    let why = format!("only the first {} are reported", array.longest());
                    device.failed.set(array.name(), why);
                }
            }
        }
    }
}

/// Whoever takes a device's answers.
pub(super) trait Recipient {
    /// Says which call comes next.
    fn announce(&mut self, _call: &str) {}

    fn take(&mut self, answer: Answer);
}

impl Recipient for Device {
    fn take(&mut self, answer: Answer) {
        answer.record(self);
    }
}

pub(super) fn text(buffer: &[c_char]) -> String {
    from_c_buffer(bytemuck::cast_slice(buffer))
}

pub(super) fn with_revision(extension: &vk::ExtensionProperties) -> String {
    format!("{}:{}", text(&extension.extension_name), extension.spec_version)
}

/// A device of which it is known what it may be asked.
pub(super) struct Questions {
    device: PhysicalDevice,
    /// Its extensions, and its versions in the form `VK_VERSION_1_2`.
    supported: HashSet<String>,
}

impl Questions {
    /// Asks for the device's properties, which tell which one it is.
    pub fn identify(
        device: PhysicalDevice,
        recipient: &mut impl Recipient,
    ) -> Result<Self, DriverError> {
        recipient.announce("vkGetPhysicalDeviceProperties");
        let properties = device.properties()?;
        let version = &properties.bytes[offset_of!(vk::PhysicalDeviceProperties, api_version)..];
        let version: u32 = bytemuck::pod_read_unaligned(&version[..size_of::<u32>()]);
        recipient.take(Answer::of(properties, None));

        recipient.announce("vkEnumerateDeviceExtensionProperties");
        let extensions = device.extensions();
        let mut supported = HashSet::new();
        for extension in extensions.iter().flatten() {
            supported.insert(text(&extension.extension_name));
        }
        for minor in 0..=vk::api_version_minor(version) {
            supported.insert(format!("VK_VERSION_1_{minor}"));
        }
        let questions = Self { device, supported };
        let listed = extensions.map(|all| all.iter().map(with_revision).collect());
        recipient.take(Answer::Single(Single::items(EXTENSIONS, listed)));

        recipient.announce("vkGetPhysicalDeviceProperties2");
        questions.chain(Chain::Properties, recipient)?;
        Ok(questions)
    }

    pub fn ask_the_rest(&self, recipient: &mut impl Recipient) -> Result<(), DriverError> {
        recipient.announce("vkGetPhysicalDeviceFeatures");
        recipient.take(Answer::of(self.device.features()?, None));
        recipient.announce("vkGetPhysicalDeviceFeatures2");
        self.chain(Chain::Features, recipient)?;

        recipient.announce("vkGetPhysicalDeviceMemoryProperties");
        let arrays = [Array::MemoryHeaps, Array::MemoryTypes];
        for (array, elements) in arrays.into_iter().zip(self.device.memory()?) {
            for (index, element) in elements.into_iter().enumerate() {
                recipient.take(Answer::of(element, Some((array, index))));
            }
        }
        self.queue_families(recipient)?;
        self.lists(recipient);
        Ok(())
    }

    fn has(&self, need: &str) -> bool {
        self.supported.contains(need)
    }

    /// The positions of the structs that the device knows. A driver may fail on any other.
    fn known(&self, chain: Chain) -> Vec<usize> {
        let is_known = |structure: &Structure| {
            structure.chain == chain && structure.is_known_to(|need| self.has(need))
        };
        (0..STRUCTURES.len()).filter(|&position| is_known(&STRUCTURES[position])).collect()
    }

    fn chain(&self, chain: Chain, recipient: &mut impl Recipient) -> Result<(), DriverError> {
        let has_1_1 = self.has("VK_VERSION_1_1");
        let (structs, pointees) = self.device.chained(chain, has_1_1, &self.known(chain))?;
        for filled in structs {
            recipient.take(Answer::of(filled, None));
        }
        for Pointee { name, ty, elements } in pointees {
            recipient.take(Answer::Single(match ty {
                Type::Items => Single::items(name, Ok(in_lines(LAYERED_API, &elements))),
                _ => Single(name.to_owned(), Ok(elements.concat().into())),
            }));
        }
        Ok(())
    }

    fn queue_families(&self, recipient: &mut impl Recipient) -> Result<(), DriverError> {
        recipient.announce("vkGetPhysicalDeviceQueueFamilyProperties");
        let families = self.device.queue_families()?;
        let wanted = self.known(Chain::QueueFamily);
        let mut chains = Vec::new();
        if !wanted.is_empty() && !families.is_empty() {
            recipient.announce("vkGetPhysicalDeviceQueueFamilyProperties2");
            let has_1_1 = self.has("VK_VERSION_1_1");
            chains = self.device.queue_family_chains(has_1_1, &wanted, families.len())?;
        }
        let mut chains = chains.into_iter();
        for (index, family) in families.into_iter().enumerate() {
            for filled in std::iter::once(family).chain(chains.next().unwrap_or_default()) {
                recipient.take(Answer::of(filled, Some((Array::QueueFamilies, index))));
            }
        }
        Ok(())
    }

    /// What extensions tell through calls of their own.
    fn lists(&self, recipient: &mut impl Recipient) {
        for list in LISTS {
            let Some((_, call)) = list.calls.iter().find(|(need, _)| self.has(need)) else {
                continue;
            };
            recipient.announce(&call.to_string_lossy());
            let element = list.element.map(|position| &STRUCTURES[position]);
            // SAFETY: `LISTS` pairs each call with its element, and the device has its extension.
            let items = unsafe { self.device.list(call, element) };
            let lines = items.map(|items| match list.element {
                Some(structure) => in_lines(structure, &items),
                None => time_domains(&items),
            });
            recipient.take(Answer::Single(Single::items(list.name, lines)));
        }
        if self.has("VK_EXT_sample_locations") {
            recipient.announce("vkGetPhysicalDeviceMultisamplePropertiesEXT");
            let lines = self.sample_grids();
            recipient.take(Answer::Single(Single::items("multisampleProperties", lines)));
        }
    }

    fn sample_grids(&self) -> Result<Vec<String>, DriverError> {
        let mut lines = Vec::new();
        for samples in [1, 2, 4, 8, 16, 32, 64] {
            // SAFETY: this is called only for a device with the extension.
            let grid = unsafe { self.device.multisample(samples) }?;
            lines.push(format!("samples={samples} {}", STRUCTURES[MULTISAMPLE].in_one_line(&grid)));
        }
        Ok(lines)
    }
}

fn in_lines(structure: usize, elements: &[Vec<u8>]) -> Vec<String> {
    elements.iter().map(|bytes| STRUCTURES[structure].in_one_line(bytes)).collect()
}

fn time_domains(elements: &[Vec<u8>]) -> Vec<String> {
    let names = elements.iter().flat_map(|bytes| Type::Enum(VK_TIME_DOMAIN_KHR).decode(bytes));
    names.map(|name| name.to_string()).collect()
}

/// A property that a call fills with a list.
struct List {
    name: &'static str,
    /// What the device must support, and the call that this gives.
    calls: &'static [(&'static str, &'static CStr)],
    /// The position of the struct that it lists. Time domains are plain values.
    element: Option<usize>,
}

const LISTS: &[List] = &[
    List {
        name: "cooperativeMatrixProperties",
        calls: &[(
            "VK_KHR_cooperative_matrix",
            c"vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR",
        )],
        element: Some(COOPERATIVE_MATRIX),
    },
    List {
        name: "fragmentShadingRates",
        calls: &[("VK_KHR_fragment_shading_rate", c"vkGetPhysicalDeviceFragmentShadingRatesKHR")],
        element: Some(SHADING_RATE),
    },
    List {
        name: "timeDomains",
        // The older name first, since an older loader passes the newer on only for some drivers.
        calls: &[
            ("VK_EXT_calibrated_timestamps", c"vkGetPhysicalDeviceCalibrateableTimeDomainsEXT"),
            ("VK_KHR_calibrated_timestamps", c"vkGetPhysicalDeviceCalibrateableTimeDomainsKHR"),
        ],
        element: None,
    },
    List {
        name: "toolProperties",
        calls: &[
            ("VK_EXT_tooling_info", c"vkGetPhysicalDeviceToolPropertiesEXT"),
            ("VK_VERSION_1_3", c"vkGetPhysicalDeviceToolProperties"),
        ],
        element: Some(TOOL),
    },
];
