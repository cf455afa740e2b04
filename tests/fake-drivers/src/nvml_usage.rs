//! What NVML says of other jobs. A device's handle is its index plus one.

use crate::cuda::export;
use crate::{DESCRIPTION, put};

const INSUFFICIENT_SIZE: i32 = 7;

export! {
    // `nvmlMemory_v2_t` is a version, then the total, reserved, free and used bytes.
    fn nvmlDeviceGetMemoryInfo_v2(handle: usize, info: *mut u64) {
        let device = &DESCRIPTION.cuda_devices[handle - 1];
        let (total, used) = (device.memory as u64, device.used_memory);
        put(info.add(1).cast(), [total, 0, total - used, used])
    }
    fn nvmlDeviceGetComputeRunningProcesses_v3(handle: usize, count: *mut u32, _processes: usize) {
        let processes = DESCRIPTION.cuda_devices[handle - 1].processes;
        put(count, processes);
        if processes > 0 { INSUFFICIENT_SIZE } else { 0 }
    }
}
