//! Choosing a device, with errors that tell the same story as `doctor`.

use crate::data::Device;
use crate::diagnose::diagnose;
use crate::finding::Finding;
use crate::judge::{ChoiceError, Listing};

impl<'a> Listing<'a> {
    /// The usable device with this id or UUID, else at these OpenCL `PLATFORM:DEVICE` indices, else
    /// with this part in its name, in any case. Of [a list](Self::choose_several), it is the first.
    ///
    /// A name means the offered view of the hardware. So does an id with a PCI address whose own
    /// view is gone, and one whose backend the engine does not run.
    pub fn choose(&self, which: &str) -> Result<&'a Device, ChoiceError> {
        Ok(self.choose_several(which)?[0])
    }

    /// As [`choose`](Self::choose), for one device or for a list of them with commas between.
    pub fn choose_several(&self, which: &str) -> Result<Vec<&'a Device>, ChoiceError> {
        let mut chosen = self.look_up(which);
        if let Err(
            ChoiceError::NoMatch { candidates, .. } | ChoiceError::Unusable { candidates, .. },
        ) = &mut chosen
        {
            *candidates = self.described_with_findings();
        }
        chosen
    }

    /// As [`choose`](Self::choose), for the value of `RENDERCAPS_DEVICE`. The error names that.
    pub fn choose_by_variable(&self, value: &str) -> Result<&'a Device, ChoiceError> {
        self.choose(value).map_err(|error| ChoiceError::Variable(Box::new(error)))
    }

    /// Fails, listing every reason, unless some device is usable.
    pub fn expect_usable(&self) -> Result<(), ChoiceError> {
        match self.usable().next() {
            Some(_) => Ok(()),
            None => Err(ChoiceError::NoneUsable { candidates: self.described_with_findings() }),
        }
    }

    pub(super) fn described_with_findings(&self) -> Vec<String> {
        let mut lines = self.described();
        lines
            .extend(diagnose(self).iter().filter(|it| it.costs_a_device()).map(Finding::to_string));
        lines
    }
}
