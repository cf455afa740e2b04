//! Running the benchmark's kernels through OpenCL.

use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};

use opencl3::device::CL_DEVICE_TYPE_CPU;
use opencl3::kernel::Kernel as ClKernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program as ClProgram;
use opencl3::types::CL_BLOCKING;
use rendercaps_model::text::from_driver;

use super::session::{OpenClSession, failed};
use crate::backend::identity::Identity;
use crate::driver_error::DriverError;
use crate::kernel::{GROUP, Kernel, Launch, Program, Target};
use crate::worker::Sink;

/// The start of a build log says what went wrong; the rest follows from it.
const KEPT_LOG: usize = 4096;

pub(super) struct Queue {
    /// Each with the largest work-group that it allows. A device without fp64 lacks that kernel.
    kernels: Vec<Result<(ClKernel, usize), DriverError>>,
    input: Option<Buffer<u32>>,
    output: Option<Buffer<u32>>,
    session: OpenClSession,
}

impl Queue {
    pub fn new(identity: &Identity, wanted: Program, sink: &mut Sink) -> Result<Self, DriverError> {
        sink.call("creating a context");
        let session = OpenClSession::open(identity)?;
        let device = session.device().id();

        sink.call("compiling the kernels");
        let mut program = ClProgram::create_from_source(session.context(), wanted.source())
            .map_err(|error| failed("clCreateProgramWithSource", error))?;
        let is_cpu = session.device().dev_type().is_ok_and(|kind| kind & CL_DEVICE_TYPE_CPU != 0);
        if let Err(error) = program.build(&[device], if is_cpu { "-D ON_A_PROCESSOR" } else { "" })
        {
            let log = program.get_build_log(device).unwrap_or_default();
            let log = from_driver(&log.as_bytes()[..log.len().min(KEPT_LOG)]);
            let message = format!("the kernels did not build: {error} ({}): {log}", error.0);
            return Err(DriverError::new("clBuildProgram", error.0, message));
        }
        let kernels = wanted.kernels().iter().map(|kernel| {
            let kernel = ClKernel::create(&program, kernel.name())
                .map_err(|error| failed("clCreateKernel", error))?;
            let largest_group = kernel.get_work_group_size(device).unwrap_or(0);
            Ok((kernel, largest_group.min(session.limits().max_work_item_sizes[0])))
        });
        Ok(Self { kernels: kernels.collect(), input: None, output: None, session })
    }

    fn allocate(&self, words: usize) -> Result<Buffer<u32>, DriverError> {
        // SAFETY: no host memory is involved.
        unsafe { Buffer::create(self.session.context(), CL_MEM_READ_WRITE, words, null_mut()) }
            .map_err(|error| failed("clCreateBuffer", error))
    }
}

/// opencl3's own `Drop` panics when a driver refuses a release, about which nothing can be done.
impl Drop for Queue {
    fn drop(&mut self) {
        for (kernel, _) in self.kernels.drain(..).flatten() {
            // SAFETY: the kernel is ours, and opencl3's `Drop` never runs on it.
            let _ = unsafe { cl3::kernel::release_kernel(ManuallyDrop::new(kernel).get()) };
        }
        release(self.input.take());
        release(self.output.take());
    }
}

fn release(buffer: Option<Buffer<u32>>) {
    if let Some(buffer) = buffer {
        // SAFETY: the buffer is ours, and opencl3's `Drop` never runs on it.
        let _ = unsafe { cl3::memory::release_mem_object(ManuallyDrop::new(buffer).get()) };
    }
}

impl Target for Queue {
    fn allocate_output(&mut self, words: usize) -> Result<(), DriverError> {
        self.output = Some(self.allocate(words)?);
        Ok(())
    }

    fn allocate_input(&mut self, words: usize, start: &[u32]) -> Result<(), DriverError> {
        release(self.input.take());
        let input = self.input.insert(self.allocate(words)?);
        if !start.is_empty() {
            // SAFETY: the write blocks, so the slice outlives it.
            unsafe { self.session.queue().enqueue_write_buffer(input, CL_BLOCKING, 0, start, &[]) }
                .map_err(|error| failed("clEnqueueWriteBuffer", error))?;
        }
        Ok(())
    }

    fn run(&mut self, launch: Launch) -> Result<(), DriverError> {
        let (kernel, largest_group) =
            self.kernels[launch.kernel.position()].as_ref().map_err(Clone::clone)?;
        let buffers = [&self.output, &self.input]
            .map(|buffer| buffer.as_ref().map_or(null_mut(), ClMem::get));
        let (items, group) = (launch.items as usize, GROUP as usize);
        // The kernels work with any group size, so a device that cannot take ours chooses its own.
        let group = if *largest_group >= group { &raw const group } else { null() };
        let queue = self.session.queue();
        // SAFETY: every kernel takes two buffers and three 32-bit numbers, in this order, and
        // the sizes are arrays of one.
        let run = || unsafe {
            (0..)
                .zip(&buffers)
                .try_for_each(|(position, buffer)| kernel.set_arg(position, buffer))?;
            (2..)
                .zip(&[launch.first, launch.tag, launch.parameter])
                .try_for_each(|(position, number)| kernel.set_arg(position, number))?;
            queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), &items, group, &[])?;
            queue.finish()
        };
        run().map_err(|error| failed("the launch", error))
    }

    fn read(&mut self, first: usize, words: &mut [u32]) -> Result<(), DriverError> {
        let output = self.output.as_ref().ok_or("there is no output buffer")?;
        // SAFETY: the read blocks, so the slice outlives it.
        let read = unsafe {
            self.session.queue().enqueue_read_buffer(output, CL_BLOCKING, 4 * first, words, &[])
        };
        read.map(drop).map_err(|error| failed("clEnqueueReadBuffer", error))
    }

    fn work_group_multiple(&self) -> Option<u64> {
        let (render, _) = self.kernels[Kernel::Render.position()].as_ref().ok()?;
        render
            .get_work_group_size_multiple(self.session.device().id())
            .ok()
            .filter(|&size| size > 0)
            .map(|size| size as u64)
    }
}
