//! Finding a probed device again in another process, where its index may differ.

use serde::{Deserialize, Serialize};

use crate::{Backend, Device, Inventory, PciAddress, Platform};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Marks {
    platform: Option<(String, String)>,
    name: String,
    uuid: Option<String>,
    pci: Option<PciAddress>,
}

impl Marks {
    fn of(device: &Device, platform: Option<&Platform>) -> Self {
        // These travel on a command line, whose length is limited.
        let short = |text: Option<&str>| text.unwrap_or_default().chars().take(200).collect();
        Self {
            platform: platform.map(|platform| {
                (short(platform.name()), short(platform.properties.text("CL_PLATFORM_VERSION")))
            }),
            name: short(Some(&device.name)),
            uuid: device.uuid().map(str::to_owned),
            pci: device.pci,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Identity {
    pub backend: Backend,
    pub id: String,
    marks: Marks,
    /// How many earlier devices have the same marks, where a driver gives no UUID or address.
    twins_before: usize,
}

impl Identity {
    pub fn of(device: &Device, inventory: &Inventory) -> Self {
        let marks = Marks::of(device, inventory.platform_of(device));
        let earlier = inventory.devices.iter().take_while(|other| other.id != device.id);
        let twins_before = earlier
            .filter(|other| other.backend == device.backend && other.platform == device.platform)
            .filter(|other| Marks::of(other, inventory.platform_of(other)) == marks)
            .count();
        Self { backend: device.backend, id: device.id.clone(), marks, twins_before }
    }

    /// Whether `device`, with its properties as this process sees them, has the marks.
    pub fn matches(&self, device: &mut Device, platform: Option<&Platform>) -> bool {
        device.summarize();
        Marks::of(device, platform) == self.marks
    }

    /// Picks this device among those that match.
    pub fn pick<T>(&self, mut matching: impl Iterator<Item = T>) -> Result<T, String> {
        matching.nth(self.twins_before).ok_or_else(|| "its driver no longer offers it".to_owned())
    }
}
