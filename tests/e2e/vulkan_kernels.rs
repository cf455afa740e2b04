//! Running kernels through Vulkan: the benchmark and the trial.

use std::path::Path;

use crate::prelude::*;
use crate::vulkan_faults::{card, driver, has_vulkan_loader};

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

/// A machine with only this fake driver, or `None` if the test is to be skipped.
fn machine_with_fake(description: Description) -> Option<Machine> {
    if skipped_without("a Vulkan loader", has_vulkan_loader()) {
        return None;
    }
    let mut machine = Machine::new();
    machine.with_vulkan_loader();
    let manifest = machine.vulkan_manifest("card.json", &machine.library("card.so", description));
    machine.set("VK_ICD_FILENAMES", &manifest);
    Some(machine)
}

/// The trial of the machine's one Vulkan device.
fn trial(machine: &Machine) -> Value {
    let report = machine.json(&["report", "--try", "--timeout", "60"]);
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
    assert_eq!(trial(&machine)["outcome"], "passed");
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

    let trial = trial(&machine);
    assert_eq!(trial["outcome"], "failed");
    assert_eq!(trial["step"], "checking the result");
    assert_contains!(trial["message"], "got 1024 of 1024 values wrong");
}

#[test]
fn a_refusal_gives_the_trial_its_step_and_result_and_the_benchmark_no_score() {
    for (call, code, name, step) in [
        ("vkCreateDevice", -3, "INITIALIZATION_FAILED", "creating a context"),
        ("vkCreateComputePipelines", -1, "OUT_OF_HOST_MEMORY", "compiling the kernels"),
        ("vkAllocateMemory", -2, "OUT_OF_DEVICE_MEMORY", "allocating memory"),
        ("vkQueueWaitIdle", -4, "DEVICE_LOST", "running the kernel"),
    ] {
        let refusing = driver([card("Card", 1)]).with(call, Action::Fail(code));
        let Some(machine) = machine_with_fake(refusing) else { return };
        let cause = format!("{call}: VK_ERROR_{name} ({code})");

        let trial = trial(&machine);
        assert_eq!(
            (&trial["outcome"], &trial["step"], &trial["code"]),
            (&json!("failed"), &json!(step), &json!(code)),
            "{call}"
        );
        assert_contains!(trial["message"], cause);

        let result = machine.json(&["bench", "--backend", "vulkan"])["results"][0].take();
        assert_eq!(result["score"], Value::Null);
        assert_contains!(result["error"], cause);
    }
}

#[test]
fn the_trial_passes_only_if_the_device_computes_the_right_values() {
    for (compute, outcome) in [
        (Compute::default(), "passed"),
        (Compute::WrongArithmetic, "failed"),
        (Compute::Unwritten, "failed"),
    ] {
        let mut device = card("Card", 1);
        device.compute = compute;
        let Some(machine) = machine_with_fake(driver([device])) else { return };
        assert_eq!(trial(&machine)["outcome"], outcome);
    }
}

#[test]
fn a_compiler_that_crashes_is_caught_in_its_step() {
    let crashing = driver([card("Card", 1)]).with("vkCreateComputePipelines", Action::Crash);
    let Some(machine) = machine_with_fake(crashing) else { return };
    let trial = trial(&machine);
    assert_eq!(trial["outcome"], "crashed");
    assert_eq!(trial["step"], "compiling the kernels");
}
