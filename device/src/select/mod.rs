//! Ranking the usable devices, and choosing the one to render on.

mod environment;
mod load;
mod scorer;

pub use environment::ignore_earlier_selection;
use rendercaps_model::text::printable;
use rendercaps_model::{ChoiceError, Device, Kind, Listing};
use scorer::Scorer;

use crate::backend::implementation;
use crate::bench::Benchmark;
use crate::cache::Score;
use crate::measure::Measurement;
use crate::open::check_guard;
use crate::session::OpenError;
use crate::system::variables::device_in_environment;
use crate::worker::WorkerError;

/// Scores closer than this tie even if each was steady, since runs differ more than passes do.
const LEAST_NOISE: f64 = 0.05;
/// However noisy two scores were, a lead of this much decides.
const MOST_NOISE: f64 = 0.25;

/// The device to render on, and why.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selection<'a> {
    /// The device.
    pub device: &'a Device,
    /// Whether this call measured nothing.
    pub cached: bool,
    /// Whether it is the CPU only because nothing else is usable.
    pub fallback: bool,
    /// The reason, in a sentence.
    pub why: String,
}

/// Why no device was selected.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SelectError {
    /// The override names no usable device, or none exists.
    #[error(transparent)]
    Choice(#[from] ChoiceError),
    /// Every usable device failed. There is one line for each.
    #[error("every usable device failed:\n  {}", .0.join("\n  "))]
    AllFailed(Vec<String>),
    /// Nothing could be measured, or the overriding device cannot be opened.
    #[error(transparent)]
    Open(OpenError),
    /// Another thread asked for the measuring to stop.
    #[error("it was cancelled")]
    Cancelled,
}

impl From<OpenError> for SelectError {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Worker(WorkerError::Cancelled) => Self::Cancelled,
            other => Self::Open(other),
        }
    }
}

fn can_be_measured(device: &Device) -> bool {
    implementation(device.backend).runs_kernels()
}

impl Benchmark {
    fn overriding<'a>(&self, listing: &Listing<'a>) -> Result<Option<&'a Device>, ChoiceError> {
        let chosen = self
            .device
            .clone()
            .or_else(device_in_environment)
            .map(|which| listing.choose(&which))
            .transpose()?;
        listing.expect_usable().map(|()| chosen)
    }

    /// Measures the overriding device, or else every usable view of every device, one at a time.
    /// The best comes first. The scores also go to the cache.
    pub fn rank(&self, listing: &Listing) -> Result<Vec<Measurement>, SelectError> {
        let devices = match self.overriding(listing)? {
            Some(device) => vec![device],
            None => listing.usable().filter(|device| can_be_measured(device)).collect(),
        };
        listing.inventory().workers().ok_or(OpenError::NotLive)?;
        let mut scorer = Scorer::new(self, listing);
        let mut ranking = Vec::new();
        for device in devices {
            let (measurement, _) = scorer.measure(device, true)?;
            ranking.push(measurement);
        }
        ranking.sort_by(|one, other| {
            other.score.unwrap_or(-1.0).total_cmp(&one.score.unwrap_or(-1.0))
        });
        Ok(ranking)
    }

    /// The overriding device, or else the usable one with the best score. It measures only what
    /// the cache lacks. Scores within noise of the best tie, and the listing's order decides.
    pub fn select<'a>(&self, listing: &Listing<'a>) -> Result<Selection<'a>, SelectError> {
        let inventory = listing.inventory();
        inventory.workers().ok_or(OpenError::NotLive)?;
        let guard =
            |device| if self.for_another_process { Ok(()) } else { check_guard(inventory, device) };
        let unmeasured = |device, fallback, why: &str| {
            Ok(Selection { device, cached: true, fallback, why: why.to_owned() }.logged())
        };
        if let Some(device) = self.overriding(listing)? {
            guard(device)?;
            return unmeasured(device, false, "it was asked for");
        }
        // There is nothing to compare the native CPU with, and no driver to distrust.
        if let [only] = listing.usable().collect::<Vec<_>>()[..]
            && !only.backend.needs_driver()
        {
            return unmeasured(only, true, "falling back to the CPU: no other device is usable");
        }

        let mut scorer = Scorer::new(self, listing);
        let (mut scored, mut failures, mut busy) = (Vec::new(), Vec::new(), Vec::new());
        let mut without_score = None;
        for views in listing.usable_hardware() {
            // The preferred view, if it has no kernels. It takes its score from another.
            let mut borrower = None;
            let mut score = None;
            // A further view of the same hardware is measured only if the preferred one fails.
            for device in views.iter().map(|view| view.device) {
                if let Err(error) = guard(device) {
                    failures.push(error.to_string());
                    continue;
                }
                if !can_be_measured(device) {
                    borrower = borrower.or(Some(device));
                    continue;
                }
                let entry = scorer.cached_or_measured(device)?;
                if entry.busy {
                    busy.push(device.id.as_str());
                }
                match entry.outcome {
                    Ok(measured) => {
                        score = Some((borrower.unwrap_or(device), measured));
                        break;
                    }
                    Err(error) => failures.push(format!("{}: {error}", device.id)),
                }
            }
            match score {
                Some(score) => scored.push(score),
                None => without_score = without_score.or(borrower),
            }
        }
        let fastest = decide(&scored, &failures);
        let is_a_processor =
            fastest.as_ref().is_none_or(|fastest| fastest.device.kind == Kind::Cpu);
        let mut selection = match (without_score, fastest) {
            (Some(device), _) if is_a_processor => {
                let why = "it is unmeasured, since none of its views runs the benchmark, but a GPU goes before the CPU";
                Selection { device, cached: true, fallback: false, why: why.to_owned() }
            }
            (_, Some(fastest)) => fastest,
            (_, None) => return Err(SelectError::AllFailed(failures)),
        };
        selection.cached = !scorer.has_measured;
        if !busy.is_empty() {
            selection.why += &format!(". Measured beside another job: {}", busy.join(", "));
        }
        Ok(selection.logged())
    }
}

/// `scored` is in order of preference.
fn decide<'a>(scored: &[(&'a Device, Score)], failures: &[String]) -> Option<Selection<'a>> {
    let best_of = |skipped: Option<&str>| {
        let others = scored.iter().filter(|(device, _)| Some(device.id.as_str()) != skipped);
        others.max_by(|(_, one), (_, other)| one.rate.total_cmp(&other.rate))
    };
    let (_, best) = best_of(None)?;
    let ties = |one: &Score, other: &Score| {
        one.rate.min(other.rate)
            >= one.rate.max(other.rate)
                * (1.0 - (one.spread + other.spread).clamp(LEAST_NOISE, MOST_NOISE))
    };
    let (device, score) = scored.iter().find(|(_, score)| ties(score, best))?;

    let rate = format!("{:.1} million samples/s", score.rate / 1e6);
    let mut why = match best_of(Some(&device.id)) {
        None => format!("it is the only device with a verified score, {rate}"),
        Some((rival, other)) if ties(score, other) => {
            format!("its {rate} tie with {}, and it comes first in the fixed order", rival.id)
        }
        Some((rival, other)) => {
            format!("it is the fastest: {rate}, {:.1} times {}", score.rate / other.rate, rival.id)
        }
    };
    let fallback = scored.iter().all(|(device, _)| device.kind == Kind::Cpu);
    if fallback {
        why = format!("falling back to the CPU, as no other device is usable; {why}");
    }
    if !failures.is_empty() {
        why = format!("{why}. Passed over: {}", failures.join("; "));
    }
    Some(Selection { device, cached: true, fallback, why })
}

impl Selection<'_> {
    fn logged(self) -> Self {
        let level = if self.fallback { log::Level::Warn } else { log::Level::Info };
        log::log!(level, "selected {}: {}", self.device.id, printable(&self.why));
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rendercaps_model::Backend;

    #[test]
    fn scores_within_noise_go_to_the_preferred_device() {
        let devices =
            ["first", "second"].map(|name| Device::made_up(Backend::Cuda, Kind::Gpu, name));
        let devices = devices.map(|mut device| {
            device.id = device.name.clone();
            device
        });
        let winner = |second: f64, spread: f64| {
            let scored = [
                (&devices[0], Score { rate: 100.0, spread }),
                (&devices[1], Score { rate: second, spread }),
            ];
            decide(&scored, &[]).unwrap().device.id.clone()
        };
        assert_eq!(winner(104.0, 0.0), "first");
        assert_eq!(winner(110.0, 0.0), "second");
        assert_eq!(winner(110.0, 0.06), "first");
        assert_eq!(winner(200.0, 0.9), "second");
    }
}
