//! Every device's verdict, in order of preference.

use super::rules::Rule;
use crate::{Device, Inventory};

/// Whether a device is usable, and if not, every reason.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict<'a> {
    /// The device.
    pub device: &'a Device,
    /// Every requirement that it fails, each with the needed and the actual value.
    pub reasons: Vec<String>,
    /// The default requirements on which an imported report is silent. They do not refuse it.
    pub unverified: Vec<String>,
    /// For a usable device, the view of the same hardware that is offered in its place.
    pub same_as: Option<&'a Device>,
    pub(crate) denied_by: Vec<Rule>,
    /// Equal for the views of one piece of hardware.
    pub(crate) hardware: usize,
}

impl<'a> Verdict<'a> {
    pub(super) fn new(device: &'a Device) -> Self {
        Self {
            device,
            reasons: Vec::new(),
            unverified: Vec::new(),
            same_as: None,
            denied_by: Vec::new(),
            hardware: 0,
        }
    }

    /// Whether the device meets the requirements.
    pub fn is_usable(&self) -> bool {
        self.reasons.is_empty()
    }

    /// Whether it is usable, and the preferred view of its hardware.
    pub fn is_offered(&self) -> bool {
        self.is_usable() && self.same_as.is_none()
    }

    /// Why it is not offered: its reasons, or the view that is offered instead.
    pub fn why_not_offered(&self) -> Vec<String> {
        let instead = self.same_as.map(|offered| format!("same hardware as {}", offered.id));
        self.reasons.iter().cloned().chain(instead).collect()
    }
}

/// An inventory's devices under some [`Requirements`](crate::Requirements).
///
/// Usable devices come first: GPUs before other kinds, those without a display before those with
/// one, and discrete before integrated. Each is followed by the other views of its hardware.
#[derive(Clone, Debug)]
pub struct Listing<'a> {
    inventory: &'a Inventory,
    verdicts: Vec<Verdict<'a>>,
}

impl<'a> Listing<'a> {
    /// `verdicts` are in the order of the inventory's devices.
    pub(super) fn new(inventory: &'a Inventory, mut verdicts: Vec<Verdict<'a>>) -> Self {
        let groups = super::hardware::groups(&inventory.devices);
        let preference = |device: &'a Device| {
            // The length keeps `:10` after `:9`.
            (
                device.backend.implementation().preference(device, inventory),
                device.id.len(),
                device.id.as_str(),
            )
        };
        let mut displays = vec![false; groups.len()];
        let mut offered: Vec<Option<&Device>> = vec![None; groups.len()];
        for (verdict, &group) in verdicts.iter().zip(&groups) {
            displays[group] |= verdict.device.display == Some(true);
            if verdict.is_usable()
                && offered[group].is_none_or(|best| preference(verdict.device) < preference(best))
            {
                offered[group] = Some(verdict.device);
            }
        }
        for (verdict, &group) in verdicts.iter_mut().zip(&groups) {
            verdict.hardware = group;
            verdict.same_as = offered[group]
                .filter(|&best| verdict.is_usable() && !std::ptr::eq(best, verdict.device));
        }
        verdicts.sort_by_cached_key(|verdict| {
            let leader = verdict.same_as.unwrap_or(verdict.device);
            let integrated = ["CL_DEVICE_HOST_UNIFIED_MEMORY", "CU_DEVICE_ATTRIBUTE_INTEGRATED"]
                .iter()
                .any(|name| leader.properties.flag(name) == Some(true));
            let integrated = integrated && leader.kind != crate::Kind::Cpu;
            (
                !verdict.is_usable(),
                leader.kind,
                displays[verdict.hardware],
                integrated,
                preference(leader),
                preference(verdict.device),
            )
        });
        Self { inventory, verdicts }
    }

    /// The inventory that was judged.
    pub fn inventory(&self) -> &'a Inventory {
        self.inventory
    }

    /// Every device's verdict.
    pub fn verdicts(&self) -> &[Verdict<'a>] {
        &self.verdicts
    }

    /// The usable devices, one for each piece of hardware, as `rendercaps list` shows them.
    pub fn offered(&self) -> impl Iterator<Item = &'a Device> {
        self.verdicts.iter().filter(|verdict| verdict.is_offered()).map(|verdict| verdict.device)
    }

    /// The usable views of each piece of hardware, the offered one first.
    pub(crate) fn usable_hardware(&self) -> impl Iterator<Item = &[Verdict<'a>]> {
        let usable = self.verdicts.partition_point(Verdict::is_usable);
        self.verdicts[..usable].chunk_by(|one, next| one.hardware == next.hardware)
    }

    /// Every usable view.
    pub(crate) fn usable(&self) -> impl Iterator<Item = &'a Device> {
        self.usable_hardware().flatten().map(|verdict| verdict.device)
    }
}
