//! Running kernels through Vulkan: the benchmark and the trial.

use std::path::Path;

use crate::prelude::*;

/// Where `.ci/vulkan-drivers` puts the loader and Mesa.
const UNPACKED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/drivers/vulkan");

/// A machine with one of Mesa's real drivers, or `None` if the test is to be skipped.
fn machine_with_mesa(manifest: &str) -> Option<Machine> {
    if skipped_without("the drivers of .ci/vulkan-drivers", Path::new(UNPACKED).exists()) {
        return None;
    }
    let mut machine = Machine::new();
    machine.reveal("libvulkan.so.1");
    machine.set("LD_LIBRARY_PATH", &format!("{UNPACKED}/lib"));
    machine.set("VK_DRIVER_FILES", &format!("{UNPACKED}/usr/share/vulkan/icd.d/{manifest}"));
    Some(machine)
}

/// The trial of the machine's one Vulkan device.
fn trial(machine: &Machine, timeout: &str) -> Value {
    let report = machine.json(&["report", "--try", "--timeout", timeout]);
    item(&report["devices"], "backend", "vulkan")["trial"].clone()
}

#[test]
fn lavapipe_gets_a_verified_score_with_its_peaks_and_passes_the_trial() {
    let Some(machine) = machine_with_mesa("lvp_icd.json") else { return };
    let result = machine.json(&["bench", "--backend", "vulkan"])["results"][0].take();
    assert_eq!(result["id"], "vulkan:lavapipe:0");
    assert_eq!(result["verified"], true, "{result}");
    for field in ["score", "fp32_gflops", "fp64_gflops", "bandwidth_gbps", "work_group_multiple"] {
        assert!(result[field].as_f64() > Some(0.0), "{field}: {result}");
    }
    assert_eq!(trial(&machine, "60")["outcome"], "passed");
}

/// The shim stands in for the kernel's driver: every launch succeeds at once, and does nothing.
#[test]
fn radv_without_its_gpu_gets_no_score_and_fails_the_trial() {
    let Some(mut machine) = machine_with_mesa("radeon_icd.json") else { return };
    machine.set("LD_PRELOAD", &format!("{UNPACKED}/lib/libamdgpu_noop_drm_shim.so"));
    machine.set("AMDGPU_GPU_ID", "navi21");

    let ran = machine.run(&["bench", "--backend", "vulkan", "--format", "json"]);
    ran.expect(1);
    let result = &ran.json()["results"][0];
    assert_eq!(result["id"], "vulkan:radv:0000:04:00.0");
    assert_eq!((&result["score"], &result["verified"]), (&Value::Null, &json!(false)));
    assert_contains!(result["error"], "unwritten image");

    let trial = trial(&machine, "60");
    assert_eq!(trial["outcome"], "failed");
    assert_eq!(trial["step"], "checking the result");
    assert_contains!(trial["message"], "got 1024 of 1024 values wrong");
}
