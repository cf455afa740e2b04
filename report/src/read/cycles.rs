//! Blender's `system-info.txt` or its Cycles section, and our own text report, which extends it.
//!
//! Pasting loses indentation, so structure comes from the labels alone.

use rendercaps_device::{Backend, Driver, DriverStatus, Inventory, Origin, Version, property};

use super::builder::{Builder, Owner, count_in, name_for};
use super::limits::{LARGEST_FILE, check_counts};
use super::own_sections::{self, OwnSection};
use super::{ReadError, check_version};
use crate::layout::*;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    /// Blender's own parts, our Markdown summary, and whatever else surrounds the report.
    Outside,
    Backend(Backend),
    /// One that rendercaps lacks, before its first line.
    OtherBackend,
    Own(OwnSection),
}

struct Reader<'a> {
    builder: Builder,
    section: Section,
    ours: bool,
    /// Whether a line that follows the last backend has been seen.
    ended: bool,
    /// Whether the text lacks our last line, so that someone's remarks may follow any section.
    open_ended: bool,
    /// Whether such a text has had a line that does not belong in the current section.
    interrupted: bool,
    /// The indentation of the current section's heading.
    heading_indentation: &'a str,
    /// The indentation of the engine's first fact.
    fact_indentation: Option<&'a str>,
    /// Whether the current section has said all that it must.
    answered: bool,
    /// The line that names the next CUDA device, if an attribute follows it.
    name: Option<&'a str>,
    /// The ids that the report gives, by position in the inventory.
    ids: Vec<(usize, &'a str)>,
    /// The bytes that unfolding devices has added.
    unfolded: usize,
}

/// If `line` heads a backend's section: the backend's title and the rest of the line.
pub(super) fn heading(line: &str) -> Option<(&str, &str)> {
    line.split_once(CAPABILITIES).filter(|&(title, rest)| {
        (3..=12).contains(&title.len())
            && title.chars().all(char::is_alphanumeric)
            && (title == "CPU" || rest.is_empty())
    })
}

/// The CPU's heading comes once, at the top, so a second one begins another report.
pub(super) fn is_cpu_heading(line: &str) -> bool {
    heading(line.trim()).is_some_and(|(title, _)| title == "CPU")
}

pub(super) fn version_after_marker(line: &str) -> Option<&str> {
    line.trim().trim_start_matches(['#', ' ']).strip_prefix(MARKER)
}

pub(super) fn read(text: &str) -> Result<Inventory, ReadError> {
    // Our marker is the first line, or the second after the CPU's. A warning may stand between.
    let marker =
        text.lines().filter(|line| !line.trim().is_empty()).take(8).find_map(version_after_marker);
    marker.map_or(Ok(()), check_version)?;
    let ours = marker.is_some();
    let builder = Builder::new(if ours { Origin::Rendercaps } else { Origin::Cycles }, &[]);
    let mut reader = Reader {
        builder,
        section: Section::Outside,
        ours,
        ended: false,
        open_ended: !text.contains(END),
        interrupted: false,
        heading_indentation: "",
        fact_indentation: None,
        answered: false,
        name: None,
        ids: Vec::new(),
        unfolded: 0,
    };
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let second_report =
            is_cpu_heading(line) && reader.builder.inventory.backends.contains(&Backend::Cpu);
        if reader.ended || second_report {
            break;
        }
        reader.line(line)?;
    }
    Ok(reader.finish())
}

impl<'a> Reader<'a> {
    fn line(&mut self, original: &'a str) -> Result<(), ReadError> {
        let line = original.trim();
        let (label, value) = line.split_once(": ").unwrap_or((line.trim_end_matches(':'), ""));
        let value = value.trim();
        if let Some((title, rest)) = heading(line) {
            self.heading_indentation = indentation(original);
            return self.enter(title, rest);
        }
        if self.ours && line.starts_with(MARKER) {
            (self.section, self.interrupted) = (Section::Backend(Backend::Cpu), false);
            return Ok(());
        } else if self.ours
            && self.section != Section::Outside
            && let Some(section) = OwnSection::headed_by(line)
        {
            self.end_section();
            self.section = Section::Own(section);
            return Ok(());
        } else if line == END
            || !self.ours && self.section != Section::Outside && line.starts_with("Enabled add-ons")
        {
            self.ended = true;
        } else if self.section == Section::Outside && label == "Number of platforms" && !self.ours {
            self.enter("OpenCL", "")?;
        }
        match self.section {
            _ if self.ended => {}
            Section::Outside if self.ours => {}
            Section::Outside => about_blender(&mut self.builder.inventory, label, value),
            Section::OtherBackend => self.first_line_of_other_backend(original, label),
            Section::Own(section) => self.own_line(section, original, label, value)?,
            Section::Backend(Backend::Cpu) if label.starts_with("CPU_") && self.ours => {
                self.builder.set_or_hold(label, value)
            }
            Section::Backend(Backend::Cpu) if self.ours => {
                self.own_line(OwnSection::Header, original, label, value)?
            }
            Section::Backend(Backend::Cpu) => {}
            Section::Backend(backend) => self.backend_line(backend, original, label, value)?,
        }
        Ok(())
    }

    fn first_line_of_other_backend(&mut self, original: &str, label: &str) {
        let is_its_own = indentation(original).len() > self.heading_indentation.len()
            || is_error(label)
            || says_none_found(label);
        if is_its_own && let Some(note) = self.builder.inventory.notes.last_mut() {
            note.extend([" It begins: ", original.trim()]);
        }
        (self.section, self.answered) = (Section::Own(OwnSection::Skipped), true);
    }

    fn own_line(
        &mut self,
        section: OwnSection,
        original: &'a str,
        label: &str,
        value: &str,
    ) -> Result<(), ReadError> {
        let belongs = if section == OwnSection::Engine {
            // An engine's facts have any label, so only their layout tells them from other text.
            let expected = *self.fact_indentation.get_or_insert(indentation(original));
            original.contains(':') && indentation(original).starts_with(expected)
        } else {
            section.has_label(label)
        };
        if !belongs {
            self.interrupted = self.open_ended;
        } else if !self.interrupted {
            own_sections::take(&mut self.builder, section, label, value)?;
        }
        Ok(())
    }

    fn end_section(&mut self) {
        self.builder.confirm_held();
        (self.builder.owner, self.interrupted) = (Owner::Nobody, false);
    }

    fn enter(&mut self, title: &str, rest: &str) -> Result<(), ReadError> {
        self.end_section();
        (self.answered, self.name) = (false, None);
        let Some(backend) = Backend::from_name(title) else {
            self.section = Section::OtherBackend;
            self.builder
                .inventory
                .notes
                .push(format!("The report has a {title} section, which rendercaps does not read."));
            return check_counts(&self.builder.inventory);
        };
        self.section = Section::Backend(backend);
        if !self.builder.inventory.backends.contains(&backend) {
            self.builder.inventory.backends.push(backend);
        }
        if backend == Backend::Cpu {
            self.answered = true;
            self.builder.start_device(backend)?;
            self.builder.set("CPU_INSTRUCTION_SETS", rest);
        }
        Ok(())
    }

    fn backend_line(
        &mut self,
        backend: Backend,
        original: &'a str,
        label: &'a str,
        value: &'a str,
    ) -> Result<(), ReadError> {
        if is_error(label) && !self.ours {
            self.builder.add_driver(failed_driver(backend, value))?;
        }
        match label {
            _ if is_error(label) || says_none_found(label) => {
                self.answered = true;
                self.builder.declared_platforms.get_or_insert(0);
            }
            "Reason" => {}
            "Id" if self.ours && self.builder.owner == Owner::Device => {
                self.builder.confirm_held();
                self.ids.push((self.builder.inventory.devices.len() - 1, value));
                (self.builder.owner, self.name) = (Owner::Nobody, None);
            }
            _ if backend == Backend::OpenCl => self.opencl_line(original, label, value)?,
            _ => self.attribute_line(backend, original, label, value)?,
        }
        if label == SAME_AS && self.ours && self.builder.owner == Owner::Device {
            self.unfold(value)?;
        }
        Ok(())
    }

    fn opencl_line(&mut self, original: &str, label: &str, value: &str) -> Result<(), ReadError> {
        let builder = &mut self.builder;
        match label {
            "Number of platforms" => builder.declared_platforms = count_in(value),
            "Number of devices" => {
                builder
                    .declared_devices
                    .resize(builder.inventory.platforms.len().saturating_sub(1), 0);
                builder.declare_devices(value)?;
            }
            "Device" if value.starts_with('#') => drop(builder.start_device(Backend::OpenCl)?),
            _ if label.starts_with("Platform #") => builder.start_platform()?,
            "Driver" if self.ours => builder
                .inventory
                .platforms
                .last_mut()
                .into_iter()
                .for_each(|platform| platform.driver = Some(value.to_owned())),
            _ if builder.continue_wrapped(original) => {}
            _ => match name_for(CYCLES_PLATFORM, label).or(name_for(CYCLES_DEVICE, label)) {
                // Without its colon, a label is the start of a line that was cut.
                Some(_) if !original.contains(':') => {}
                Some(name) => builder.set(name, value),
                None => self.further_line(label, value),
            },
        }
        Ok(())
    }

    /// Keeps a line that belongs to the report, and not one that a driver or a shell mixed in.
    fn further_line(&mut self, label: &str, value: &str) {
        let is_name = label.starts_with(|c: char| c.is_ascii_uppercase())
            && label.contains('_')
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let from_another_program =
            self.ours && self.builder.inventory.origin != Origin::Rendercaps && label != SAME_AS;
        if is_name
            || !value.is_empty()
                && (from_another_program
                    || label.starts_with("Device ")
                    || label.starts_with("Platform "))
        {
            // A folded device's line replaces that of its model.
            if self.ours && self.builder.has(label) {
                self.builder.set(label, value);
            } else {
                self.builder.set_or_hold(label, value);
            }
        }
    }

    fn attribute_line(
        &mut self,
        backend: Backend,
        original: &'a str,
        label: &'a str,
        value: &'a str,
    ) -> Result<(), ReadError> {
        let attribute = label
            .split_once(char::is_whitespace)
            .filter(|(name, _)| name.starts_with(CUDA_ATTRIBUTE));
        let in_device = self.builder.owner == Owner::Device;
        if attribute.is_none() && !(self.ours && (label == "Index" || label == SAME_AS)) {
            if in_device && self.ours {
                self.further_line(label, value);
            } else if original.starts_with(char::is_whitespace)
                || self.name.is_none_or(|name| !name.starts_with(char::is_whitespace))
            {
                // A device's name is indented, and a warning that was mixed in is not.
                self.name = Some(original);
            }
            return Ok(());
        }
        // Cycles marks no device's end: an attribute that comes again belongs to the next.
        let again = attribute.is_some_and(|(name, _)| {
            !self.ours
                && property::find(name).is_none_or(|row| row.name == name)
                && self.builder.has(name)
        });
        if !in_device || again {
            self.builder.start_device(backend)?;
            if let Some(name) = self.name.filter(|_| backend == Backend::Cuda) {
                self.builder.set("CU_DEVICE_NAME", name);
            }
        }
        self.name = None;
        if let Some((name, number)) = attribute {
            self.answered = name.ends_with("_MULTI_GPU_BOARD_GROUP_ID");
            self.builder.set(name, number);
        } else if let (Some(index), Some(device)) =
            (count_in(value), self.builder.inventory.devices.last_mut())
        {
            device.index = index;
        }
        Ok(())
    }

    /// Gives the current device the properties of the earlier one with this index.
    fn unfold(&mut self, index: &str) -> Result<(), ReadError> {
        let [earlier @ .., device] = &mut self.builder.inventory.devices[..] else { return Ok(()) };
        let index = count_in(index.trim_start_matches('#'));
        if let Some(model) = earlier.iter().rfind(|model| {
            (model.backend, model.platform, Some(model.index))
                == (device.backend, device.platform, index)
        }) {
            self.unfolded += model
                .properties
                .iter()
                .chain(model.failed.iter())
                .map(|(name, value)| name.len() + value.to_string().len())
                .sum::<usize>();
            (device.properties, device.failed) = (model.properties.clone(), model.failed.clone());
        }
        if self.unfolded as u64 > LARGEST_FILE { Err(ReadError::TooLarge) } else { Ok(()) }
    }

    fn finish(mut self) -> Inventory {
        let in_opencl = self.section == Section::Backend(Backend::OpenCl);
        // Before 2.80, a device's last line was its extensions.
        let has_clock = self
            .builder
            .inventory
            .devices
            .iter()
            .any(|device| device.properties.get("CL_DEVICE_MAX_CLOCK_FREQUENCY").is_some());
        let last = if has_clock { "CL_DEVICE_MAX_WORK_GROUP_SIZE" } else { "CL_DEVICE_EXTENSIONS" };
        let whole = self.ended
            || !self.ours && if in_opencl { self.builder.is_whole(last) } else { self.answered };

        let inventory = &mut self.builder.inventory;
        // Cycles leaves out a backend whose library is missing, and has had no OpenCL since 3.0.
        let had_opencl = inventory
            .origin_version
            .as_deref()
            .and_then(Version::find)
            .is_some_and(|version| version < Version::new(3, 0));
        if whole && !self.ours && inventory.backends.contains(&Backend::Cpu) {
            inventory
                .backends
                .extend([Backend::Cuda].into_iter().chain(had_opencl.then_some(Backend::OpenCl)));
        }
        inventory.backends.sort();
        inventory.backends.dedup();
        own_sections::link_drivers(inventory);
        let mut inventory = self.builder.finish(whole);
        for (position, id) in self.ids {
            id.clone_into(&mut inventory.devices[position].id);
        }
        inventory
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// Whether the label is one like `Error initializing CUDA` or `Error getting devices`.
fn is_error(label: &str) -> bool {
    let Some((verb, object)) = label.strip_prefix("Error ").and_then(|rest| rest.split_once(' '))
    else {
        return false;
    };
    let names_a_step =
        !object.contains(' ') || object.starts_with("device") || object.starts_with("platform");
    ["initializing", "getting", "fetching"].contains(&verb) && names_a_step
}

fn says_none_found(label: &str) -> bool {
    label.starts_with("No ") && label.ends_with(" found")
}

fn about_blender(inventory: &mut Inventory, label: &str, value: &str) {
    if let Some(title) = label.strip_prefix("= Blender ") {
        inventory.origin_version = title.split(" System Information").next().map(str::to_owned);
    } else if label == "platform" && inventory.system.os_version.is_none() {
        let platform = value.trim_start_matches("b'").trim_matches('\'');
        let systems =
            [("Windows", "windows"), ("Linux", "linux"), ("Darwin", "macos"), ("macOS", "macos")];
        inventory.system.os = systems
            .iter()
            .find(|(start, _)| platform.starts_with(start))
            .map(|(_, os)| (*os).to_owned());
        inventory.system.os_version = Some(platform.to_owned());
    }
}

fn failed_driver(backend: Backend, message: &str) -> Driver {
    let mut driver = Driver::new(backend, title(backend));
    driver.status = DriverStatus::Failed;
    message.clone_into(&mut driver.message);
    driver
}
