//! Blender's `system-info.txt`, or its Cycles section alone.

use rendercaps_model::backend::find_property;
use rendercaps_model::{Backend, Driver, DriverStatus, Inventory, Origin, Version};

use super::ReadError;
use super::builder::{Builder, Owner};
use super::cycles_lines::{self, Line};
use super::limits::check_counts;
use crate::layout::CUDA_ATTRIBUTE;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    /// Blender's own parts, and whatever else surrounds the report.
    Outside,
    Backend(Backend),
    /// One that is not read, before its first line. It holds its heading's indentation.
    Unread(usize),
    Skipped,
}

struct Reader<'a> {
    builder: Builder,
    section: Section,
    /// Whether a line that follows the last backend has been seen.
    ended: bool,
    /// Whether the current section has said all that it must.
    answered: bool,
    /// The line that names the next CUDA device, if an attribute follows it.
    name: Option<Line<'a>>,
}

pub(super) fn read(text: &str) -> Result<Inventory, ReadError> {
    let mut reader = Reader {
        builder: Builder::new(Origin::Cycles, &[]),
        section: Section::Outside,
        ended: false,
        answered: false,
        name: None,
    };
    for line in text.lines().filter(|line| !line.trim().is_empty()).map(Line::new) {
        let has_cpu = reader.builder.inventory.backends.contains(&Backend::Cpu);
        if reader.ended || has_cpu && line.is_cpu_heading() {
            break;
        }
        reader.take(line)?;
    }
    Ok(reader.finish())
}

impl<'a> Reader<'a> {
    fn take(&mut self, line: Line<'a>) -> Result<(), ReadError> {
        if let Some((title, rest)) = line.heading() {
            return self.enter(title, rest, line);
        }
        if self.section == Section::Outside && line.label == "Number of platforms" {
            self.enter("OpenCL", "", line)?;
        }
        match self.section {
            Section::Outside => about_blender(&mut self.builder.inventory, line),
            _ if line.label.starts_with("Enabled add-ons") => self.ended = true,
            Section::Unread(heading_indentation) => {
                self.quote_first_line(line, heading_indentation)
            }
            Section::Skipped | Section::Backend(Backend::Cpu) => {}
            Section::Backend(backend) if line.is_error() || line.says_none_found() => {
                if line.is_error() {
                    self.builder.add_driver(failed_driver(backend, line.value))?;
                }
                self.answered = true;
                self.builder.declared_platforms.get_or_insert(0);
            }
            Section::Backend(Backend::OpenCl) => self.take_opencl(line)?,
            Section::Backend(_) => self.take_cuda(line)?,
        }
        Ok(())
    }

    fn enter(&mut self, title: &str, rest: &str, line: Line) -> Result<(), ReadError> {
        self.builder.confirm_held();
        self.builder.owner = Owner::Nobody;
        self.name = None;
        let backend = Backend::from_name(title);
        self.answered = backend == Some(Backend::Cpu);
        if let Some(backend @ (Backend::Cpu | Backend::OpenCl | Backend::Cuda)) = backend {
            self.section = Section::Backend(backend);
            return cycles_lines::enter(&mut self.builder, backend, rest);
        }
        self.section = Section::Unread(line.indentation().len());
        let note = format!("The report has a {title} section, which rendercaps does not read.");
        self.builder.inventory.notes.push(note);
        check_counts(&self.builder.inventory)
    }

    fn quote_first_line(&mut self, line: Line, heading_indentation: usize) {
        let is_its_own = line.indentation().len() > heading_indentation
            || line.is_error()
            || line.says_none_found();
        if is_its_own && let Some(note) = self.builder.inventory.notes.last_mut() {
            note.extend([" It begins: ", line.original.trim()]);
        }
        self.section = Section::Skipped;
        self.answered = true;
    }

    fn take_opencl(&mut self, line: Line) -> Result<(), ReadError> {
        if cycles_lines::take_opencl(&mut self.builder, line)? {
            return Ok(());
        }
        // Some versions have further lines. One that a driver or a shell mixed in is not kept.
        let is_labelled = line.label.starts_with("Device ") || line.label.starts_with("Platform ");
        if line.has_a_name() && line.label.contains('_') || is_labelled && !line.value.is_empty() {
            self.builder.set_or_hold(line.label, line.value);
        }
        Ok(())
    }

    fn take_cuda(&mut self, line: Line<'a>) -> Result<(), ReadError> {
        let attribute = line.label.split_once(char::is_whitespace);
        let Some((name, number)) = attribute.filter(|(name, _)| name.starts_with(CUDA_ATTRIBUTE))
        else {
            if line.is_a_better_name_than(self.name) {
                self.name = Some(line);
            }
            return Ok(());
        };
        // Cycles marks no device's end: an attribute that comes again belongs to the next.
        let is_alias = find_property(name).is_some_and(|row| row.name != name);
        if self.builder.owner != Owner::Device || !is_alias && self.builder.has(name) {
            self.builder.start_device(Backend::Cuda)?;
            if let Some(name) = self.name {
                self.builder.set("CU_DEVICE_NAME", name.original);
            }
        }
        self.name = None;
        self.answered = name.ends_with("_MULTI_GPU_BOARD_GROUP_ID");
        self.builder.set(name, number);
        Ok(())
    }

    fn finish(mut self) -> Inventory {
        // Before 2.80, a device's last line was its extensions.
        let mut devices = self.builder.inventory.devices.iter();
        let has_clock =
            devices.any(|it| it.properties.get("CL_DEVICE_MAX_CLOCK_FREQUENCY").is_some());
        let last = if has_clock { "CL_DEVICE_MAX_WORK_GROUP_SIZE" } else { "CL_DEVICE_EXTENSIONS" };
        let whole = match self.section {
            _ if self.ended => true,
            Section::Backend(Backend::OpenCl) => self.builder.is_whole(last),
            _ => self.answered,
        };

        let inventory = &mut self.builder.inventory;
        // Cycles leaves out a backend whose library is missing, and has had no OpenCL since 3.0.
        if whole && inventory.backends.contains(&Backend::Cpu) {
            inventory.backends.push(Backend::Cuda);
            let version = inventory.origin_version.as_deref().and_then(Version::find);
            if version.is_some_and(|version| version < Version::new(3, 0)) {
                inventory.backends.push(Backend::OpenCl);
            }
        }
        inventory.backends.sort();
        inventory.backends.dedup();
        self.builder.link_drivers();
        self.builder.finish(whole)
    }
}

fn about_blender(inventory: &mut Inventory, Line { label, value, .. }: Line) {
    if let Some(title) = label.strip_prefix("= Blender ") {
        inventory.origin_version = title.split(" System Information").next().map(str::to_owned);
    } else if label == "platform" && inventory.system.os_version.is_none() {
        let platform = value.trim_start_matches("b'").trim_matches('\'');
        let systems =
            [("Windows", "windows"), ("Linux", "linux"), ("Darwin", "macos"), ("macOS", "macos")];
        let system = systems.iter().find(|(start, _)| platform.starts_with(start));
        inventory.system.os = system.map(|(_, os)| (*os).to_owned());
        inventory.system.os_version = Some(platform.to_owned());
    }
}

fn failed_driver(backend: Backend, message: &str) -> Driver {
    let mut driver = Driver::new(backend, backend.title());
    driver.end(DriverStatus::Failed, message);
    driver
}
