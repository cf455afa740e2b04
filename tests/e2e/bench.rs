//! `rendercaps bench`.

use crate::prelude::*;

#[test]
fn right_devices_are_ranked_one_at_a_time_with_their_peaks_and_images() {
    let machine = machine_with_loader!();
    machine.icd(
        "one",
        machine.journalled(icd("One", [gpu("Slow view").at(1).computing(Compute::Slow(8))])),
    );
    machine.cuda(machine.journalled(cuda_driver([cuda_gpu("Quick view", 1)])));
    let results =
        machine.json(&["bench", "--require", "kind=gpu", "--save-images", "renders"])["results"]
            .take();

    assert_eq!(column(&results, "id"), ["cuda:0000:01:00.0", "opencl:one:0000:01:00.0"]);
    assert_eq!(column(&results, "verified"), ["true", "true"]);
    assert_eq!(column(&results, "work_group_multiple"), ["32", "64"]);
    // The fake takes at least a microsecond for an item, which bounds each figure from above.
    for (field, most) in
        [("score", 8e6), ("fp32_gflops", 131.1), ("fp64_gflops", 65.6), ("bandwidth_gbps", 1.03)]
    {
        assert!(
            (most / 1000.0..=most).contains(&results[0][field].as_f64().unwrap()),
            "{field}: {results}"
        );
    }
    let journal = std::fs::read_to_string(machine.path("journal")).unwrap();
    assert!(journal.rfind("cuLaunchKernel") < journal.find("clEnqueueNDRangeKernel"));
    assert!(
        std::fs::read(machine.path("renders/cuda_0000_01_00.0.png"))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
}

#[test]
fn whatever_goes_wrong_gives_an_error_and_no_score() {
    let machine = machine_with_loader!();
    let computing = |compute| icd("One", [gpu("Bad").computing(compute)]);
    let faulty = |at, action| icd("One", [gpu("Bad")]).with(at, action);
    for (driver, cause) in [
        (computing(Compute::WrongImage), "wrong image"),
        (computing(Compute::Unwritten), "unwritten image"),
        (computing(Compute::StopsWriting), "unwritten image"),
        (computing(Compute::WrongArithmetic), "wrong result: the fp32 kernel"),
        (
            faulty("clBuildProgram", Action::Fail(-11)),
            "CL_BUILD_PROGRAM_FAILURE (-11): line 1: the fake compiler is unwell",
        ),
        (faulty("clBuildProgram", Action::Abort), "crashed with SIGABRT in compiling the kernels"),
        (
            faulty("clCreateContext", Action::Fail(-2)),
            "clCreateContext failed: CL_DEVICE_NOT_AVAILABLE",
        ),
        (
            faulty("clEnqueueNDRangeKernel", Action::Fail(-5)),
            "the launch failed: CL_OUT_OF_RESOURCES",
        ),
        (faulty("clEnqueueNDRangeKernel", Action::Crash), "crashed with SIGSEGV in rendering"),
        (faulty("clEnqueueNDRangeKernel", Action::Hang), "hung in rendering"),
    ] {
        machine.icd("one", driver);
        let timeout = if cause.starts_with("hung") { "2" } else { "60" };
        let ran = machine.run(&[
            "bench",
            "--device",
            "bad",
            "--format",
            "json",
            "--bench-timeout",
            timeout,
        ]);
        ran.expect(1);
        let result = &ran.json()["results"][0];
        assert_eq!(
            (&result["score"], &result["verified"], &result["fp32_gflops"]),
            (&Value::Null, &json!(false), &Value::Null)
        );
        assert_contains!(result["error"], cause);
    }
}

#[test]
fn one_score_is_success_and_a_crashing_neighbour_does_not_spoil_it() {
    let machine = machine_with_loader!();
    machine.icd("bad", driver_of([]).with("load", Action::Crash));
    machine.icd("good", icd("Good", [gpu("Fine")]));
    machine.cuda(cuda_driver([cuda_gpu("Green", 1)]).with("cuModuleLoadDataEx", Action::Fail(218)));
    let ran = machine.run(&["bench", "--require", "kind=gpu"]);
    assert!(ran.expect(0).lines().nth(2).unwrap().starts_with("opencl:good:0 "), "{ran:?}");
    assert_contains!(
        ran.out,
        "no score: cuda:0000:01:00.0  Green\n  the kernels did not build: CUDA_ERROR_INVALID_PTX"
    );
}

#[test]
fn no_usable_device_gives_an_empty_ranking() {
    let ran = Machine::new().run(&["bench", "--require", "kind=gpu", "--format", "json"]);
    ran.expect(1);
    assert_eq!(ran.json()["results"], json!([]));
    assert_contains!(ran.err, "kind: needs gpu, has cpu");
}

#[test]
fn the_native_cpu_is_verified_too() {
    let result = Machine::new().json(&["bench"])["results"][0].take();
    assert_eq!((&result["id"], &result["verified"]), (&json!("cpu"), &json!(true)));
    assert!(
        ["score", "fp32_gflops", "fp64_gflops", "bandwidth_gbps"]
            .iter()
            .all(|field| result[field].as_f64() > Some(0.0))
    );
}

#[test]
fn the_lowest_limit_of_the_control_groups_is_the_memory_of_the_cpu() {
    const LIMIT: &str = "536870912\n";
    const NO_LIMIT_IN_V1: &str = "9223372036854771712\n";
    let memory = |groups: &str, mounts: &str, files: &[(&str, &str)]| {
        let machine = Machine::new();
        machine.write("system/proc/self/cgroup", groups);
        machine.write("system/proc/self/mountinfo", mounts);
        for (file, limit) in files {
            machine.write(&format!("system/sys/fs/cgroup/{file}"), limit);
        }
        machine.json(&["list", "--backend", "cpu"])["devices"][0]["memory_bytes"].as_u64().unwrap()
    };
    let nested = [
        ("a/memory.max", "1073741824\n"),
        ("a/b/memory.max", LIMIT),
        ("a/b/c/memory.max", "max\n"),
    ];
    assert_eq!(memory("0::/a/b/c\n", "", &nested), 512 << 20);
    assert_eq!(memory("0::/\n", "", &[("memory.max", LIMIT)]), 512 << 20);
    let hybrid = "5:cpu:/\n4:memory:/job/step\n0::/\n";
    let in_v1 = [
        ("memory/job/memory.limit_in_bytes", LIMIT),
        ("memory/job/step/memory.limit_in_bytes", NO_LIMIT_IN_V1),
    ];
    assert_eq!(memory(hybrid, "", &in_v1), 512 << 20);
    let in_container = "40 36 0:36 /job /sys/fs/cgroup/mem rw master:1 - cgroup cgroup rw,memory\n";
    assert_eq!(
        memory(hybrid, in_container, &[("mem/step/memory.limit_in_bytes", LIMIT)]),
        512 << 20
    );

    let whole = memory("", "", &[]);
    assert!(whole > 512 << 20);
    assert_eq!(memory("0::/other\n", "", &nested), whole);
    assert_eq!(memory("0::/../outside\n", "", &[("memory.max", LIMIT)]), whole);
    assert_eq!(memory(hybrid, "", &in_v1[1..]), whole);
}

#[test]
fn a_memory_limit_bounds_the_buffers_of_a_cpu_driver_but_not_of_a_gpu() {
    for (kind, is_bounded) in [("CL_DEVICE_TYPE_CPU", true), ("CL_DEVICE_TYPE_GPU", false)] {
        let machine = machine_with_loader!();
        machine.write("system/proc/self/cgroup", "0::/\n");
        machine.write("system/sys/fs/cgroup/memory.max", (256 << 20).to_string());
        let device = gpu("Roomy")
            .set("CL_DEVICE_TYPE", kind)
            .set("CL_DEVICE_GLOBAL_MEM_SIZE", "536870912")
            .set("CL_DEVICE_MAX_MEM_ALLOC_SIZE", "536870912");
        machine.icd("one", machine.journalled(icd("One", [device])));
        machine.run(&["bench", "--device", "roomy"]).expect(0);
        let journal = std::fs::read_to_string(machine.path("journal")).unwrap();
        let sizes =
            journal.lines().filter_map(|line| line.split_once(" allocate ")?.1.parse().ok());
        let largest: u64 = sizes.max().unwrap();
        assert_eq!(largest, if is_bounded { 16 << 20 } else { 64 << 20 });
    }
}
