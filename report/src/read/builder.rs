//! Builds an inventory from labelled lines, through the same property tables as a probe.

use std::borrow::Cow;

use rendercaps_model::backend::find_property;
use rendercaps_model::property::Type;
use rendercaps_model::{
    Backend, Device, Driver, DriverRole, DriverStatus, Inventory, Origin, Platform, Properties,
    Value,
};

use super::ReadError;
use super::limits::{MOST_PROPERTIES, check_counts};
use crate::layout::{FAILED, UNKNOWN};

/// Where the next property goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Nobody,
    Platform(usize),
    /// The latest device.
    Device,
    Loader(Backend),
}

pub(super) struct Builder {
    pub inventory: Inventory,
    pub owner: Owner,
    pub declared_platforms: Option<usize>,
    /// One for each platform whose list of devices has begun.
    pub declared_devices: Vec<usize>,
    /// The heading of the lines that are indented deeper than it, with its indentation.
    heading: Option<(usize, String)>,
    /// Whether values stand in a column, as they do unless a paste has collapsed the blanks.
    in_columns: bool,
    /// Lines with unknown labels, and their owner, until a line of the report follows them.
    held: Vec<(Owner, String, String)>,
}

impl Builder {
    pub fn new(origin: Origin, backends: &[Backend]) -> Self {
        let mut inventory = Inventory::default();
        inventory.origin = origin;
        inventory.backends = backends.to_vec();
        Self {
            inventory,
            owner: Owner::Nobody,
            declared_platforms: None,
            declared_devices: Vec::new(),
            heading: None,
            in_columns: false,
            held: Vec::new(),
        }
    }

    pub fn start_platform(&mut self) -> Result<(), ReadError> {
        self.confirm_held();
        self.owner = Owner::Platform(self.inventory.platforms.len());
        self.inventory.platforms.push(Platform::default());
        check_counts(&self.inventory)
    }

    /// Starts the platform's list of devices.
    pub fn declare_devices(&mut self, count: &str) -> Result<(), ReadError> {
        self.confirm_held();
        self.drop_repeated_platform();
        self.inventory.truncated |= count_in(count).is_none();
        self.declared_devices.push(count_in(count).unwrap_or(0));
        if self.declared_devices.len() > self.inventory.platforms.len() {
            self.start_platform()?;
        }
        self.owner = Owner::Nobody;
        Ok(())
    }

    /// clinfo lists all platforms first, then names each again above its devices.
    fn drop_repeated_platform(&mut self) {
        /// More than a machine has. It bounds the work on a forged report.
        const MOST_LEFT_OUT: usize = 16;
        let platforms = &mut self.inventory.platforms;
        let next = self.declared_devices.len();
        let [earlier @ .., last] = &platforms[..] else { return };
        if last.properties.len() != 1 || next >= earlier.len() {
            return;
        }
        // People leave out the devices of the platforms that do not concern them.
        let mut candidates = earlier[next..].iter().take(MOST_LEFT_OUT);
        let left_out = candidates.position(|it| it.name() == last.name()).unwrap_or(0);
        self.declared_devices.resize(next + left_out, 0);
        self.inventory.truncated |= left_out > 0;
        platforms.pop();
    }

    /// Records that an OpenCL call failed, for the platform whose devices were being listed or
    /// else for the loader.
    pub fn add_opencl_failure(&mut self, call: &str, code: i64) -> Result<(), ReadError> {
        let position = self.declared_devices.len().saturating_sub(1);
        let mut driver = Driver::new(Backend::OpenCl, Backend::OpenCl.title());
        match self.inventory.platforms.get_mut(position) {
            Some(platform) => {
                driver.name = platform.name().map_or(driver.name, str::to_owned);
                platform.driver = Some(driver.name.clone());
            }
            None => driver.role = DriverRole::Loader,
        }
        driver.end(DriverStatus::Failed, format!("{call}({code})"));
        (driver.call, driver.code) = (Some(call.to_owned()), Some(code));
        self.add_driver(driver)
    }

    pub fn start_device(&mut self, backend: Backend) -> Result<&mut Device, ReadError> {
        self.confirm_held();
        if backend == Backend::OpenCl && self.declared_devices.is_empty() {
            // The start of the report is missing.
            self.declare_devices("")?;
        }
        check_counts(&self.inventory)?;
        let platform = (backend == Backend::OpenCl).then(|| self.declared_devices.len() - 1);
        let previous = self
            .inventory
            .devices
            .last()
            .filter(|device| device.backend == backend && device.platform == platform);
        let device = Device::new(
            backend,
            platform,
            previous.map_or(0, |previous| previous.index.saturating_add(1)),
        );
        (self.owner, self.heading) = (Owner::Device, None);
        Ok(self.inventory.devices.push_mut(device))
    }

    /// Records what became of a backend's driver, beside all that the report has said before.
    pub fn add_driver(&mut self, driver: Driver) -> Result<(), ReadError> {
        if self.inventory.drivers.last() != Some(&driver) {
            self.inventory.drivers.push(driver);
        }
        check_counts(&self.inventory)
    }

    /// The owner's answered and failed properties.
    fn lists(&mut self) -> Option<(&mut Properties, Option<&mut Properties>)> {
        match self.owner {
            Owner::Nobody => None,
            Owner::Platform(position) => self
                .inventory
                .platforms
                .get_mut(position)
                .map(|it| (&mut it.properties, Some(&mut it.failed))),
            Owner::Device => self
                .inventory
                .devices
                .last_mut()
                .map(|it| (&mut it.properties, Some(&mut it.failed))),
            Owner::Loader(backend) => Some((self.inventory.loader_mut(backend), None)),
        }
    }

    pub fn properties(&mut self) -> Option<&mut Properties> {
        self.lists().map(|(properties, _)| properties)
    }

    pub fn has(&mut self, name: &str) -> bool {
        self.lists().is_some_and(|(properties, failed)| {
            properties.get(name).is_some()
                || failed.is_some_and(|failed| failed.get(name).is_some())
        })
    }

    /// Sets a platform's property. One that the current platform has already begins the next.
    pub fn set_on_platform(&mut self, name: &str, text: &str) -> Result<(), ReadError> {
        if !matches!(self.owner, Owner::Platform(_)) || self.has(name) {
            self.start_platform()?;
        }
        self.set(name, text);
        Ok(())
    }

    /// Sets a property from its text. A name that no table has keeps its text as it is.
    pub fn set(&mut self, name: &str, text: &str) {
        // A line that comes again is being quoted, and says nothing about those above it.
        if !self.held.is_empty() && !self.has(name) {
            self.confirm_held();
        }
        self.store(name, text);
    }

    /// Adds a number to a property that is a list of them.
    pub fn append_number(&mut self, name: &str, text: &str) {
        match self.properties().and_then(|properties| properties.get_mut(name)) {
            Some(Value::List(numbers)) => {
                numbers.extend(text.trim().parse::<u64>().ok().map(Value::from))
            }
            _ => self.set(name, text),
        }
    }

    /// Sets a property if a table has its name, and otherwise holds it.
    pub fn set_or_hold(&mut self, name: &str, text: &str) {
        if find_property(name).is_some() { self.set(name, text) } else { self.hold(name, text) }
    }

    /// Sets a property once more of the report follows. Until then, it may be someone's remark
    /// below a report that was cut.
    pub fn hold(&mut self, name: &str, text: &str) {
        if self.owner != Owner::Nobody && self.held.len() <= MOST_PROPERTIES {
            self.held.push((self.owner, name.to_owned(), text.to_owned()));
        }
    }

    /// Sets the held properties, since a line of the report has followed them.
    pub fn confirm_held(&mut self) {
        for (owner, name, text) in std::mem::take(&mut self.held) {
            if owner == self.owner && !self.has(&name) {
                self.store(&name, &text);
            }
        }
    }

    fn store(&mut self, name: &str, text: &str) {
        let (text, row) = (text.trim(), find_property(name));
        let is_ours = self.inventory.origin == Origin::Rendercaps;
        let Some((properties, failed)) = self.lists() else { return };
        // One past the limit is enough for the report to be refused.
        if properties.len() > MOST_PROPERTIES || text == UNKNOWN {
            return;
        }
        let key = match row {
            Some(row) => Cow::from(row.name),
            None => Cow::from(name.to_owned()),
        };
        if let Some(error) = failure_in(text) {
            if let Some(failed) = failed {
                failed.set(key, error);
            }
            return;
        }
        let value = match row {
            // A value that does not fit its type is unknown, never zero.
            Some(row) => row.ty.parse(text),
            None if is_ours => Some(as_we_print(text).unwrap_or_else(|| as_printed(text))),
            None => Some(as_printed(text)),
        };
        if let Some(value) = value {
            properties.set(key, value);
        }
    }

    /// Keeps a line that has no specification name under its own label, after that of the line
    /// above it if it is indented under that. A line that is not laid out like the report's own is
    /// not kept.
    pub fn keep(&mut self, line: &str, label: &str, text: &str) {
        let indentation = line.len() - line.trim_start().len();
        let label = label.trim().replace(": ", " ");
        let name = match &self.heading {
            Some((outer, heading)) if indentation > *outer => format!("{heading} / {label}"),
            _ => label,
        };
        if indentation > 0
            && self.fits_columns(line)
            && !text.trim().is_empty()
            && find_property(&name).is_none()
        {
            self.hold(&name, text);
        }
    }

    /// Learns from `line` whether the report's values stand in a column.
    pub fn note_layout(&mut self, line: &str) {
        self.in_columns |= has_gap(line);
    }

    /// Whether `line` sets its value off as the report has done so far.
    pub fn fits_columns(&self, line: &str) -> bool {
        !self.in_columns || has_gap(line)
    }

    /// Notes that `line` has this label, so that lines indented under it can be named after it.
    pub fn passed(&mut self, line: &str, label: &str) {
        /// Every line under a heading repeats it, so it must stay short.
        const LONGEST_HEADING: usize = 80;
        self.note_layout(line);
        let indentation = line.len() - line.trim_start().len();
        if indentation > 0
            && label.len() <= LONGEST_HEADING
            && self.heading.as_ref().is_none_or(|(outer, _)| indentation <= *outer)
        {
            self.heading = Some((indentation, label.trim().replace(": ", " ")));
        }
    }

    /// Whether there are as many OpenCL platforms and devices as the report declared, and the
    /// last device got as far as the property `last`.
    pub fn is_whole(&mut self, last: &str) -> bool {
        self.drop_repeated_platform();
        let Inventory { platforms, devices, .. } = &self.inventory;
        let devices = || devices.iter().filter(|device| device.backend == Backend::OpenCl);
        self.declared_platforms.is_some_and(|declared| declared <= platforms.len())
            && self.declared_devices.len() >= platforms.len()
            && self
                .declared_devices
                .iter()
                .try_fold(0usize, |sum, &count| sum.checked_add(count))
                .is_some_and(|declared| declared <= devices().count())
            && devices().next_back().is_none_or(|device| {
                device.properties.get(last).or(device.failed.get(last)).is_some()
            })
    }

    /// The text names a driver for each platform, and a backend without platforms may have just one.
    pub fn link_drivers(&mut self) {
        let Inventory { devices, platforms, drivers, .. } = &mut self.inventory;
        for device in devices.iter_mut().filter(|device| device.driver.is_none()) {
            device.driver = match device.platform {
                Some(position) => platforms.get(position).and_then(|it| it.driver.clone()),
                None => drivers
                    .iter()
                    .find(|it| it.backend == device.backend && it.role == DriverRole::Driver)
                    .map(|driver| driver.name.clone()),
            };
        }
    }

    pub fn finish(mut self, whole: bool) -> Inventory {
        self.inventory.truncated |= !whole;
        self.inventory.summarize();
        self.inventory
    }
}

/// A value of unknown type: a whole number if it prints the same as one, and else text.
fn as_printed(text: &str) -> Value {
    match text.parse::<i64>() {
        Ok(number) if number.to_string() == text => number.into(),
        _ => text.to_owned().into(),
    }
}

/// A value that a later release printed, if it prints the same as one of our other types.
fn as_we_print(text: &str) -> Option<Value> {
    let value: Value = serde_json::from_str(text).ok()?;
    (value.to_string() == text).then_some(value)
}

fn has_gap(line: &str) -> bool {
    let line = line.trim();
    line.contains("  ") || line.contains('\t')
}

pub(super) fn count_in(text: &str) -> Option<usize> {
    Type::Number(8).parse(text)?.as_number()?.try_into().ok()
}

/// The number between `before` and `after` at the start of `line`, and the rest of the line.
pub(super) fn after_number<'a>(
    line: &'a str,
    before: &str,
    after: &str,
) -> Option<(usize, &'a str)> {
    let (number, rest) = line.strip_prefix(before)?.split_once(after)?;
    Some((number.parse().ok()?, rest))
}

/// The error in our `<query failed: …>` or in clinfo's `<function:line: get NAME : error -30>`.
fn failure_in(text: &str) -> Option<String> {
    let inner = text.strip_prefix('<')?.strip_suffix('>')?;
    let ours = inner.strip_prefix(&FAILED[1..]).map(str::to_owned);
    ours.or_else(|| inner.rsplit_once(": error ").map(|(_, code)| format!("error {code}")))
        .or_else(|| inner.contains("size mismatch").then(|| inner.to_owned()))
}

/// The property that a table of labels gives for `label`, in any case.
pub(super) fn name_for(labels: &[(&str, &'static str)], label: &str) -> Option<&'static str> {
    labels.iter().find(|(known, _)| known.eq_ignore_ascii_case(label.trim())).map(|(_, name)| *name)
}

/// The whole numbers in `text`, whatever stands between them.
pub(super) fn numbers_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty())
}
