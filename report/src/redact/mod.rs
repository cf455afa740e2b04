//! Makes an inventory safe to show: always free of control characters, and by default free of
//! what identifies a machine or a person.

mod identifiers;
mod names;

use std::borrow::Cow;

use identifiers::Identifiers;
pub(crate) use identifiers::is_identifier;
use names::Names;
use rendercaps_device::text::printable;
use rendercaps_device::{Device, Inventory, Properties, Value};

/// Redacts one report. Its placeholders mean nothing in another.
pub struct Redactor {
    enabled: bool,
    identifiers: Identifiers,
    names: Names,
}

/// Applies `change` in place, allocating only if it changes something.
fn rewrite(text: &mut String, change: impl FnOnce(&str) -> Cow<str>) {
    if let Cow::Owned(changed) = change(text) {
        *text = changed;
    }
}

pub(crate) fn each_text(value: &mut Value, change: &mut impl FnMut(&mut String)) {
    match value {
        // Borrowed text is a name from our own tables.
        Value::Text(Cow::Owned(text)) => change(text),
        Value::List(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        _ => {}
    }
}

impl Redactor {
    /// One that is not enabled still removes control characters.
    pub fn new(enabled: bool) -> Self {
        Self {
            enabled,
            identifiers: Identifiers::default(),
            names: if enabled { Names::of_this_machine() } else { Names::default() },
        }
    }

    /// A path, a variable, a driver's message or a log line.
    pub fn message(&mut self, text: &mut String) {
        self.file_name(text);
        if self.enabled {
            self.identifiers.replace_in_message(text);
            self.names.replace_words(text);
        }
    }

    /// The name of a file that the user gave. In a fleet it holds a host's name on purpose.
    pub fn file_name(&mut self, text: &mut String) {
        if self.enabled {
            self.names.replace_homes(text);
        }
        rewrite(text, printable);
    }

    /// Text about a device, in which a user's name would be a coincidence.
    pub fn about_device(&mut self, text: &mut String) {
        rewrite(text, printable);
        if self.enabled {
            self.identifiers.replace_uuids(text);
        }
    }

    /// Everything but the properties, which conditions may still need as they are.
    pub(crate) fn context(&mut self, inventory: &mut Inventory) {
        if self.enabled {
            // So that numbers follow the devices, and abbreviations find the UUID that they shorten.
            for (name, value) in
                inventory.devices.iter().flat_map(|device| device.properties.iter())
            {
                self.identifiers.placeholder_for(name, value);
            }
            // A name that one path gives away is hidden wherever else it stands.
            each_message(inventory, &mut |text| self.names.learn_from(text));
        }
        each_message(inventory, &mut |text| self.message(text));
        let system = &mut inventory.system;
        system.variables = std::mem::take(&mut system.variables)
            .into_iter()
            .map(|(name, value)| (printable(&name).into_owned(), value))
            .collect();
        let about_system = [
            &mut system.os,
            &mut system.os_version,
            &mut system.architecture,
            &mut system.nvidia_kernel_module,
            &mut inventory.origin_version,
        ];
        let controllers = system
            .controllers
            .iter_mut()
            .flat_map(|it| [Some(&mut it.pci_id), it.name.as_mut(), it.kernel_driver.as_mut()]);
        let others = controllers
            .chain(about_system.map(Option::as_mut))
            .chain(system.nodes.iter_mut().map(|node| Some(&mut node.path)));
        others.flatten().for_each(|text| rewrite(text, printable));
        inventory.engine.rename(printable);
    }

    /// The properties of the loader, the platforms and the devices.
    pub(crate) fn all_properties(&mut self, inventory: &mut Inventory) {
        self.properties(&mut inventory.loader);
        for platform in &mut inventory.platforms {
            self.properties(&mut platform.properties);
            self.texts(&mut platform.failed);
        }
        inventory.devices.iter_mut().for_each(|device| self.device(device));
    }

    /// A device's summary and properties.
    pub fn device(&mut self, device: &mut Device) {
        self.properties(&mut device.properties);
        self.texts(&mut device.failed);
        let summary = [
            Some(&mut device.id),
            Some(&mut device.name),
            device.vendor.as_mut(),
            device.driver_version.as_mut(),
        ];
        summary.into_iter().flatten().for_each(|text| self.about_device(text));
    }

    fn properties(&mut self, properties: &mut Properties) {
        for (name, value) in properties.iter_mut().filter(|_| self.enabled) {
            if let Some(placeholder) = self.identifiers.placeholder_for(name, value) {
                *value = placeholder.into();
            }
        }
        self.texts(properties);
    }

    fn texts(&mut self, properties: &mut Properties) {
        properties.rename(printable);
        properties
            .iter_mut()
            .for_each(|(_, value)| each_text(value, &mut |text| self.about_device(text)));
    }
}

/// Visits the text that can hold paths and people's or hosts' names.
fn each_message(inventory: &mut Inventory, visit: &mut impl FnMut(&mut String)) {
    let system = &mut inventory.system;
    system
        .variables
        .values_mut()
        .chain(&mut system.unregistered_libraries)
        .chain(&mut system.kernel)
        .chain(&mut inventory.notes)
        .for_each(&mut *visit);
    // A user's own group has the user's name. The groups of the system are what a fix needs.
    let personal = |group: &&mut String| !["root", "video", "render"].contains(&group.as_str());
    system.nodes.iter_mut().map(|node| &mut node.group).filter(personal).for_each(&mut *visit);
    for driver in &mut inventory.drivers {
        let optional = [
            &mut driver.library,
            &mut driver.path,
            &mut driver.version,
            &mut driver.variable,
            &mut driver.duplicate_of,
        ];
        let lists = driver.conflicts_with.iter_mut().chain(&mut driver.output);
        [&mut driver.name, &mut driver.message]
            .into_iter()
            .chain(optional.into_iter().flatten())
            .chain(lists)
            .for_each(&mut *visit);
    }
    let owners = inventory
        .platforms
        .iter_mut()
        .map(|platform| &mut platform.driver)
        .chain(inventory.devices.iter_mut().map(|device| &mut device.driver));
    owners.flatten().for_each(&mut *visit);
    inventory.engine.iter_mut().for_each(|(_, fact)| each_text(fact, visit));
}

/// Replaces parts of `text`. At each word's start, `find` may give the length of a part that
/// begins there and what to put in its place.
fn replace_at_words(
    text: &mut String,
    mut find: impl FnMut(&str, &str) -> Option<(usize, String)>,
) {
    let (mut result, mut copied, mut in_word) = (String::new(), 0, false);
    for (position, character) in text.char_indices() {
        if !in_word
            && position >= copied
            && let Some((length, replacement)) = find(&text[..position], &text[position..])
        {
            result.push_str(&text[copied..position]);
            result.push_str(&replacement);
            copied = position + length;
        }
        in_word = character.is_alphanumeric();
    }
    if copied > 0 {
        *text = result + &text[copied..];
    }
}

/// Whether `text` starts with `word`, and no letter or digit follows it.
fn starts_with_word(text: &str, word: &str) -> bool {
    text.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}
