//! Each finding, and its absence.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;

use crate::prelude::*;

/// The findings, after checking their codes, the exit status, and that saved reports give the same.
#[track_caller]
fn findings(machine: &Machine, codes: &[&str]) -> String {
    let ran = machine.run(&["doctor", "--format", "json"]);
    let findings = ran.json()["findings"].take();
    assert_eq!(column(&findings, "code"), codes, "{findings:#}");
    ran.expect(column(&findings, "severity").contains(&"error".to_owned()).into());
    for format in ["json", "text"] {
        machine.run(&["report", "--format", format, "-o", "saved"]).expect(0);
        assert_eq!(
            column(&machine.json(&["doctor", "--from", "saved"])["findings"], "fix"),
            column(&findings, "fix"),
            "{format}"
        );
    }
    findings.to_string()
}

/// A machine with a healthy OpenCL CPU.
macro_rules! healthy_machine {
    () => {{
        let machine = machine_with_loader!();
        machine.icd("pocl", h100_icd(0));
        machine
    }};
}

#[test]
fn healthy_machines_get_no_finding() {
    let mut machine = healthy_machine!();
    machine.icd("mesa", driver_of([platform("rusticl", []), platform("Clover", [])]));
    machine.controller("0000:03:00.0", "1a03:2000", Some("ast"));
    machine.controller("0000:04:00.0", "1af4:1050", Some("virtio-pci"));
    machine.write("system/.dockerenv", "");
    assert_eq!(machine.run(&["doctor"]).expect(0), "No problems found.\n");
    machine.install_h100();
    machine.set("CUDA_VISIBLE_DEVICES", "0");
    machine.set("OCL_ICD_FILENAMES", &machine.path("lib/nvidia.so"));
    // Clover gives no address, and still accounts for its GPU.
    machine.controller("0000:05:00.0", "1002:67df", Some("amdgpu"));
    machine.icd("clover", icd("Old Mesa", [gpu("POLARIS10").set("CL_DEVICE_VENDOR", "AMD")]));
    findings(&machine, &[]);
}

#[test]
fn a_gpu_that_no_backend_offers_is_named_with_its_kernel_driver() {
    for (driver, advice) in [
        (None, "No kernel driver"),
        (Some("nouveau"), "nouveau has no CUDA"),
        (Some("vfio-pci"), "virtual machine"),
        (Some("nvidia"), "libcuda1"),
    ] {
        let machine = healthy_machine!();
        machine.controller("0000:01:00.0", "10de:2684", driver);
        machine.write("system/usr/share/misc/pci.ids", "1002  AMD\n\t2684  Other\n10de  NVIDIA Corporation\n# note\n\t2684  AD102 [GeForce RTX 4090]\n");
        let text = findings(&machine, &["gpu-not-offered"]);
        assert_contains!(
            text,
            format!(
                "AD102 [GeForce RTX 4090] at 0000:01:00.0 is offered by no backend; its kernel driver is {}",
                driver.unwrap_or("none")
            )
        );
        assert_contains!(text, advice);
        assert_eq!(machine.json(&["doctor", "--backend", "opencl"])["findings"], json!([]));
    }
}

#[test]
fn no_loader_and_no_icds_matter_only_beside_an_unused_gpu() {
    let machine = machine_with_loader!();
    assert_contains!(findings(&machine, &["opencl-no-icds"]), r#""severity":"note""#);
    machine.hide(&["libOpenCL.so.1"]);
    assert_contains!(findings(&machine, &["opencl-loader-missing"]), r#""severity":"note""#);
    machine.controller("0000:00:02.0", "8086:46a6", Some("i915"));
    assert_contains!(
        findings(&machine, &["gpu-not-offered", "opencl-loader-missing"]),
        "First follow the fix for opencl-loader-missing"
    );
}

#[test]
fn an_icd_that_does_not_load_comes_with_the_dynamic_loaders_message() {
    let machine = healthy_machine!();
    for (old, new, code, message) in [
        (&b"\x7fELF\x02"[..], &b"\x7fELF\x01"[..], "icd-wrong-architecture", "wrong ELF class"),
        (
            b"\0\0\0\0\x03\0",
            b"\0\0\0\0\x03\0\x16\0",
            "icd-wrong-architecture",
            "cannot open shared object",
        ),
        (
            b"libgcc_s.so.1",
            b"libabsent.so1",
            "icd-dependency-missing",
            "libabsent.so1: cannot open",
        ),
        (b"\x7fELF", b"text", "driver-failed", "invalid ELF header"),
        (b"clGetExtensionFunctionAddress", b"xx", "driver-failed", "not an OpenCL driver"),
    ] {
        machine.icd("vendor", icd("Vendor", [gpu("Lost")]));
        machine.patch("vendor.so", old, new);
        assert_contains!(findings(&machine, &[code]), message);
    }
    machine.write("vendors/vendor.icd", "libgone.so.1\n");
    assert_contains!(
        findings(&machine, &["icd-library-missing"]),
        "vendor.icd names the library libgone.so.1, which does not exist"
    );
    machine.write("vendors/vendor.icd", "");
    assert_contains!(findings(&machine, &["driver-failed"]), "the ICD file is empty");
    machine.icd(
        "vendor",
        driver_of([platform("Vendor", [gpu("Lost")]).set("CL_PLATFORM_EXTENSIONS", "")]),
    );
    assert_contains!(findings(&machine, &["driver-failed"]), "the ICD loader rejects it");
    machine.write("vendors/vendor.icd", "vendor.so\r\n");
    assert_contains!(machine.run(&["doctor"]).expect(1), "echo vendor.so | sudo tee");
}

#[test]
fn a_driver_that_is_installed_or_named_in_vain_is_found() {
    let mut machine = healthy_machine!();
    machine.library("libnvidia-opencl.so.1", h100_icd(1));
    assert_contains!(
        findings(&machine, &["icd-not-registered"]),
        "libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd"
    );
    machine.set("OCL_ICD_FILENAMES", "pocl.so:libnvidia-opencl.so.1");
    assert_contains!(
        findings(&machine, &["icd-variable-ignored"]),
        "echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd"
    );
    machine.write("vendors/nvidia.icd", "libnvidia-opencl.so.1\n");
    findings(&machine, &[]);
}

#[test]
fn a_loader_that_does_not_name_itself_takes_only_a_folder_with_a_slash() {
    let mut machine = Machine::new();
    machine.library("libOpenCL.so.1", Description::default());
    let library = machine.icd("one", icd("One", [gpu("Hidden")]));
    for (value, fix) in [
        ("vendors", "export OCL_ICD_VENDORS=vendors/"),
        ("vendors/one.icd", "cp vendors/one.icd "),
        (&library, "export OCL_ICD_FILENAMES="),
    ] {
        machine.set("OCL_ICD_VENDORS", value);
        assert_contains!(findings(&machine, &["icd-variable-ignored"]), fix);
    }
}

#[test]
fn ocl_icd_takes_a_folder_a_file_or_a_library() {
    let mut machine = machine_with_loader!();
    let library = machine.icd("one", icd("One", [gpu("Shown")]));
    for value in ["vendors", "vendors/one.icd", &library] {
        machine.set("OCL_ICD_VENDORS", value);
        findings(&machine, &[]);
        assert_eq!(machine.offered(&[]), ["opencl:one:0"]);
    }
    machine.set("OCL_ICD_VENDORS", "/absent");
    assert_contains!(
        machine.run(&["doctor"]).expect(1),
        "OCL_ICD_VENDORS names the library /absent"
    );
}

#[test]
fn the_fix_for_a_crashing_driver_works_when_pasted() {
    let machine = healthy_machine!();
    machine.icd("it's $(bad)", driver_of([]).with("load", Action::Crash));
    findings(&machine, &["driver-crashed"]);
    let fix =
        machine.json(&["doctor"])["findings"][0]["fix"].as_str().unwrap().replace("sudo ", "");
    // The one that changes only the shell, then the one that lasts.
    for command in [3, 1].map(|position| fix.split('`').nth(position).unwrap()) {
        let script = format!("{command} && {}/rendercaps doctor", build_folder().display());
        let ran = Ran::from(
            machine
                .program("sh", &["-c", &script])
                .env("TMPDIR", machine.path("home"))
                .output()
                .unwrap(),
        );
        assert_eq!(ran.expect(0), "No problems found.\n");
    }
    machine.cuda(cuda_driver([]).with("cuInit", Action::Hang));
    assert_contains!(machine.run(&["doctor", "--timeout", "1"]).expect(1), "error driver-hung");
}

#[test]
fn a_node_without_permission_is_named_with_its_group() {
    let machine = healthy_machine!();
    machine.controller("0000:03:00.0", "1002:744c", Some("amdgpu"));
    let nodes = ["dev/dri/renderD128", "dev/kfd", "dev/nvidia0"]
        .map(|node| machine.write(&format!("system/{node}"), ""));
    findings(&machine, &["gpu-not-offered"]);

    // Root may open anything, so there the command runs as another user, from a folder open to all.
    let is_root = fs::metadata(&nodes[0]).unwrap().uid() == 0;
    fs::set_permissions(machine.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    assert!(
        std::process::Command::new("cp")
            .arg(build_folder().join("rendercaps"))
            .arg(machine.path(""))
            .status()
            .unwrap()
            .success()
    );
    for node in &nodes {
        fs::set_permissions(node, fs::Permissions::from_mode(0o060)).unwrap();
        chown(node, None, is_root.then_some(4242)).unwrap();
    }
    let mut command = machine.program(machine.path("rendercaps"), &["doctor", "--format", "json"]);
    let found = Ran::from(
        if is_root { command.uid(65534).gid(65534) } else { &mut command }.output().unwrap(),
    )
    .json()["findings"]
        .take();
    assert_eq!(
        column(&found, "code"),
        ["gpu-not-offered", "node-permission", "node-permission", "node-permission"]
    );
    assert_contains!(found, if is_root { "sudo usermod -aG 4242 " } else { "sudo usermod -aG " });
    assert_contains!(found, "/dev/dri/renderD128");
}

#[test]
fn a_container_without_its_nodes_and_wsl_are_recognised() {
    let machine = healthy_machine!();
    machine.controller("0000:01:00.0", "10de:2684", Some("nvidia"));
    machine.write("system/run/.containerenv", "");
    assert_contains!(
        findings(&machine, &["gpu-not-offered", "container-nodes-missing"]),
        "--gpus all"
    );
    machine.write("system/dev/nvidiactl", "");
    machine.write("system/dev/nvidia-uvm", "");
    findings(&machine, &["gpu-not-offered"]);

    let machine = Machine::new();
    machine.write("system/proc/sys/kernel/osrelease", "5.15.153.1-microsoft-standard-WSL2\n");
    machine.controller("5a1f:00:00.0", "1414:008e", Some("dxgkrnl"));
    machine.cuda(cuda_driver([cuda_gpu("Green", 1)]));
    findings(&machine, &["wsl-no-opencl"]);
}

#[test]
fn variables_that_hide_devices_are_found() {
    for (variable, value, empty_platform, message) in [
        ("CUDA_VISIBLE_DEVICES", "", "Other", "set but empty, which is not the same as unset"),
        ("CUDA_VISIBLE_DEVICES", "7", "Other", "hides the NVIDIA devices"),
        (
            "ROCR_VISIBLE_DEVICES",
            "3",
            "AMD Accelerated Parallel Processing",
            "hides the AMD devices",
        ),
        ("GPU_DEVICE_ORDINAL", "3", "AMD Accelerated Parallel Processing", "hides the AMD devices"),
        ("POCL_DEVICES", "cuda", "Portable Computing Language", "hides the PoCL devices"),
        ("RUSTICL_ENABLE", "1", "rusticl", "takes the name of a Mesa driver"),
    ] {
        let mut machine = machine_with_loader!();
        machine.icd("one", icd(empty_platform, []));
        machine.cuda(cuda_driver([cuda_gpu("Green", 1)]));
        findings(&machine, &[]);
        machine.set(variable, value);
        let code = if variable == "RUSTICL_ENABLE" {
            "rusticl-not-enabled"
        } else {
            "variable-hides-devices"
        };
        assert_contains!(findings(&machine, &[code]), message);
    }
    let machine = Machine::new();
    machine.icd("mesa", icd("rusticl", []));
    machine.controller("0000:03:00.0", "1002:744c", Some("amdgpu"));
    assert_contains!(
        findings(&machine, &["gpu-not-offered", "rusticl-not-enabled"]),
        "export RUSTICL_ENABLE=radeonsi"
    );
}

#[test]
fn cuda_errors_come_with_their_causes() {
    let machine = healthy_machine!();
    machine.write(
        "system/proc/driver/nvidia/version",
        "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.104.05  Sat Aug 19 2023\n",
    );
    let library = machine.library("libcuda.so.550.54.14", Description::default());
    std::os::unix::fs::symlink(&library, machine.path("lib/libcuda.so.1")).unwrap();
    for (error, code, message) in [
        (34, "cuda-stub-library", format!("{library} is the toolkit's stub").as_str()),
        (802, "cuda-system-not-ready", "Fabric Manager"),
        (
            803,
            "cuda-driver-mismatch",
            "the kernel module is 535.104.05, but the library is 550.54.14",
        ),
        (804, "cuda-compat-unsupported", "cuda-compat"),
        (999, "cuda-unknown-error", "nvidia_uvm"),
        (3, "driver-failed", "CUDA_ERROR_NOT_INITIALIZED"),
    ] {
        machine.cuda(cuda_driver([]).with("cuInit", Action::Fail(error)));
        assert_contains!(findings(&machine, &[code]), message);
    }
}

#[test]
fn denied_devices_and_contradictions_are_found() {
    let machine = healthy_machine!();
    machine.icd(
        "one",
        driver_of([
            platform("Oclgrind", [gpu("Simulator")]),
            platform("Odd", [gpu("Boaster").set("CL_DEVICE_MAX_MEM_ALLOC_SIZE", "1073741824")]),
        ]),
    );
    assert_contains!(
        findings(&machine, &["contradictory-answers", "device-denied"]),
        "its largest buffer, 1 GiB, is above its total memory, 128 MiB"
    );
    assert_eq!(
        column(
            &machine.json(&["doctor", "--rules", &data("version-1/rules.toml")])["findings"],
            "code"
        ),
        ["contradictory-answers"]
    );
}

#[test]
fn ocl_icd_reads_only_the_first_line_of_an_icd_file() {
    let machine = machine_with_loader!();
    machine.icd("one", icd("One", [gpu("Shown")]));
    let licence = "# a long comment\n".repeat(1000);
    for rest in ["\n", "# a comment\n", "libgone.so", &licence] {
        machine.write("vendors/one.icd", format!("one.so\n{rest}"));
        findings(&machine, &[]);
    }
    machine.icd("bad", driver_of([]).with("load", Action::Crash));
    findings(&machine, &["driver-crashed"]);
    assert_eq!(machine.offered(&[]), ["opencl:one:0"]);

    // A driver that the loader never sees cannot crash it.
    for start in ["\n", "# a comment\n"] {
        machine.write("vendors/bad.icd", format!("{start}bad.so\n"));
        assert_contains!(findings(&machine, &["icd-library-missing"]), "echo bad.so | sudo tee");
    }
}

#[test]
fn other_loaders_take_a_whole_icd_file_for_the_name() {
    let machine = Machine::new();
    machine.library("libOpenCL.so.1", Description::default());
    machine.icd("one", icd("One", [gpu("Hidden")]));
    for text in ["one.so\n\n", "one.so\n# a comment\n", "# a comment\r\none.so\r\n"] {
        machine.write("vendors/one.icd", text);
        assert_contains!(findings(&machine, &["icd-library-missing"]), "echo one.so | sudo tee");
    }
}

/// Gives the machine a copy of ocl-icd that was built for `folder`, and no variable that overrides it.
fn build_loader_for(machine: &Machine, folder: &str) -> impl Fn(&str) -> Value {
    let report = machine.json(&["report", "--no-redact"]);
    let loader = item(&report["drivers"], "role", "loader")["path"].as_str().unwrap();
    fs::copy(loader, machine.path("lib/libOpenCL.so.1")).unwrap();
    machine.patch("libOpenCL.so.1", b"/etc/OpenCL/vendors\0", format!("{folder}\0").as_bytes());
    |command| {
        let mut command = machine.command(&[command, "--format", "json"]);
        Ran::from(command.env_remove("OCL_ICD_VENDORS").output().unwrap()).json()
    }
}

/// What a report may say of the real machine's drivers, which such a loader does not look for.
fn without_never_loaded(findings: &Value) -> Vec<String> {
    column(findings, "code").into_iter().filter(|code| code != "icd-never-loaded").collect()
}

#[test]
fn a_loader_with_a_folder_of_its_own_is_followed_there() {
    let machine = machine_with_loader!();
    let run = build_loader_for(&machine, "own/OpenCL/vendors");
    machine.library("libpocl.so.2", icd("One", [gpu("Shown")]));
    machine.write("own/OpenCL/vendors/one.icd", "libpocl.so.2\n");
    let report = run("report");
    assert_eq!(without_never_loaded(&report["findings"]), [""; 0]);
    assert_eq!(item(&report["devices"], "name", "Shown")["driver"], "own/OpenCL/vendors/one.icd");

    machine.library("bad.so", driver_of([]).with("load", Action::Crash));
    machine.write("own/OpenCL/vendors/bad.icd", "bad.so\n");
    let report = run("report");
    assert_eq!(without_never_loaded(&report["findings"]), ["driver-crashed"]);
    assert_eq!(item(&report["drivers"], "name", "bad.icd")["status"], "crashed");
    assert_eq!(column(&run("list")["devices"], "id"), ["opencl:one:0", "cpu"]);
}

#[test]
fn a_driver_that_the_loader_never_loaded_is_not_called_rejected() {
    if skipped_without("PoCL", fs::exists("/etc/OpenCL/vendors/pocl.icd").unwrap()) {
        return;
    }
    // The second folder cannot be recognised in the loader's file.
    for (folder, fix) in [
        ("own/OpenCL/vendors", "pocl.icd"),
        ("elsewhere", "export OCL_ICD_VENDORS=/etc/OpenCL/vendors/"),
    ] {
        let machine = machine_with_loader!();
        let findings = build_loader_for(&machine, folder)("doctor")["findings"].take();
        assert_eq!(column(&findings, "code"), ["icd-never-loaded"], "{findings:#}");
        assert_eq!(findings[0]["severity"], "note");
        assert_contains!(findings[0]["fix"], fix);
    }
}
