//! Running the benchmark's kernels through CUDA.

use std::ffi::CString;

use super::api::{Address, Api, Function};
use crate::backend::Identity;
use crate::bench::{GROUP, Kernel, Launch, PTX, Target};
use crate::text::from_c_buffer;
use crate::worker::Sink;

const ATTRIBUTE_WARP_SIZE: u32 = 10;

pub(super) struct Gpu {
    api: Api,
    functions: Vec<Function>,
    warp_size: Option<u64>,
    input: Option<Address>,
    output: Address,
}

impl Gpu {
    pub fn new(identity: &Identity, sink: &mut Sink) -> Result<Self, String> {
        sink.call("starting the driver");
        let (api, ordinal) = super::query::locate(identity)?;
        let device = api.device(ordinal)?;
        sink.call("creating a context");
        api.enter_context(device)?;

        sink.call("compiling the kernels");
        let terminated = |text: &str| CString::new(text).map_err(|error| error.to_string());
        let mut log = vec![0; 8192];
        let module = api.load_module(&terminated(PTX)?, &mut log);
        let module = module.map_err(|error| {
            format!("the kernels did not build: {error}: {}", from_c_buffer(&log))
        })?;
        let functions =
            Kernel::ALL.iter().map(|kernel| Ok(api.function(module, &terminated(kernel.name())?)?));
        Ok(Self {
            functions: functions.collect::<Result<_, String>>()?,
            warp_size: api
                .attribute(device, ATTRIBUTE_WARP_SIZE)
                .ok()
                .and_then(|size| size.try_into().ok()),
            api,
            input: None,
            output: Address::default(),
        })
    }
}

impl Target for Gpu {
    fn allocate_output(&mut self, words: usize) -> Result<(), String> {
        self.output = self.api.allocate(4 * words)?;
        Ok(())
    }

    fn allocate_input(&mut self, words: usize, start: &[u32]) -> Result<(), String> {
        if let Some(old) = self.input.take() {
            self.api.free(old)?;
        }
        let input = *self.input.insert(self.api.allocate(4 * words)?);
        if !start.is_empty() {
            self.api.write(input, start)?;
        }
        Ok(())
    }

    fn run(&mut self, launch: Launch) -> Result<(), String> {
        let Launch { kernel, mut first, items, mut tag, mut parameter } = launch;
        let (mut output, mut input) = (self.output.0, self.input.unwrap_or_default().0);
        let mut arguments = [
            (&raw mut output).cast(),
            (&raw mut input).cast(),
            (&raw mut first).cast(),
            (&raw mut tag).cast(),
            (&raw mut parameter).cast(),
        ];
        // SAFETY: every kernel takes two addresses and three 32-bit numbers, in this order.
        Ok(unsafe {
            self.api.run(self.functions[kernel as usize], items / GROUP, GROUP, &mut arguments)
        }?)
    }

    fn read(&mut self, first: usize, words: &mut [u32]) -> Result<(), String> {
        Ok(self.api.read(Address(self.output.0 + 4 * first), words)?)
    }

    fn work_group_multiple(&self) -> Option<u64> {
        self.warp_size
    }
}
