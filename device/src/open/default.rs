//! The process-wide default session.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{OpenError, Session};
use crate::{Inventory, Probe, Requirements};

struct State {
    /// The hook's probe, so that a driver that hangs is waited for only once.
    probed: Option<Inventory>,
    session: Option<Arc<Session>>,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: Mutex<State> = Mutex::new(State { probed: None, session: None });
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn remember(inventory: &Inventory) {
    state().probed = Some(inventory.clone());
}

/// The process's default session, made on first use and shared by all threads.
///
/// It is [`Listing::open_first`](crate::Listing::open_first) under the default requirements, so it
/// never benchmarks. After a failure the next call tries again.
pub fn default_session() -> Result<Arc<Session>, OpenError> {
    // Held throughout, so that threads that arrive together wait for one session.
    let mut state = state();
    if let Some(session) = &state.session {
        return Ok(session.clone());
    }
    let inventory = state.probed.take().map_or_else(|| Probe::new().run(), Ok)?;
    let session = Arc::new(Requirements::new().judge(&inventory).open_first()?);
    Ok(state.session.insert(session).clone())
}

/// Lets go of the default session. The device is released once no thread holds it, and the next
/// call of [`default_session`] makes a new one.
pub fn shutdown_default_session() {
    let session = state().session.take();
    drop(session);
}
