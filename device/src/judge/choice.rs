//! Choosing a device by id, by indices or by name.

use super::listing::{Listing, Verdict};
use crate::Device;
use crate::text::printable;

/// Why no device could be chosen. Each `candidates` has one line for each device that it lists.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the words that the user gave, and the candidates")]
pub enum ChoiceError {
    /// Nothing matches.
    #[error("no device matches `{which}`; the devices are:{}", listed(candidates))]
    NoMatch { which: String, candidates: Vec<String> },
    /// More than one piece of hardware matches.
    #[error("`{which}` matches several devices; name one by its id:{}", listed(candidates))]
    Ambiguous { which: String, candidates: Vec<String> },
    /// The match does not meet the requirements.
    #[error("`{which}` is not usable; the devices are:{}", listed(candidates))]
    Unusable { which: String, candidates: Vec<String> },
    /// No device meets the requirements.
    #[error("no device is usable{}{}", if candidates.is_empty() { "" } else { ":" }, listed(candidates))]
    NoneUsable { candidates: Vec<String> },
}

fn listed(lines: &[String]) -> String {
    lines.iter().map(|line| format!("\n  {line}")).collect()
}

fn describe<'a>(verdicts: impl IntoIterator<Item = &'a Verdict<'a>>) -> Vec<String> {
    let line = |Verdict { device, reasons, .. }: &Verdict| match reasons.join("; ") {
        reasons if reasons.is_empty() => format!("{} ({})", device.id, device.name),
        reasons => format!("{} ({}): {reasons}", device.id, device.name),
    };
    verdicts.into_iter().map(|verdict| printable(&line(verdict)).into_owned()).collect()
}

/// The user's `RENDERCAPS_DEVICE`, unless it is blank.
pub(crate) fn device_in_environment() -> Option<String> {
    let which = crate::system::variables::original_value("RENDERCAPS_DEVICE")?
        .to_string_lossy()
        .into_owned();
    (!which.trim().is_empty()).then_some(which)
}

impl<'a> Listing<'a> {
    /// The usable device with this id, else at these OpenCL `PLATFORM:DEVICE` indices, else with
    /// this part in its name, in any case. A name means the offered view of the hardware.
    pub fn choose(&self, which: &str) -> Result<&'a Device, ChoiceError> {
        let wanted = which.trim().to_lowercase();
        let indices = wanted.split_once(':').and_then(|(platform, device)| {
            Some((Some(platform.parse().ok()?), device.parse().ok()?))
        });
        let in_name = |name: &str| !wanted.is_empty() && name.to_lowercase().contains(&wanted);
        // A MIG slice has no suffix once `select --env` has hidden the others.
        let narrowed = self.inventory().system.variables.contains_key("CUDA_VISIBLE_DEVICES");
        let without_suffix =
            wanted.rsplit_once('-').filter(|(_, suffix)| narrowed && suffix.parse::<u32>().is_ok());
        let ways: [&dyn Fn(&Device) -> bool; 4] = [
            &|device| device.id.eq_ignore_ascii_case(&wanted),
            &|device| {
                device.pci.is_some() && without_suffix.is_some_and(|(stem, _)| device.id == stem)
            },
            &|device| indices == Some((device.platform, device.index)),
            &|device| {
                in_name(&device.name)
                    || device.properties.text("CL_DEVICE_NAME").is_some_and(in_name)
            },
        ];
        let matching = |way: &dyn Fn(&Device) -> bool| {
            self.verdicts().iter().filter(|verdict| way(verdict.device)).collect::<Vec<_>>()
        };
        let matches =
            ways.into_iter().map(matching).find(|matches| !matches.is_empty()).unwrap_or_default();

        let which = printable(which).into_owned();
        match matches.first() {
            None => Err(ChoiceError::NoMatch { which, candidates: describe(self.verdicts()) }),
            Some(first) if matches.iter().any(|other| other.hardware != first.hardware) => {
                Err(ChoiceError::Ambiguous { which, candidates: describe(matches) })
            }
            Some(first) if first.is_usable() => Ok(first.device),
            Some(_) => Err(ChoiceError::Unusable { which, candidates: describe(self.verdicts()) }),
        }
    }

    /// Fails, listing every reason, unless some device is usable.
    pub(crate) fn expect_usable(&self) -> Result<(), ChoiceError> {
        self.usable()
            .next()
            .map(drop)
            .ok_or_else(|| ChoiceError::NoneUsable { candidates: describe(self.verdicts()) })
    }
}
