//! In a worker: one device's trial. It makes a context, runs a small kernel and checks the result.

use serde::{Deserialize, Serialize};

use crate::backend::{Identity, implementation};
use crate::driver_error::DriverError;
use crate::kernel::{GROUP, Kernel, Launch, Program, Target};
use crate::measure::verify;
use crate::worker::Sink;

/// Several work-groups, and a tag that memory is unlikely to hold already.
const LAUNCH: Launch =
    Launch { kernel: Kernel::Trial, first: 0, items: 8 * GROUP, tag: 0xa5, parameter: 0 };

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub identity: Identity,
    /// Whether to give the context back before ending. Otherwise the worker's end does, sooner.
    pub releases: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Message {
    Passed,
    Failed(DriverError),
}

pub(crate) fn serve(request: serde_json::Value, sink: &mut Sink) {
    let Ok(Request { identity, releases }) = serde_json::from_value(request) else { return };
    let mut target = match implementation(identity.backend).target(&identity, Program::Trial, sink)
    {
        Ok(target) => target,
        Err(error) => return sink.send(&Message::Failed(error)),
    };
    match run(target.as_mut(), sink) {
        Ok(()) => sink.send(&Message::Passed),
        Err(error) => sink.send(&Message::Failed(error)),
    }
    if releases {
        drop(target);
    } else {
        std::mem::forget(target);
    }
}

fn run(target: &mut dyn Target, sink: &mut Sink) -> Result<(), DriverError> {
    let mut words = vec![0; LAUNCH.items as usize];
    sink.call("allocating memory");
    target.allocate_output(words.len())?;
    // The kernel reads nothing, but every kernel is given an input.
    target.allocate_input(GROUP as usize, &[])?;
    sink.call("running the kernel");
    target.run(LAUNCH)?;
    sink.call("checking the result");
    target.read(0, &mut words)?;
    Ok(verify::check(LAUNCH, 0, &words)?)
}
