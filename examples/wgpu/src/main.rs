//! An engine that uses wgpu: it lets rendercaps choose, finds that device among wgpu's adapters,
//! runs a kernel and checks the result.
//!
//! ```text
//! cargo run --manifest-path examples/wgpu/Cargo.toml -- [CONDITIONS]
//! ```

use std::error::Error;

use pollster::block_on;
use rendercaps::{Backend, Probe, Requirements, VulkanSession};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ITEMS: u32 = 4096;
const BYTES: u64 = 4 * ITEMS as u64;
const GROUP_SIZE: u32 = 64;
const KERNEL: &str = "
    @group(0) @binding(0) var<storage, read_write> squares: array<u32>;

    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) item: vec3<u32>) {
        squares[item.x] = item.x * item.x;
    }";

fn main() -> Result<()> {
    let probe = Probe::new().backends(&[Backend::Vulkan]);
    // SAFETY: this is the first thing that the program does, so it has no other threads.
    let inventory = unsafe { rendercaps::init_without_faulty_drivers(&probe) }?;
    let requirements = Requirements::new()
        .backends(&[Backend::Vulkan])
        .require(&std::env::args().nth(1).unwrap_or_default())?;
    let session = requirements.judge(&inventory).open_first()?;
    let vulkan = session.vulkan().ok_or("the device is not Vulkan's")?;

    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapters = block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN));
    let adapter = adapters.iter().find(|adapter| is_the_device(adapter, vulkan));
    let adapter = adapter.ok_or("wgpu does not offer the device")?;

    if !squares(adapter)?.into_iter().eq((0..ITEMS).map(|item| item * item)) {
        return Err("the kernel's result is wrong".into());
    }
    println!("{ITEMS} results are right on {} ({})", session.device().id, adapter.get_info().name);
    Ok(())
}

/// Compares handles in wgpu's own instance. A name would not tell two cards of one model apart.
fn is_the_device(adapter: &wgpu::Adapter, vulkan: &VulkanSession) -> bool {
    // SAFETY: the adapter keeps its instance alive, which wgpu made from this entry, and nothing
    // is destroyed.
    unsafe {
        let Some(adapter) = adapter.as_hal::<wgpu::hal::api::Vulkan>() else { return false };
        let instance = adapter.shared_instance();
        let wanted = vulkan.physical_device_in(instance.entry(), instance.raw_instance());
        wanted == Ok(adapter.raw_physical_device())
    }
}

/// From here on it is plain wgpu.
fn squares(adapter: &wgpu::Adapter) -> Result<Vec<u32>> {
    use wgpu::BufferUsages as Usage;

    let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
    let buffer = |usage| {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: BYTES, usage, mapped_at_creation: false };
        device.create_buffer(&descriptor)
    };
    let output = buffer(Usage::STORAGE | Usage::COPY_SRC);
    let readable = buffer(Usage::MAP_READ | Usage::COPY_DST);
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(KERNEL.into()),
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: output.as_entire_binding() }],
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bindings, &[]);
    pass.dispatch_workgroups(ITEMS / GROUP_SIZE, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&output, 0, &readable, 0, BYTES);
    queue.submit([encoder.finish()]);

    // If mapping fails, so does reading the range.
    readable.map_async(wgpu::MapMode::Read, .., |_| {});
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let bytes = readable.get_mapped_range(..)?;
    Ok(bytemuck::cast_slice(&bytes).to_vec())
}
