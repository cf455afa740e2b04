//! Which devices are views of one piece of hardware.

use crate::{Backend, Device};

/// One platform, or a backend that has none. Two devices of one source are never the same hardware.
fn source(device: &Device) -> (Backend, Option<usize>) {
    (device.backend, device.platform)
}

/// A number for each device, equal for the views of one piece of hardware.
pub(super) fn groups(devices: &[Device]) -> Vec<usize> {
    let mut groups = Groups {
        devices,
        of: (0..devices.len()).collect(),
        joined: vec![Vec::new(); devices.len()],
    };
    groups.merge_on(Device::uuid);
    groups.merge_on(|device| device.pci);
    groups.of
}

struct Groups<'a> {
    devices: &'a [Device],
    /// The first member of each device's group.
    of: Vec<usize>,
    /// For a first member, the others.
    joined: Vec<Vec<usize>>,
}

impl<'a> Groups<'a> {
    /// Merges the devices that share a key, where each source has just one with that key.
    fn merge_on<K: Ord + Copy>(&mut self, key: impl Fn(&'a Device) -> Option<K>) {
        let keyed = self
            .devices
            .iter()
            .enumerate()
            .filter_map(|(position, device)| Some((key(device)?, source(device), position)));
        let mut keyed: Vec<_> = keyed.collect();
        keyed.sort_unstable();
        for sharers in keyed.chunk_by(|one, next| one.0 == next.0) {
            if sharers.windows(2).all(|pair| pair[0].1 != pair[1].1) {
                sharers
                    .windows(2)
                    .for_each(|pair| self.merge(self.of[pair[0].2], self.of[pair[1].2]));
            }
        }
    }

    fn merge(&mut self, kept: usize, dissolved: usize) {
        /// No machine has this many drivers for one GPU. It bounds the work on a forged report.
        const MOST_VIEWS: usize = 64;
        let members =
            |group: usize| std::iter::once(group).chain(self.joined[group].iter().copied());
        let sources = |group| members(group).map(|member| source(&self.devices[member]));
        if members(kept).count() >= MOST_VIEWS
            || sources(kept).any(|one| sources(dissolved).any(|other| one == other))
        {
            return;
        }
        for member in std::iter::once(dissolved).chain(std::mem::take(&mut self.joined[dissolved]))
        {
            self.of[member] = kept;
            self.joined[kept].push(member);
        }
    }
}
