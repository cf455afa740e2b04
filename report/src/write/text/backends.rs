//! The sections that Cycles has too: one for each backend, with its platforms and devices.

use rendercaps_device::{Backend, Device, Driver, DriverRole, DriverStatus, Properties, property};

use super::Writer;
use crate::FORMAT_VERSION;
use crate::layout::*;

impl Writer<'_> {
    pub(super) fn cpu_and_header(&mut self) {
        let inventory = self.inventory;
        let cpu = inventory.devices.iter().find(|device| device.backend == Backend::Cpu);
        self.text.push('\n');
        if let Some(cpu) = cpu {
            self.line(
                0,
                format_args!(
                    "CPU{CAPABILITIES} {}",
                    cpu.properties.text("CPU_INSTRUCTION_SETS").unwrap_or_default()
                ),
            );
        }
        self.line(0, format_args!("{MARKER}{FORMAT_VERSION}"));
        self.record(1, false, inventory, HEADER);
        if inventory.truncated || self.abridgement.most_devices.is_some() {
            self.line(1, "Truncated: true");
        }
        if let Some(cpu) = cpu {
            self.further_lines(1, &cpu.properties, &cpu.failed, |name, _| {
                name != "CPU_INSTRUCTION_SETS"
            });
        }
    }

    pub(super) fn platforms(&mut self) {
        let count = self.inventory.platforms.len();
        if count == 0 {
            self.nothing_found(Backend::OpenCl, "No OpenCL platforms found");
        } else {
            self.line(0, format_args!("Number of platforms: {count}"));
        }
        (0..count).for_each(|position| self.platform(position, 0));
    }

    pub(super) fn platform(&mut self, position: usize, depth: usize) {
        let platform = &self.inventory.platforms[position];
        self.line(depth, format_args!("Platform #{position}"));
        self.cycles_lines(
            depth + 1,
            CYCLES_PLATFORM,
            &platform.properties,
            &platform.failed,
            |_| true,
        );
        self.further_lines(depth + 1, &platform.properties, &platform.failed, |name, _| {
            !is_among(CYCLES_PLATFORM, name)
        });
        if let Some(driver) = &platform.driver {
            self.line(depth + 1, format_args!("Driver: {driver}"));
        }
        let devices: Vec<_> = self
            .inventory
            .devices
            .iter()
            .filter(|device| device.platform == Some(position))
            .collect();
        self.line(depth + 1, format_args!("Number of devices: {}", devices.len()));
        self.devices(&devices, depth + 2);
    }

    pub(super) fn flat_backend(&mut self, backend: Backend) {
        let devices: Vec<_> =
            self.inventory.devices.iter().filter(|device| device.backend == backend).collect();
        if devices.is_empty() {
            self.nothing_found(backend, &format!("No {} device found", title(backend)));
        }
        self.devices(&devices, 1);
    }

    fn nothing_found(&mut self, backend: Backend, sentence: &str) {
        let drivers = self
            .inventory
            .drivers
            .iter()
            .filter(|driver| driver.backend == backend && !driver.message.is_empty());
        let is_fatal = |driver: &&Driver| {
            !matches!(driver.status, DriverStatus::Ok | DriverStatus::Absent)
                && (backend != Backend::OpenCl || driver.role == DriverRole::Loader)
        };
        match drivers.clone().find(is_fatal) {
            Some(driver) => self
                .line(0, format_args!("Error initializing {}: {}", title(backend), driver.message)),
            None => {
                self.line(0, sentence);
                drivers.for_each(|driver| self.line(1, format_args!("Reason: {}", named(driver))));
            }
        }
    }

    fn devices(&mut self, devices: &[&Device], depth: usize) {
        let mut models: Vec<&Device> = Vec::new();
        for &device in devices.iter().take(self.abridgement.most_devices.unwrap_or(usize::MAX)) {
            let same_model = |model: &&&Device| {
                model.name == device.name
                    && model.failed == device.failed
                    && model.properties.names().eq(device.properties.names())
            };
            // The latest few, so that a forged report cannot make this quadratic.
            let model = models.iter().rev().take(16).find(same_model).copied();
            if self.abridgement.fold && model.is_none() {
                models.push(device);
            }
            self.device(device, model, depth);
        }
    }

    /// With a `model`, only the lines that differ from that device's.
    pub(super) fn device(&mut self, device: &Device, model: Option<&Device>, depth: usize) {
        let Device { properties, failed, .. } = device;
        let differs = |name: &str| {
            model.is_none_or(|model| model.properties.get(name) != properties.get(name))
        };
        let is_opencl = device.backend == Backend::OpenCl;
        if is_opencl {
            self.line(depth, format_args!("Device: #{}", device.index))
        } else {
            self.line(depth, &device.name)
        }
        if let Some(model) = model {
            self.line(depth + 1, format_args!("{SAME_AS}: #{}", model.index));
        }
        if is_opencl {
            self.cycles_lines(depth + 1, CYCLES_DEVICE, properties, failed, differs);
            self.further_lines(depth + 1, properties, failed, |name, _| {
                !is_among(CYCLES_DEVICE, name) && differs(name)
            });
        } else {
            self.attributes(depth + 1, properties, differs);
            self.line(depth + 1, format_args!("Index: {}", device.index));
            self.further_lines(depth + 1, properties, failed, |name, answered| {
                !(answered && name.starts_with(CUDA_ATTRIBUTE)) && differs(name)
            });
        }
        // Last, so that a reader knows where a CUDA device's lines end.
        self.line(depth + 1, format_args!("Id: {}", device.id));
    }

    fn cycles_lines(
        &mut self,
        depth: usize,
        labels: &[(&str, &str)],
        properties: &Properties,
        failed: &Properties,
        wanted: impl Fn(&str) -> bool,
    ) {
        for &(label, name) in labels.iter().filter(|(_, name)| wanted(name)) {
            let is_board = name == "CL_DEVICE_BOARD_NAME_AMD";
            match (properties.get(name), failed.get(name)) {
                // Cycles has a board line only where there is a board name.
                (Some(value), _) if is_board && properties.text(name).is_none() => {
                    self.property(depth, name, ": ", value)
                }
                (Some(value), _) => self.property(depth, label, ": ", value),
                (None, Some(error)) => {
                    self.failure(depth, if is_board { name } else { label }, error)
                }
                (None, None) if is_board => {}
                (None, None) => self.line(depth, format_args!("{label}: {UNKNOWN}")),
            }
        }
    }

    /// Cycles' CUDA attributes with their old aliases, then the others.
    fn attributes(&mut self, depth: usize, properties: &Properties, wanted: impl Fn(&str) -> bool) {
        let mut lines = Vec::new();
        for (name, value) in
            properties.iter().filter(|(name, _)| name.starts_with(CUDA_ATTRIBUTE) && wanted(name))
        {
            let row = property::find(name);
            let id = row.map_or(u32::MAX, |row| row.id);
            lines.push(((!is_cycles_attribute(id), id, false), name, value));
            if let Some(alias) = row.and_then(|row| row.alias).filter(|_| is_cycles_attribute(id)) {
                // The three aliases for layered textures stand together, after the third.
                lines.push((
                    (false, if (27..=29).contains(&id) { 29 } else { id }, true),
                    alias,
                    value,
                ));
            }
        }
        lines.sort_by_key(|(place, ..)| *place);
        lines.into_iter().for_each(|(_, name, value)| self.property(depth, name, "\t\t\t", value));
    }

    /// `wanted` is given each name, and whether its query was answered.
    fn further_lines(
        &mut self,
        depth: usize,
        properties: &Properties,
        failed: &Properties,
        wanted: impl Fn(&str, bool) -> bool,
    ) {
        properties
            .iter()
            .filter(|(name, _)| wanted(name, true))
            .for_each(|(name, value)| self.property(depth, name, ": ", value));
        failed
            .iter()
            .filter(|(name, _)| wanted(name, false))
            .for_each(|(name, error)| self.failure(depth, name, error));
    }
}

fn is_among(labels: &[(&str, &str)], name: &str) -> bool {
    labels.iter().any(|(_, shown)| *shown == name)
}

/// A driver's message, with its name unless the message starts with that.
fn named(driver: &Driver) -> String {
    if driver.message.starts_with(&driver.name) {
        driver.message.clone()
    } else {
        format!("{}: {}", driver.name, driver.message)
    }
}
