//! Tells a render engine which CPU, OpenCL and CUDA devices a machine has, which are usable and
//! which is fastest, and why one is missing.
//!
//! ```standalone_crate
//! use rendercaps::{Report, Requirements};
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     rendercaps::init(); // First: drivers are loaded in copies of this program.
//!     let inventory = rendercaps::probe()?;
//!
//!     let listing = Requirements::new().memory(64 << 20).images().judge(&inventory);
//!     let session = listing.open_first()?;
//!     println!("rendering on {}", session.device().name);
//!
//!     print!("{}", Report::new(inventory).text());
//!     Ok(())
//! }
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Ask the drivers | [`probe`], or [`Probe`] for options |
//! | Read someone's report | [`read`], [`read_file`] |
//! | Filter devices | [`Requirements`], [`Rules`], [`Listing`] |
//! | Open one | [`Listing::open_first`], [`Inventory::open`], [`default_session`] |
//! | Find the fastest | [`Benchmark`], [`Listing::rank_by`] |
//! | Hand the choice to another program | [`Selection::variables`], [`ignore_earlier_selection`] |
//! | Explain a missing GPU | [`diagnose`] |
//! | Write or compare reports | [`Report`], [`diff`] |
//!
//! The library never prints. Drivers' fates, scores and decisions go to the `log` crate.

pub use rendercaps_device::{
    Backend, Benchmark, ChoiceError, ConditionError, Controller, Device, DeviceNode, Driver,
    DriverRole, DriverStatus, Finding, Inventory, Kind, Limits, Listing, LoadFault, Measurement,
    OpenClSession, OpenError, Origin, PciAddress, Platform, Probe, Properties, RankError,
    Requirements, Rules, RulesError, SelectError, Selection, Session, Severity, System, Value,
    Vendor, Verdict, WorkerError, Workers, default_session, diagnose, ignore_earlier_selection,
    init, init_without_faulty_drivers, opencl3, shutdown_default_session,
};
#[cfg(feature = "cust")]
pub use rendercaps_device::{CudaSession, cust};
pub use rendercaps_report::{Change, FORMAT_VERSION, ReadError, Report, diff, read, read_file};

/// Probes every backend with the default options. The program must have called [`init`].
pub fn probe() -> Result<Inventory, WorkerError> {
    Probe::new().run()
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Embedding;
