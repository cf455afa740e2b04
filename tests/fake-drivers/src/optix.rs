//! OptiX's one exported function.

use crate::DESCRIPTION;
use crate::cuda::export;

const UNSUPPORTED_ABI_VERSION: i32 = 7801;
const FUNCTION_TABLE_SIZE_MISMATCH: i32 = 7802;

/// The pointers in the table of the ABIs that the tests use.
fn pointers(abi: i32) -> Option<usize> {
    match abi {
        22 => Some(36),
        87 => Some(48),
        105 => Some(52),
        118 => Some(60),
        _ => None,
    }
}

export! {
    fn optixQueryFunctionTable(abi: i32, _count: u32, _keys: usize, _values: usize, table: *mut usize, bytes: usize) {
        match pointers(abi).filter(|_| abi <= DESCRIPTION.optix_abi) {
            None => UNSUPPORTED_ABI_VERSION,
            Some(count) if bytes != count * size_of::<usize>() => FUNCTION_TABLE_SIZE_MISMATCH,
            Some(count) => {
                table.write_bytes(1, count);
                0
            }
        }
    }
}
