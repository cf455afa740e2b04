//! The processor's model, cores, memory and instruction sets.

use rendercaps_model::Properties;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::system::{memory_limit, total_memory};

pub(super) fn collect() -> Properties {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let cpus = system.as_ref().map_or(&[][..], System::cpus);
    let first = cpus.first();

    let mut properties = Properties::default();
    for (name, text) in [
        ("CPU_MODEL", first.map(|cpu| cpu.brand())),
        ("CPU_VENDOR", first.map(|cpu| cpu.vendor_id())),
    ] {
        if let Some(text) = text.map(str::trim).filter(|text| !text.is_empty()) {
            properties.set(name, text.to_owned());
        }
    }
    let counts = [
        ("CPU_PHYSICAL_CORES", System::physical_core_count().ok().map(|count| count as u64)),
        ("CPU_LOGICAL_CORES", Some(cpus.len() as u64)),
        (
            "CPU_USABLE_THREADS",
            std::thread::available_parallelism().ok().map(|count| count.get() as u64),
        ),
        ("CPU_MEMORY", memory_limit().or_else(total_memory)),
    ];
    for (name, count) in counts {
        if let Some(count @ 1..) = count {
            properties.set(name, count);
        }
    }
    properties.set("CPU_INSTRUCTION_SETS", instruction_sets().join(" "));
    properties
}

/// Cycles' five come first, in its spelling.
fn instruction_sets() -> Vec<&'static str> {
    #[allow(unused_macros, reason = "other architectures have no list")]
    macro_rules! detected {
        ($detect:ident: $($feature:tt $name:literal),+) => {
            [$(std::arch::$detect!($feature).then_some($name)),+].into_iter().flatten().collect()
        };
    }
    cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => {
            detected!(is_x86_feature_detected:
                "sse2" "SSE2", "sse3" "SSE3", "sse4.1" "SSE41", "avx" "AVX", "avx2" "AVX2",
                "ssse3" "SSSE3", "sse4.2" "SSE42", "fma" "FMA", "f16c" "F16C", "bmi1" "BMI1",
                "bmi2" "BMI2", "avx512f" "AVX512F", "avx512dq" "AVX512DQ", "avx512bw" "AVX512BW",
                "avx512vl" "AVX512VL", "avx512bf16" "AVX512BF16", "avx512fp16" "AVX512FP16")
        }
        target_arch = "aarch64" => {
            detected!(is_aarch64_feature_detected:
                "neon" "NEON", "fp16" "FP16", "bf16" "BF16", "dotprod" "DOTPROD", "sve" "SVE", "sve2" "SVE2")
        }
        _ => Vec::new(),
    }
}
