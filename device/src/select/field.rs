//! The field of candidates: for each piece of hardware, the view to render on and its score.

use std::collections::VecDeque;

use rendercaps_model::Device;

use super::scorer::Scorer;
use crate::backend::implementation;
use crate::cache::Score;
use crate::session::OpenError;

pub(super) fn can_be_measured(device: &Device) -> bool {
    implementation(device.backend).runs_kernels()
}

/// The lists of devices are in order of preference.
#[derive(Default)]
pub(super) struct Field<'a> {
    pub scored: Vec<(&'a Device, Score)>,
    /// Devices that cannot run the benchmark, and have no other view that did.
    pub unmeasured: Vec<&'a Device>,
    /// A line for each view that was passed over.
    pub failures: Vec<String>,
    /// The ids of the views that were measured beside another job.
    pub busy: Vec<&'a str>,
}

/// One piece of hardware, on its way to a score.
struct Candidate<'a> {
    untried: VecDeque<&'a Device>,
    /// A preferred view that has no kernels. It takes its score from another.
    borrower: Option<&'a Device>,
    scored: Option<(&'a Device, Score)>,
}

impl<'a> Candidate<'a> {
    /// A further view is measured only if the ones before it have failed.
    fn next_to_measure(&mut self) -> Option<&'a Device> {
        if self.scored.is_some() {
            return None;
        }
        while let Some(view) = self.untried.pop_front() {
            if can_be_measured(view) {
                return Some(view);
            }
            self.borrower.get_or_insert(view);
        }
        None
    }
}

impl<'a> Field<'a> {
    pub fn is_empty(&self) -> bool {
        self.scored.is_empty() && self.unmeasured.is_empty()
    }

    /// Adds pieces of hardware, each given as its views.
    pub fn add(
        &mut self,
        hardware: Vec<Vec<&'a Device>>,
        scorer: &mut Scorer,
    ) -> Result<(), OpenError> {
        let mut candidates = Vec::new();
        for views in hardware {
            candidates.push(Candidate { untried: views.into(), borrower: None, scored: None });
        }
        while self.score_next_views(&mut candidates, scorer)? {}
        for candidate in candidates {
            match candidate.scored {
                Some(scored) => self.scored.push(scored),
                None => self.unmeasured.extend(candidate.borrower),
            }
        }
        Ok(())
    }

    /// Gets the scores of one view of each candidate that has none yet. False if no view is left.
    fn score_next_views(
        &mut self,
        candidates: &mut [Candidate<'a>],
        scorer: &mut Scorer,
    ) -> Result<bool, OpenError> {
        let (mut waiting, mut views) = (Vec::new(), Vec::new());
        for candidate in candidates {
            if let Some(view) = candidate.next_to_measure() {
                waiting.push(candidate);
                views.push(view);
            }
        }
        let entries = scorer.cached_or_measured(&views)?;
        for (candidate, &view) in waiting.into_iter().zip(&views) {
            let entry = &entries[&view.id];
            if entry.busy {
                self.busy.push(&view.id);
            }
            match &entry.outcome {
                Ok(score) => candidate.scored = Some((candidate.borrower.unwrap_or(view), *score)),
                Err(error) => self.failures.push(format!("{}: {error}", view.id)),
            }
        }
        Ok(!views.is_empty())
    }
}
