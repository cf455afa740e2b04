//! The device model, driver probing, filtering, diagnosis and benchmark behind `rendercaps`.
//!
//! Engines depend on the `rendercaps` crate, which re-exports the promised part of this one.
//!
//! A [`Probe`] yields an [`Inventory`], which is plain data. [`Requirements::judge`] and
//! [`diagnose`] are pure functions of it. Only benchmarking and opening go back to a driver.

mod backend;
mod bench;
mod diagnose;
mod judge;
mod model;
mod open;
mod probe;
#[doc(hidden)]
pub mod property;
mod select;
mod system;
#[doc(hidden)]
pub mod text;
mod worker;

pub use backend::Backend;
#[cfg(feature = "cust")]
pub use backend::cuda::session::CudaSession;
pub use backend::opencl::session::{Limits, OpenClSession};
pub use bench::{Benchmark, Measurement};
#[cfg(feature = "cust")]
pub use cust;
pub use diagnose::{Finding, Severity, diagnose};
pub use judge::{ChoiceError, ConditionError, Listing, Requirements, Rules, RulesError, Verdict};
pub use model::*;
pub use open::{
    OpenError, RankError, Session, default_session, init_without_faulty_drivers,
    shutdown_default_session,
};
pub use opencl3;
pub use probe::Probe;
pub use select::{SelectError, Selection, ignore_earlier_selection};
#[doc(hidden)]
pub use system::{host_name, user_names};
pub use worker::{WorkerError, Workers, init};
