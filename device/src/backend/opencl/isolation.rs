//! In the host: when the ICDs die or stall together, finds the culprit and keeps the rest.

use std::collections::BTreeMap;

use rendercaps_model::backend::opencl::registration;
use rendercaps_model::{DriverStatus, Inventory};

use super::answers::{Answers, add_driver, start};
use super::icd::{self, Registration};
use super::query::Request;
use crate::worker::{Crew, Ending, Fate, Worker, WorkerError};

/// Pairs grow with the square of the ICDs, and each is a process. This covers eight ICDs.
const MOST_PAIRS: usize = 28;
/// A pair that starts later than this before the deadline may be merely slow, and is not blamed.
const FAIR_SHARE: u32 = 4;

pub(super) struct Isolation<'a> {
    loader: Answers,
    alone: Vec<(&'a Registration, Worker<Answers>)>,
    /// By the positions of both members in `alone`.
    pairs: BTreeMap<(usize, usize), Worker<Answers>>,
    /// Each ICD with cl_khr_icd 2.0's tag as the loader's only one, by its position in `alone`.
    /// It may work alone, and yet leave empty the table that an older loader calls through.
    tagged: BTreeMap<usize, Worker<Answers>>,
    ignored: Vec<&'a Registration>,
    misread: Vec<&'a Registration>,
}

impl<'a> Isolation<'a> {
    /// Probes each ICD alone, then the healthy ones in pairs, until all have ended or until
    /// `together` turns out to have been merely slow.
    pub fn run(
        crew: &Crew,
        loader: Answers,
        registrations: &'a [Registration],
        together: &mut Worker<Answers>,
    ) -> Result<Self, WorkerError> {
        let (read, ignored): (Vec<_>, _) = registrations
            .iter()
            .partition(|registration| registration.is_read_by(loader.dialect()));
        let (misread, read): (Vec<_>, Vec<_>) =
            read.into_iter().partition(|registration| registration.is_misread_by(loader.dialect()));
        let alone = read.into_iter().map(|registration| {
            Ok((
                registration,
                start(crew, &Request::Directly(vec![registration.library.clone()]), &[])?,
            ))
        });
        let mut isolation = Self {
            loader,
            alone: alone.collect::<Result<_, WorkerError>>()?,
            pairs: BTreeMap::new(),
            tagged: BTreeMap::new(),
            ignored,
            misread,
        };
        let mut outcome = Ok(());
        crew.wait(|| {
            // Asked first, so that no ICD can finish between starting the pairs and deciding to stop.
            let mut awaited: Vec<_> = isolation
                .alone
                .iter_mut()
                .flat_map(|(icd, worker)| worker.awaited_as(&icd.name))
                .collect();
            if together.has_finished() {
                return Vec::new();
            }
            outcome = isolation.start_pairs(crew).and_then(|()| isolation.start_tagged(crew));
            let together_running = !together.is_done();
            let mut others = isolation.pairs.values_mut().chain(isolation.tagged.values_mut());
            if awaited.is_empty() && (together_running || others.any(|other| !other.is_done())) {
                awaited.push("the OpenCL drivers together".to_owned());
            }
            if outcome.is_err() { Vec::new() } else { awaited }
        });
        outcome.map(|()| isolation)
    }

    fn start_tagged(&mut self, crew: &Crew) -> Result<(), WorkerError> {
        // There the loader cannot be kept from the other ICDs, which are in the registry.
        if cfg!(windows) {
            return Ok(());
        }
        let is_tagged =
            |answers: &Answers| answers.icds.values().flatten().any(|icd| icd.is_tagged);
        for (position, (registration, worker)) in self.alone.iter().enumerate() {
            if worker.has_finished()
                && worker.peek(is_tagged)
                && !self.tagged.contains_key(&position)
            {
                let only = icd::only(&registration.library);
                self.tagged.insert(position, start(crew, &Request::ThroughLoader, &only)?);
            }
        }
        Ok(())
    }

    fn start_pairs(&mut self, crew: &Crew) -> Result<(), WorkerError> {
        let timeout = crew.launcher.timeout;
        if crew.elapsed() > timeout - timeout / FAIR_SHARE {
            return Ok(());
        }
        let loaded = |answers: &Answers| answers.icds.values().any(Result::is_ok);
        let healthy = || {
            self.alone
                .iter()
                .enumerate()
                .filter(|(_, (_, worker))| worker.has_finished() && worker.peek(loaded))
        };
        for (second, (later, _)) in healthy() {
            for (first, (earlier, _)) in healthy().take_while(|(first, _)| *first < second) {
                if self.pairs.len() < MOST_PAIRS && !self.pairs.contains_key(&(first, second)) {
                    let both =
                        Request::Directly(vec![earlier.library.clone(), later.library.clone()]);
                    self.pairs.insert((first, second), start(crew, &both, &[])?);
                }
            }
        }
        Ok(())
    }

    pub fn conclude(self, crew: &Crew, together: &Ending) -> Result<Inventory, WorkerError> {
        let timeout = crew.launcher.timeout;
        let mut found = Inventory::default();
        found.drivers.push(self.loader.loader);
        found.loader = self.loader.about_loader;
        let mut positions = Vec::new();
        for (registration, worker) in self.alone {
            let ((alone, ending), mut driver) = (worker.finish()?, registration.as_driver());
            if registration.is_usable() {
                alone.describe_icd(&registration.library, &mut driver);
            }
            ending.blame(&mut driver, timeout);
            let position = add_driver(&mut found, driver);
            positions.push(position);
            if found.drivers[position].duplicate_of.is_none() {
                alone
                    .platforms
                    .into_iter()
                    .for_each(|platform| platform.add_to(&mut found, position));
            }
        }
        for (position, worker) in self.tagged {
            let (_, ending) = worker.finish()?;
            if let Fate::Died(how) = ending.fate {
                let message =
                    format!("{how} under this ICD loader, and needs one that knows cl_khr_icd 2.0");
                found.drivers[positions[position]].load_fault =
                    Some(rendercaps_model::LoadFault::NeedsNewerLoader);
                found.drivers[positions[position]].end(DriverStatus::Crashed, message);
            }
        }
        for ((first, second), worker) in self.pairs {
            let (_, ending) = worker.finish()?;
            let Some((_, failure)) = ending.failure(timeout) else { continue };
            for (own, other) in [(first, second), (second, first)] {
                let other = found.drivers[positions[other]].name.clone();
                let driver = &mut found.drivers[positions[own]];
                driver.message = format!("it works alone, but together with {other} it {failure}");
                driver.conflicts_with.push(other);
                driver.output.clone_from(&ending.output);
            }
        }
        let explained = found
            .drivers
            .iter()
            .any(|driver| driver.is_dangerous() || !driver.conflicts_with.is_empty());
        if !explained {
            let loader = &mut found.drivers[0];
            together.blame(loader, timeout);
            if loader.status != DriverStatus::Ok {
                loader.message.push_str(", although no ICD fails alone or in a pair");
            }
        }
        for misread in self.misread {
            add_driver(&mut found, misread.as_misread());
        }
        for ignored in self.ignored {
            if !found.drivers.iter().any(|driver| {
                driver
                    .library
                    .as_deref()
                    .is_some_and(|library| registration::same_library(library, &ignored.library))
            }) {
                found.drivers.extend(ignored.as_ignored());
            }
        }
        Ok(found)
    }
}
