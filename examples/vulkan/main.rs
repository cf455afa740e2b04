//! An engine that uses ash: it lets rendercaps choose, finds that device in its own instance, runs
//! a kernel and checks the result.
//!
//! ```text
//! cargo run --example vulkan -- [CONDITIONS]
//! ```

use std::error::Error;
use std::io::Cursor;

use rendercaps::ash::{self, vk};
use rendercaps::{Backend, Probe, Requirements};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ITEMS: u32 = 4096;
const BYTES: u64 = 4 * ITEMS as u64;
/// As in `squares.comp`.
const GROUP_SIZE: u32 = 64;

fn main() -> Result<()> {
    let probe = Probe::new().backends(&[Backend::Vulkan]);
    // SAFETY: this is the first thing that the program does, so it has no other threads.
    let inventory = unsafe { rendercaps::init_without_faulty_drivers(&probe) }?;
    let requirements = Requirements::new()
        .backends(&[Backend::Vulkan])
        .require("vulkan>=1.1")?
        .require(&std::env::args().nth(1).unwrap_or_default())?;
    let session = requirements.judge(&inventory).open_first()?;
    let vulkan = session.vulkan().ok_or("the device is not Vulkan's")?;

    // Here an engine adds the extensions for its window, and its layers.
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
    let request = vk::InstanceCreateInfo::default().application_info(&application);
    // SAFETY: the instance is made from this entry, and destroyed after all that is made from it.
    let results = unsafe {
        let instance = vulkan.entry().create_instance(&request, None)?;
        let physical = vulkan.physical_device_in(vulkan.entry(), &instance)?;
        let results = squares(&instance, physical)?;
        instance.destroy_instance(None);
        results
    };
    if !results.into_iter().eq((0..ITEMS).map(|item| item * item)) {
        return Err("the kernel's result is wrong".into());
    }
    println!("{ITEMS} results are right on {} ({})", session.device().id, session.device().name);
    Ok(())
}

/// From here on it is plain Vulkan. After an error the program ends, so nothing is cleaned up then.
///
/// # Safety
///
/// `physical` must belong to `instance`.
unsafe fn squares(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Vec<u32>> {
    // SAFETY: each object is used only with its own device, and destroyed once the queue is idle.
    unsafe {
        let families = instance.get_physical_device_queue_family_properties(physical);
        let family =
            families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let family = family.ok_or("no queue can compute")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let request = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        let device = instance.create_device(physical, &request, None)?;

        let memory_types = instance.get_physical_device_memory_properties(physical);
        let (buffer, memory) = readable_buffer(&device, memory_types.memory_types_as_slice())?;
        run_kernel(&device, family, buffer)?;
        let mapped = device.map_memory(memory, 0, BYTES, vk::MemoryMapFlags::empty())?;
        let results = std::slice::from_raw_parts(mapped.cast::<u32>(), ITEMS as usize).to_vec();

        device.destroy_buffer(buffer, None);
        device.free_memory(memory, None);
        device.destroy_device(None);
        Ok(results)
    }
}

/// # Safety
///
/// `types` must be the device's.
unsafe fn readable_buffer(
    device: &ash::Device,
    types: &[vk::MemoryType],
) -> Result<(vk::Buffer, vk::DeviceMemory)> {
    let readable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
    let request =
        vk::BufferCreateInfo::default().size(BYTES).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
    // SAFETY: the memory has the size and one of the types that the buffer needs.
    unsafe {
        let buffer = device.create_buffer(&request, None)?;
        let needs = device.get_buffer_memory_requirements(buffer);
        let fits = |&index: &usize| {
            needs.memory_type_bits & 1 << index != 0
                && types[index].property_flags.contains(readable)
        };
        let index = (0..types.len()).find(fits).ok_or("the host can read no memory")?;
        let request = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index as u32);
        let memory = device.allocate_memory(&request, None)?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        Ok((buffer, memory))
    }
}

/// # Safety
///
/// The device must have a queue of this family, and `buffer` must be its own.
unsafe fn run_kernel(device: &ash::Device, family: u32, buffer: vk::Buffer) -> Result<()> {
    const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
    const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
    let code = ash::util::read_spv(&mut Cursor::new(include_bytes!("squares.spv")))?;
    // SAFETY: the kernel writes `ITEMS` numbers, and nothing is destroyed before the queue is idle.
    unsafe {
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(STORAGE)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE)];
        let request = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let set_layouts = [device.create_descriptor_set_layout(&request, None)?];
        let request = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
        let layout = device.create_pipeline_layout(&request, None)?;
        let request = vk::ShaderModuleCreateInfo::default().code(&code);
        let module = device.create_shader_module(&request, None)?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"main");
        let request = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        let pipeline = device
            .create_compute_pipelines(vk::PipelineCache::null(), &[request], None)
            .map_err(|(_, error)| error)?[0];

        let sizes = [vk::DescriptorPoolSize { ty: STORAGE, descriptor_count: 1 }];
        let request = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let set_pool = device.create_descriptor_pool(&request, None)?;
        let request = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(set_pool)
            .set_layouts(&set_layouts);
        let sets = device.allocate_descriptor_sets(&request)?;
        let buffers = [vk::DescriptorBufferInfo { buffer, offset: 0, range: BYTES }];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(sets[0])
            .descriptor_type(STORAGE)
            .buffer_info(&buffers);
        device.update_descriptor_sets(&[write], &[]);

        let request = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        let command_pool = device.create_command_pool(&request, None)?;
        let request = vk::CommandBufferAllocateInfo::default()
            .command_pool(command_pool)
            .command_buffer_count(1);
        let commands = device.allocate_command_buffers(&request)?[0];
        device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
        device.cmd_bind_pipeline(commands, COMPUTE, pipeline);
        device.cmd_bind_descriptor_sets(commands, COMPUTE, layout, 0, &sets, &[]);
        device.cmd_dispatch(commands, ITEMS / GROUP_SIZE, 1, 1);
        let to_the_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        device.cmd_pipeline_barrier(
            commands,
            vk::PipelineStageFlags::COMPUTE_SHADER,
            vk::PipelineStageFlags::HOST,
            vk::DependencyFlags::empty(),
            &[to_the_host],
            &[],
            &[],
        );
        device.end_command_buffer(commands)?;

        let queue = device.get_device_queue(family, 0);
        let submission = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
        device.queue_submit(queue, &[submission], vk::Fence::null())?;
        device.queue_wait_idle(queue)?;

        device.destroy_command_pool(command_pool, None);
        device.destroy_descriptor_pool(set_pool, None);
        device.destroy_pipeline(pipeline, None);
        device.destroy_shader_module(module, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_descriptor_set_layout(set_layouts[0], None);
    }
    Ok(())
}
