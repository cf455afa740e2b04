//! The order of a listing: which view stands for its hardware, and which hardware comes first.

use std::collections::BTreeSet;

use super::verdict::Verdict;
use crate::backend::Rank;
use crate::data::{Backend, Device, Inventory, Kind, Vendor};
use crate::hardware;

/// What decides between pieces of hardware before their speed does. The lowest is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Claim {
    kind: Kind,
    drives_a_display: bool,
    integrated: bool,
}

impl Claim {
    fn of(device: &Device, drives_a_display: bool) -> Self {
        let integrated = device.integrated == Some(true) && device.kind != Kind::Cpu;
        Self { kind: device.kind, drives_a_display, integrated }
    }
}

impl Device {
    /// The compute API of its maker, such as CUDA for any view of an NVIDIA GPU.
    pub fn makers_backend(&self) -> Option<Backend> {
        let maker = self.maker()?;
        Backend::ALL.iter().copied().find(|backend| {
            let description = backend.description();
            description.reaches(Some(maker)) && !description.reaches(None)
        })
    }
}

/// What decides between views. The lowest is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Preference<'a> {
    in_engines_order: Option<usize>,
    rank: Rank,
    /// It keeps `:10` after `:9`.
    id_length: usize,
    id: &'a str,
}

/// Sorts `verdicts`, which are in the order of the inventory's devices, and says in each which
/// view is offered in its place. `engines_order` has the engine's backends, if it named any.
/// Returns the claim of each usable piece of hardware, in order.
pub(super) fn arrange<'a>(
    verdicts: &mut Vec<Verdict<'a>>,
    inventory: &'a Inventory,
    engines_order: &[Backend],
) -> Vec<Claim> {
    let preference = |device: &'a Device| Preference {
        in_engines_order: engines_order.iter().position(|&backend| backend == device.backend),
        rank: inventory.rank_of(device),
        id_length: device.id.len(),
        id: &device.id,
    };
    let groups = hardware::groups(inventory);
    let mut displays = vec![false; groups.len()];
    let mut estimates = vec![None; groups.len()];
    let mut offered: Vec<Option<&Device>> = vec![None; groups.len()];
    for (verdict, &group) in verdicts.iter().zip(&groups) {
        let device = verdict.device;
        displays[group] |= device.display == Some(true);
        estimates[group] = estimates[group].max(hardware::estimate(device));
        let is_best = offered[group].is_none_or(|best| preference(device) < preference(best));
        if verdict.is_usable() && is_best {
            offered[group] = Some(device);
        }
    }
    for (verdict, &group) in verdicts.iter_mut().zip(&groups) {
        verdict.hardware = group;
        if verdict.is_usable() {
            verdict.same_as = offered[group].filter(|&best| !std::ptr::eq(best, verdict.device));
        }
    }

    let mut leaders: Vec<Leader> = Vec::new();
    for (group, device) in offered.into_iter().enumerate() {
        if let Some(device) = device {
            let claim = Claim::of(device, displays[group]);
            leaders.push(Leader { group, device, claim, estimate: estimates[group] });
        }
    }
    leaders.sort_by_cached_key(|leader| (leader.claim, preference(leader.device)));
    for equals in leaders.chunk_by_mut(|one, next| one.claim == next.claim) {
        put_each_makers_faster_gpus_first(equals);
    }

    let mut places = vec![0; groups.len()];
    for (place, leader) in leaders.iter().enumerate() {
        places[leader.group] = place;
    }
    verdicts.sort_by_cached_key(|verdict| {
        let Verdict { device, hardware, .. } = *verdict;
        if verdict.is_usable() {
            (places[hardware], None, preference(device))
        } else {
            (usize::MAX, Some(Claim::of(device, displays[hardware])), preference(device))
        }
    });
    leaders.iter().map(|leader| leader.claim).collect()
}

/// The offered view of one piece of hardware.
#[derive(Clone, Copy)]
struct Leader<'a> {
    group: usize,
    device: &'a Device,
    claim: Claim,
    estimate: Option<u64>,
}

/// An estimate means nothing across makers, so each maker's GPUs only swap places with each other.
fn put_each_makers_faster_gpus_first(leaders: &mut [Leader]) {
    let makers: BTreeSet<Vendor> = leaders.iter().filter_map(|it| it.device.maker()).collect();
    for maker in makers {
        sort_known(leaders, |leader| {
            let comparable = leader.claim.kind == Kind::Gpu && leader.device.maker() == Some(maker);
            if comparable { leader.estimate.map(|estimate| estimate as f64) } else { None }
        });
    }
}

/// Puts the items that have a speed in order, the fastest first, in the places that they hold
/// between them. The others stay where they are.
pub(super) fn sort_known<T: Copy>(items: &mut [T], speed: impl Fn(&T) -> Option<f64>) {
    let (mut places, mut known) = (Vec::new(), Vec::new());
    for (place, item) in items.iter().enumerate() {
        if let Some(speed) = speed(item) {
            places.push(place);
            known.push((speed, *item));
        }
    }
    known.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    for (place, (_, item)) in places.into_iter().zip(known) {
        items[place] = item;
    }
}
