//! Opening a device in the engine's own process.

mod default;
mod guard;

pub use default::{default_session, shutdown_default_session};
pub(crate) use guard::check_guard;
pub use guard::init_without_faulty_drivers;

use crate::backend::Identity;
use crate::judge::device_in_environment;
use crate::select::outdate_score;
use crate::{ChoiceError, Device, Inventory, Kind, Listing, OpenClSession, WorkerError};

/// Why a device could not be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// Opening would load a driver that the probe saw crash, hang or conflict with another.
    #[error("cannot open {id}: that would load {culprit}, which {fault}")]
    FaultyDriver {
        /// The device.
        id: String,
        /// The driver's name in the inventory.
        culprit: String,
        /// What it did in the probe.
        fault: String,
    },
    /// The driver refused, or no longer offers the device.
    #[error("cannot open {id}: {cause}")]
    Driver {
        /// The device.
        id: String,
        /// What went wrong.
        cause: String,
    },
    /// CUDA devices open only with the `cust` feature.
    #[error("cannot open {id}: rendercaps was built without its `cust` feature")]
    NeedsCust {
        /// The device.
        id: String,
    },
    /// The inventory was read from a report, so its devices are not on this machine.
    #[error("the devices of a saved report cannot be opened or measured")]
    NotLive,
    /// No usable device was named, or none exists.
    #[error(transparent)]
    Choice(#[from] ChoiceError),
    /// The machine could not be probed.
    #[error(transparent)]
    Worker(#[from] WorkerError),
}

/// Why a caller's benchmark gave a device no score.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RankError<E> {
    /// The device did not open.
    #[error(transparent)]
    Open(OpenError),
    /// The caller's closure failed.
    #[error("{0}")]
    Closure(E),
    /// The closure returned infinity or NaN, as timing a launch that did nothing can.
    #[error("the score is not a finite number")]
    NotFinite,
}

#[derive(Debug)]
pub(crate) enum Handle {
    Cpu,
    OpenCl(OpenClSession),
    #[cfg(feature = "cust")]
    Cuda(crate::CudaSession),
}

/// An open device. Dropping it releases the context and the queue.
#[derive(Debug)]
pub struct Session {
    device: Device,
    handle: Handle,
}

impl Session {
    /// The device. The native CPU has nothing more to open.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The context and queue, if it is an OpenCL device.
    pub fn opencl(&self) -> Option<&OpenClSession> {
        if let Handle::OpenCl(session) = &self.handle { Some(session) } else { None }
    }

    /// The device and context, if it is a CUDA device.
    #[cfg(feature = "cust")]
    pub fn cuda(&self) -> Option<&crate::CudaSession> {
        if let Handle::Cuda(session) = &self.handle { Some(session) } else { None }
    }
}

impl Inventory {
    /// Opens one of this inventory's devices. It is found again by identity, not by index.
    ///
    /// This loads drivers into the calling process, so it refuses if that would load one that the
    /// probe saw crash or hang. If the driver refuses, the device's cached score is outdated.
    pub fn open(&self, device: &Device) -> Result<Session, OpenError> {
        check_guard(self, device)?;
        let opened = device.backend.implementation().open(&Identity::of(device, self));
        if let Err(OpenError::Driver { .. }) = opened {
            outdate_score(device);
        }
        let handle = opened?;
        log::info!("opened {} ({})", device.id, device.name);
        Ok(Session { device: device.clone(), handle })
    }
}

impl<'a> Listing<'a> {
    /// Opens the device that `RENDERCAPS_DEVICE` names, or else the first usable one that opens.
    /// It never benchmarks.
    pub fn open_first(&self) -> Result<Session, OpenError> {
        if let Some(which) = device_in_environment() {
            return self.open(&which);
        }
        self.expect_usable()?;
        let session = self.open_one_of(self.usable())?;
        if session.device.kind == Kind::Cpu {
            log::warn!(
                "falling back to the CPU ({}): no other usable device opens",
                session.device.id
            );
        }
        Ok(session)
    }

    /// Opens the device that [`choose`](Self::choose) gives, or if that view does not open,
    /// another usable view of the same hardware.
    pub fn open(&self, which: &str) -> Result<Session, OpenError> {
        let chosen = self.choose(which)?;
        let views = self
            .usable_hardware()
            .find(|views| views.iter().any(|view| view.device.id == chosen.id));
        let others = views
            .unwrap_or_default()
            .iter()
            .map(|view| view.device)
            .filter(|other| other.id != chosen.id);
        self.open_one_of(std::iter::once(chosen).chain(others))
    }

    /// The first that opens, or the most telling error.
    fn open_one_of(&self, devices: impl Iterator<Item = &'a Device>) -> Result<Session, OpenError> {
        let mut failure = None;
        for device in devices {
            match self.inventory().open(device) {
                Ok(session) => return Ok(session),
                Err(error) => {
                    log::info!("{}", crate::text::printable(&error.to_string()));
                    failure = failure
                        .filter(|earlier| !matches!(earlier, OpenError::NeedsCust { .. }))
                        .or(Some(error));
                }
            }
        }
        Err(failure.unwrap_or(ChoiceError::NoneUsable { candidates: Vec::new() }.into()))
    }

    /// Ranks the usable devices by the caller's own benchmark: the highest score first, and those
    /// without one last.
    ///
    /// Devices are opened one at a time in this process, as by [`Inventory::open`], and each is
    /// torn down before the next, also if `measure` fails or panics.
    pub fn rank_by<E>(
        &self,
        mut measure: impl FnMut(&Session) -> Result<f64, E>,
    ) -> Vec<(&'a Device, Result<f64, RankError<E>>)> {
        let mut score = |device| {
            let session = self.inventory().open(device).map_err(RankError::Open)?;
            Some(measure(&session).map_err(RankError::Closure)?)
                .filter(|score| score.is_finite())
                .ok_or(RankError::NotFinite)
        };
        let mut ranking: Vec<_> = self.usable().map(|device| (device, score(device))).collect();
        let key = |score: &Result<f64, _>| *score.as_ref().unwrap_or(&f64::NEG_INFINITY);
        ranking.sort_by(|(_, one), (_, other)| key(other).total_cmp(&key(one)));
        ranking
    }
}
