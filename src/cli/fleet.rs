//! Working through many reports on all cores, with few of them in memory at once.

use std::cell::Cell;
use std::path::PathBuf;

use rayon::prelude::*;
use rendercaps::Requirements;
use rendercaps::display::{Redactor, Shown};

use super::{Answer, Common, Error, complain, input};

const AT_ONCE: usize = 128;

/// One machine: a file's, or this one.
pub struct Machine {
    pub source: Option<String>,
    pub shown: Shown,
}

/// The machines to work on. A file that cannot be read is named, and the others still count.
pub struct Fleet<'a> {
    common: &'a Common,
    files: &'a [PathBuf],
    requirements: Requirements,
    tries_devices: bool,
    unreadable: Cell<bool>,
}

impl<'a> Fleet<'a> {
    /// With no files, the fleet is this machine.
    pub fn new(common: &'a Common, files: &'a [PathBuf], requirements: Requirements) -> Self {
        Self { common, files, requirements, tries_devices: false, unreadable: Cell::new(false) }
    }

    /// Whether this machine's devices get their trial.
    pub fn try_devices(mut self, tries: bool) -> Self {
        self.tries_devices = tries;
        self
    }

    /// What `digest` makes of each machine, in the order of the files.
    pub fn map<T: Send>(
        &self,
        digest: impl Fn(Machine) -> T + Sync,
    ) -> Result<impl Iterator<Item = T>, Error> {
        let (common, requirements) = (self.common, &self.requirements);
        let tries_devices = self.tries_devices;
        let one = move |file: Option<&PathBuf>| {
            let inventory = match file {
                Some(file) => input::read_or_probe(common, Some(file))?,
                None => common.probe(tries_devices)?,
            };
            let mut source = file.map(|file| file.to_string_lossy().into_owned());
            if let Some(source) = &mut source {
                Redactor::new(common.redact()).file_name(source);
            }
            Ok(digest(Machine {
                source,
                shown: Shown::new(inventory, requirements, common.redact()),
            }))
        };
        // One machine needs no threads, and its failure is the command's.
        let (single, many) = match self.files {
            [] | [_] => (Some(one(self.files.first())?), &[][..]),
            many => (None, many),
        };
        let results = many.chunks(AT_ONCE).flat_map(move |files| {
            files.par_iter().map(|file| one(Some(file))).collect::<Vec<Result<T, Error>>>()
        });
        Ok(single.into_iter().chain(results.filter_map(|result| {
            result
                .inspect_err(|error| {
                    complain(self.common, error);
                    self.unreadable.set(true);
                })
                .ok()
        })))
    }

    /// The exit status, once every machine has been seen.
    pub fn answer(&self, yes: bool) -> Answer {
        if self.unreadable.get() { Answer::Unusable } else { yes.into() }
    }
}
