//! In the host: probes OpenCL with one worker that sees all ICDs together, as an application would.

use std::time::Duration;

use super::answers::{Answers, add_driver, start};
use super::icd::{self, Registration};
use super::isolation::Isolation;
use super::query::Request;
use crate::worker::{Crew, Ending, WorkerError};
use crate::{DriverStatus, Inventory};

/// How long the ICDs get together before each is also tried alone.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) fn probe(crew: &Crew) -> Result<Inventory, WorkerError> {
    let registrations = icd::registrations(&crew.launcher.variables);
    let libraries = registrations.iter().map(|registration| registration.library.clone()).collect();
    let mut together = start(crew, &Request::ThroughLoader(libraries), &[])?;
    crew.wait_until(PATIENCE.min(crew.launcher.timeout / 4), || together.awaited_as("OpenCL"));

    if !together.has_finished() && crew.launcher.is_isolated() && !registrations.is_empty() {
        let isolation = Isolation::run(crew, &registrations, &mut together)?;
        if !together.has_finished() {
            return isolation.conclude(crew, &together.finish()?.1);
        }
    }
    crew.wait(|| together.awaited_as("OpenCL"));
    assemble(crew, &registrations, together.finish()?)
}

fn assemble(
    crew: &Crew,
    registrations: &[Registration],
    (mut together, ending): (Answers, Ending),
) -> Result<Inventory, WorkerError> {
    let dialect = together.dialect();
    let mut loader = together.loader.clone();
    ending.blame(&mut loader, crew.launcher.timeout);
    let loader_works = loader.status == DriverStatus::Ok;
    let mut found = Inventory { drivers: vec![loader], ..Inventory::default() };

    // Which driver each of the loader's platforms belongs to. The rest stay the loader's.
    let mut owners = vec![0; together.platforms.len()];
    let mut unexplained = Vec::new();
    let mut ordered: Vec<_> = registrations.iter().enumerate().collect();
    ordered.retain(|(position, it)| !it.maybe_stale || together.icds.contains_key(position));
    ordered.sort_by_key(|(_, it)| (!it.is_read_by(dialect), it.is_misread_by(dialect)));
    for (position, registration) in ordered {
        let handles =
            together.icds.get(&position).and_then(|icd| icd.as_ref().ok()?.platforms.as_ref().ok());
        let offered =
            |(_, handle): &(usize, u64)| handles.is_some_and(|handles| handles.contains(handle));
        let own: Vec<_> = together
            .platforms
            .iter()
            .map(|platform| platform.handle)
            .enumerate()
            .filter(offered)
            .collect();
        let unclaimed = own.iter().any(|(platform, _)| owners[*platform] == 0);

        // What the loader really loaded counts for more than what we know of its dialect.
        if loader_works && !registration.is_read_by(dialect) && !unclaimed {
            found.drivers.extend(registration.as_ignored().filter(|_| own.is_empty()));
            continue;
        }
        if loader_works && registration.is_misread_by(dialect) && !unclaimed {
            add_driver(&mut found, registration.as_misread());
            continue;
        }
        let mut driver = registration.as_driver();
        if !loader_works {
            driver.end(DriverStatus::Absent, "there is no working ICD loader to load it");
        }
        together.describe_icd(position, &mut driver);
        let loaded = together.icds.contains_key(&position);
        if handles.is_some_and(|handles| !handles.is_empty()) && own.is_empty() {
            driver.end(DriverStatus::Failed, REJECTED);
        }
        let pending = !loaded && driver.status == DriverStatus::Ok;
        let owner = add_driver(&mut found, driver);
        for (platform, _) in own.into_iter().filter(|_| unclaimed) {
            owners[platform] = owner;
        }
        if pending {
            unexplained.push((
                owner,
                start(crew, &Request::Directly(vec![registration.library.clone()]), &[])?,
            ));
        }
    }
    for (platform, owner) in together.platforms.drain(..).zip(owners) {
        platform.add_to(&mut found, owner);
    }

    // The loader drops an ICD without a word. Loading it alone shows why.
    crew.wait(|| {
        unexplained
            .iter_mut()
            .flat_map(|(owner, worker)| worker.awaited_as(&found.drivers[*owner].name))
            .collect()
    });
    for (owner, worker) in unexplained {
        let ((alone, ending), driver) = (worker.finish()?, &mut found.drivers[owner]);
        alone.describe_icd(0, driver);
        if !alone.platforms.is_empty() {
            driver.end(DriverStatus::Failed, REJECTED);
        }
        ending.blame(driver, crew.launcher.timeout);
    }
    found.loader = together.about_loader;
    Ok(found)
}

const REJECTED: &str = "it answers when loaded alone, but the ICD loader rejects it";
