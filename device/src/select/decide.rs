//! Choosing from a field of candidates, and saying why.

use rendercaps_model::{Device, Kind};

use super::Chosen;
use super::field::Field;
use super::load::Occupation;
use crate::cache::Score;

/// Scores closer than this tie even if each was steady, since runs differ more than passes do.
const LEAST_NOISE: f64 = 0.05;
/// However noisy two scores were, a lead of this much decides.
const MOST_NOISE: f64 = 0.25;

/// The best devices of a field, the best first.
#[derive(Default)]
pub(super) struct Decision<'a> {
    pub picks: Vec<(&'a Device, Option<Score>)>,
    /// The ids of GPUs that lost a tie because another job is using them.
    occupied: Vec<&'a str>,
}

fn tie(one: &Score, other: &Score) -> bool {
    let noise = (one.spread + other.spread).clamp(LEAST_NOISE, MOST_NOISE);
    one.rate.min(other.rate) >= one.rate.max(other.rate) * (1.0 - noise)
}

fn fastest<'a, 'b>(
    scored: impl IntoIterator<Item = &'b (&'a Device, Score)>,
) -> Option<(&'a Device, Score)>
where
    'a: 'b,
{
    scored.into_iter().max_by(|(_, one), (_, other)| one.rate.total_cmp(&other.rate)).copied()
}

impl<'a> Decision<'a> {
    /// At most `wanted` devices. Looking at other jobs takes time, so `occupation` is called only
    /// where it decides which GPUs are left out.
    pub fn of(
        field: &Field<'a>,
        wanted: usize,
        occupation: impl Fn(&Device) -> Occupation,
    ) -> Self {
        let mut decision = Self::default();
        let mut left = field.scored.clone();
        let (mut unmeasured, unmeasured_cpus): (Vec<&Device>, Vec<&Device>) =
            field.unmeasured.iter().partition(|device| device.kind != Kind::Cpu);
        while let Some((_, best)) = fastest(&left)
            && decision.picks.len() < wanted
        {
            let tied: Vec<_> =
                left.iter().copied().filter(|(_, score)| tie(score, &best)).collect();
            let places = wanted - decision.picks.len();
            let (device, score) = decision.break_tie(&tied, places, &occupation);
            if device.kind == Kind::Cpu {
                // A GPU without a score goes before the CPU, on which there is room for one device.
                decision.picks.extend(unmeasured.drain(..).map(|device| (device, None)));
                left.retain(|(other, _)| other.kind != Kind::Cpu);
            }
            left.retain(|(other, _)| other.id != device.id);
            decision.picks.push((device, Some(score)));
        }
        decision.picks.extend(unmeasured.into_iter().map(|device| (device, None)));
        if !decision.has_the_cpu() {
            decision.picks.extend(unmeasured_cpus.first().map(|&device| (device, None)));
        }
        decision.picks.truncate(wanted);
        let Self { picks, occupied } = &mut decision;
        occupied.retain(|id| picks.iter().all(|(device, _)| device.id != *id));
        decision
    }

    /// The idlest GPU of those that tie, and else the first device.
    fn break_tie(
        &mut self,
        tied: &[(&'a Device, Score)],
        places: usize,
        occupation: impl Fn(&Device) -> Occupation,
    ) -> (&'a Device, Score) {
        let gpus: Vec<_> = tied.iter().filter(|(device, _)| device.kind == Kind::Gpu).collect();
        if gpus.len() <= places {
            return tied[0];
        }
        let idlest = (0..gpus.len()).min_by_key(|&position| occupation(gpus[position].0));
        let idlest = idlest.unwrap_or_default();
        for (device, _) in &gpus[..idlest] {
            if !self.occupied.contains(&device.id.as_str()) {
                self.occupied.push(&device.id);
            }
        }
        *gpus[idlest]
    }

    pub fn has_the_cpu(&self) -> bool {
        self.picks.iter().any(|(device, _)| device.kind == Kind::Cpu)
    }

    /// A device without a score counts as an average one of the chosen that are not the CPU.
    pub fn with_shares(&self) -> Vec<Chosen<'a>> {
        let mut known = Vec::new();
        for (device, score) in &self.picks {
            if device.kind != Kind::Cpu {
                known.extend(score.map(|score| score.rate));
            }
        }
        let stand_in = if known.is_empty() {
            self.picks.iter().find_map(|(_, score)| *score).map_or(1.0, |score| score.rate)
        } else {
            known.iter().sum::<f64>() / known.len() as f64
        };
        let weight = |score: Option<Score>| score.map_or(stand_in, |score| score.rate);
        let total: f64 = self.picks.iter().map(|&(_, score)| weight(score)).sum();

        let mut chosen = Vec::new();
        for &(device, score) in &self.picks {
            let share = weight(score) / total;
            chosen.push(Chosen { device, score: score.map(|score| score.rate), share });
        }
        chosen
    }

    /// Why these and not the rest of the field.
    pub fn reason(&self, field: &Field) -> String {
        let mut why = match self.picks[..] {
            [(device, Some(score))] => self.reason_for_one(device, score, field),
            [(_, None)] => "it is unmeasured, since none of its views runs the benchmark, but a GPU goes before the CPU".to_owned(),
            _ => {
                let candidates = field.scored.len() + field.unmeasured.len();
                let cpu = if self.has_the_cpu() { ", and one is the CPU" } else { "" };
                format!("they are the best {} of {candidates} devices{cpu}", self.picks.len())
            }
        };
        if !self.occupied.is_empty() {
            why += &format!(". As fast, but in use by another job: {}", self.occupied.join(", "));
        }
        why
    }

    fn reason_for_one(&self, device: &Device, score: Score, field: &Field) -> String {
        let rate = format!("{:.1} million samples/s", score.rate / 1e6);
        match fastest(field.scored.iter().filter(|(other, _)| other.id != device.id)) {
            None => format!("it is the only device with a verified score, {rate}"),
            Some((rival, other)) if tie(&score, &other) && self.occupied.is_empty() => {
                format!("its {rate} tie with {}, and it comes first in the fixed order", rival.id)
            }
            Some((rival, other)) if tie(&score, &other) => {
                format!("its {rate} tie with {}", rival.id)
            }
            Some((rival, other)) => {
                let times = score.rate / other.rate;
                format!("it is the fastest: {rate}, {times:.1} times {}", rival.id)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rendercaps_model::Backend;

    use super::*;

    fn device(kind: Kind, id: &str) -> Device {
        let mut device = Device::made_up(Backend::OpenCl, kind, id);
        device.id = id.to_owned();
        device
    }

    fn ids<'a>(decision: &Decision<'a>) -> Vec<&'a str> {
        decision.picks.iter().map(|(device, _)| device.id.as_str()).collect()
    }

    fn steady(rate: f64) -> Score {
        Score { rate, spread: 0.0 }
    }

    #[test]
    fn scores_within_noise_go_to_the_preferred_device() {
        let devices = ["first", "second"].map(|id| device(Kind::Gpu, id));
        let winner = |second: f64, spread: f64| {
            let scored = vec![
                (&devices[0], Score { rate: 100.0, spread }),
                (&devices[1], Score { rate: second, spread }),
            ];
            ids(&Decision::of(&Field { scored, ..Field::default() }, 1, |_| Occupation::Idle))[0]
        };
        assert_eq!(winner(104.0, 0.0), "first");
        assert_eq!(winner(110.0, 0.0), "second");
        assert_eq!(winner(110.0, 0.06), "first");
        assert_eq!(winner(200.0, 0.9), "second");
    }

    #[test]
    fn an_unmeasured_gpu_goes_before_the_one_cpu_and_counts_as_an_average_gpu() {
        let [fast, slow, unknown] = ["fast", "slow", "unknown"].map(|id| device(Kind::Gpu, id));
        let [native, pocl] = ["native", "pocl"].map(|id| device(Kind::Cpu, id));
        let rates = [(&slow, 20.0), (&fast, 40.0), (&native, 10.0), (&pocl, 9.0)];
        let scored = rates.map(|(device, rate)| (device, steady(rate))).into();
        let field = Field { scored, unmeasured: vec![&unknown], ..Field::default() };
        let decision = Decision::of(&field, 9, |_| unreachable!("no GPU is left out"));
        assert_eq!(ids(&decision), ["fast", "slow", "unknown", "native"]);
        let shares: Vec<f64> = decision.with_shares().iter().map(|chosen| chosen.share).collect();
        assert_eq!(shares, [0.4, 0.2, 0.3, 0.1]);
    }
}
