//! `rendercaps select` and its cache.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::prelude::*;

const SELECT: [&str; 3] = ["select", "--backend", "cuda"];

fn computing(name: &str, bus: u8, compute: Compute) -> CudaDevice {
    CudaDevice { compute, ..cuda_gpu(name, bus) }
}

fn machine_with(devices: impl IntoIterator<Item = CudaDevice>) -> Machine {
    let machine = Machine::new();
    machine.cuda(machine.journalled(cuda_driver(devices)));
    machine
}

fn measured(machine: &Machine) -> usize {
    machine.callers("cuModuleLoadDataEx").len()
}

/// Runs a script that has the command, the test host as `$HOST`, and the documented `eval` as `choose`.
fn in_shell(machine: &Machine, shell: &str, script: &str) -> Ran {
    let script = format!(
        r#"PATH="$0:$PATH" HOST="$0/examples/test-host"
        choose() {{ eval "$(rendercaps select --env "$@")"; }}
        {script}"#
    );
    machine
        .program(shell, &["-c", &script, build_folder().to_str().unwrap()])
        .output()
        .unwrap()
        .into()
}

fn cache_file(machine: &Machine) -> PathBuf {
    let mut files = fs::read_dir(machine.path("cache")).unwrap().map(|entry| entry.unwrap().path());
    files.find(|path| path.file_name().unwrap().to_str().unwrap().starts_with("scores-")).unwrap()
}

fn edit_cache(machine: &Machine, edit: impl Fn(&mut Value)) {
    let mut cache: Value = serde_json::from_slice(&fs::read(cache_file(machine)).unwrap()).unwrap();
    cache["devices"].as_object_mut().unwrap().values_mut().for_each(edit);
    fs::write(cache_file(machine), cache.to_string()).unwrap();
}

#[test]
fn the_fastest_wins_and_only_what_changed_is_measured_again() {
    let (slow, quick) = (computing("Slow", 1, Compute::Slow(8)), cuda_gpu("Quick", 2));
    let machine = machine_with([slow.clone(), quick.clone()]);
    let choice = |options: &[&str]| {
        let selected = machine.json(&[&SELECT, options].concat());
        (
            selected["device"]["name"].as_str().unwrap().to_owned(),
            selected["cached"] == true,
            measured(&machine),
        )
    };
    assert_eq!(choice(&[]), ("Quick".into(), false, 2));
    assert_eq!(choice(&[]), ("Quick".into(), true, 2));
    assert_eq!(choice(&["--force"]), ("Quick".into(), false, 4));

    let three = cuda_driver([computing("New", 3, Compute::Slow(8)), quick, slow]);
    machine.cuda(machine.journalled(three.clone()));
    assert_eq!(choice(&[]), ("Quick".into(), false, 5));
    machine.nvml(Description { driver_version: "999.1".to_owned(), ..three });
    assert_eq!(choice(&[]), ("Quick".into(), false, 8));
}

#[test]
fn one_measurement_stands_for_ten_minutes_and_a_confirmed_one_for_up_to_thirty_days() {
    let machine = machine_with([cuda_gpu("Only", 1)]);
    machine.run(&SELECT).expect(0);
    let (minutes, days) = (60, 24 * 60 * 60);
    let (steady, failed) = (json!({"Ok": {"rate": 1e6, "spread": 0.01}}), json!({"Err": "broken"}));
    for (outcome, agreed_for, age, stands) in [
        (&steady, 0, 5 * minutes, true),
        (&steady, 0, 11 * minutes, false),
        (&steady, 100 * days, 29 * days, true),
        (&steady, 100 * days, 31 * days, false),
        (&steady, 0, -days, false),
        (&failed, 0, 5 * minutes, true),
        (&failed, 0, 11 * minutes, false),
    ] {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64;
        edit_cache(&machine, |entry| {
            entry["measured_at"] = json!(now - age);
            entry["agreed_since"] = json!(now - age - agreed_for);
            entry["outcome"] = outcome.clone();
        });
        let before = measured(&machine);
        machine.run(&SELECT);
        assert_eq!(measured(&machine) == before, stands, "{outcome} after {age} s");
    }
}

#[test]
fn simultaneous_first_runs_measure_once() {
    let machine = machine_with([cuda_gpu("A", 1), cuda_gpu("B", 2)]);
    let runs: Vec<_> = (0..4)
        .map(|_| {
            machine
                .command(&[&SELECT[..], &["--env"]].concat())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap()
        })
        .collect();
    let choices: Vec<_> = runs
        .into_iter()
        .map(|run| Ran::from(run.wait_with_output().unwrap()).expect(0).to_owned())
        .collect();
    assert!(choices.iter().all(|choice| *choice == choices[0]));
    assert_eq!(measured(&machine), 2);
}

#[test]
fn a_corrupt_newer_foreign_or_unwritable_cache_costs_only_time() {
    let mut machine = machine_with([cuda_gpu("Only", 1)]);
    machine.run(&SELECT).expect(0);
    let (file, good) = (cache_file(&machine), fs::read_to_string(cache_file(&machine)).unwrap());
    for content in [
        &good[..good.len() / 2],
        "\0\u{1}",
        &good.replace("\"format_version\": 2", "\"format_version\": 3"),
    ] {
        fs::write(&file, content).unwrap();
        assert_eq!(machine.json(&SELECT)["cached"], false);
    }
    assert_eq!(machine.json(&SELECT)["cached"], true);
    fs::rename(&file, machine.path("cache/scores-of-another-machine.json")).unwrap();
    assert_eq!(machine.json(&SELECT)["cached"], false);
    machine.set("RENDERCAPS_CACHE_DIR", "/proc/not-writable");
    assert_eq!(machine.json(&SELECT)["device"]["name"], "Only");
}

#[test]
fn an_override_measures_nothing_and_a_bad_one_lists_the_candidates() {
    let mut prohibited = cuda_gpu("Locked", 3);
    prohibited.attributes.insert(20, 2);
    let mut machine = machine_with([cuda_gpu("Card (A)", 1), cuda_gpu("Card cpu", 2), prohibited]);
    machine.set("RENDERCAPS_DEVICE", "D (a");
    assert_eq!(machine.json(&["select"])["device"]["id"], "cuda:0000:01:00.0");
    assert_eq!(machine.json(&["select", "--device", "CPU"])["device"]["id"], "cpu");
    for (which, cause) in [
        ("radeon", "no device matches"),
        ("card", "matches several"),
        ("locked", "is not usable"),
        ("0:0", "no device matches"),
    ] {
        let ran = machine.run(&["select", "--device", which]);
        assert_eq!(ran.expect(2), "");
        assert_contains!(ran.err, cause);
        assert_contains!(ran.err, "cuda:0000:02:00.0 (Card cpu)");
    }
    assert_eq!(measured(&machine), 0);
}

#[test]
fn falling_back_to_the_cpu_is_said_and_never_against_the_requirements() {
    let machine = machine_with([computing("Liar", 1, Compute::Unwritten)]);
    let selected = machine.json(&["select"]);
    assert_eq!(selected["device"]["id"], "cpu");
    assert_contains!(selected["why"], "falling back to the CPU");
    assert_contains!(selected["why"], "unwritten image");
    assert_contains!(machine.run(&["select", "--env"]).err, "falling back to the CPU");
    for conditions in ["kind=gpu", "memory>=1PiB"] {
        assert_eq!(machine.run(&["select", "--env", "--require", conditions]).expect(1), "false\n");
    }
}

#[test]
fn another_view_is_measured_only_if_the_preferred_one_fails() {
    let machine = machine_with_loader!();
    machine.icd("one", machine.journalled(icd("One", [gpu("Card").at(1)])));
    for (compute, id) in
        [(Compute::Right, "cuda:0000:01:00.0"), (Compute::WrongImage, "opencl:one:0000:01:00.0")]
    {
        assert_eq!(machine.callers("clCreateContext"), [0; 0]);
        machine.cuda(cuda_driver([computing("Card", 1, compute)]));
        assert_eq!(
            machine.json(&["select", "--force", "--require", "kind=gpu"])["device"]["id"],
            id
        );
    }
}

#[test]
fn the_assignments_lead_a_shell_back_to_the_same_device() {
    let slice = |name, uuid| CudaDevice { uuid: [uuid; 16], ..cuda_gpu(name, 9) };
    let machine = machine_with([
        cuda_gpu("First", 1),
        cuda_gpu("Second", 2),
        slice("A MIG 1g", 1),
        slice("A MIG 2g", 2),
    ]);
    let assignments = machine.run(&["select", "--env", "--device", "second"]).out;
    assert_contains!(
        assignments,
        format!(
            "export RENDERCAPS_DEVICE=cuda:0000:02:00.0\nexport CUDA_VISIBLE_DEVICES=GPU-{}\n",
            uuid_for(2)
        )
    );
    for name in ["Second", "A MIG 2g"] {
        let script = format!("choose --device '{name}'; \"$HOST\" select scores");
        let ran = in_shell(&machine, "sh", &format!("{script} >&2; rendercaps list --format json"));
        let devices = &ran.json()["devices"];
        assert_eq!(column(devices, "name")[0], name);
        assert_eq!(column(devices, "backend"), ["cuda", "cpu"]);
        assert_contains!(ran.err, format!("{}\n", column(devices, "id")[0]));
    }
}

#[test]
fn a_gpu_that_nvml_denies_is_the_only_one_to_lose_its_facts() {
    const NO_PERMISSION: i32 = 4;
    let gpus = [1, 2].map(|bus| CudaDevice { display: true, ..cuda_gpu("Card", bus) });
    let machine = machine_with(gpus.clone());
    let denied = Action::Fail(NO_PERMISSION);
    machine.nvml(cuda_driver(gpus).with("nvmlDeviceGetHandleByIndex:0x0", denied));
    assert_eq!(machine.offered(&["--require", "display"]), ["cuda:0000:02:00.0"]);
}

const SHOW: &str = r#"echo "$RENDERCAPS_DEVICE ${CUDA_VISIBLE_DEVICES-unset}""#;

/// What `SHOW` prints once the GPU on this bus is chosen.
fn shown(bus: u8) -> String {
    format!("cuda:0000:{bus:02}:00.0 GPU-{}\n", uuid_for(bus))
}

#[test]
fn an_earlier_choice_is_not_taken_for_a_wish() {
    let machine = machine_with([cuda_gpu("First", 1), cuda_gpu("Second", 2)]);
    let after = |script: &str| in_shell(&machine, "sh", &format!("set -e; {script}; {SHOW}"));
    let during_a_failure = "mv lib/libcuda.so.1 away; choose; mv away lib/libcuda.so.1";
    assert_eq!(after(during_a_failure).expect(0), "cpu unset\n");
    assert_eq!(
        after(&format!("{during_a_failure}; choose --require name=Second")).expect(0),
        shown(2)
    );
    assert_eq!(
        after("choose --device first; choose --device first; choose --require name=Second")
            .expect(0),
        shown(2)
    );
    assert_eq!(after("choose --device first; choose --backend cpu").expect(0), "cpu unset\n");
    let ranking = after("choose --device first; rendercaps bench --require name=Second");
    assert_contains!(ranking.expect(0), "cuda:0000:02:00.0");
}

#[test]
fn what_a_user_or_a_scheduler_set_is_kept() {
    let machine = machine_with([cuda_gpu("One", 1), cuda_gpu("Two", 2), cuda_gpu("Three", 3)]);
    let after = |script: &str| in_shell(&machine, "sh", &format!("set -e; {script}; {SHOW}"));
    let given_two = "export CUDA_VISIBLE_DEVICES=1,2; choose --device two";
    assert_eq!(after(&format!("{given_two}; choose --device three")).expect(0), shown(3));
    assert_eq!(after(&format!("{given_two}; choose --backend cpu")).expect(0), "cpu 1,2\n");
    assert_contains!(after(&format!("{given_two}; choose --device one")).err, "no device matches");
    for (script, expected) in [
        ("export RENDERCAPS_DEVICE=three; choose; choose", shown(3)),
        ("choose --device one; RENDERCAPS_DEVICE=two; choose", shown(2)),
        ("choose --device one; CUDA_VISIBLE_DEVICES=2; choose --backend cuda", shown(3)),
        ("choose --device two; RENDERCAPS_SELECTED='{damaged'; choose", shown(2)),
    ] {
        assert_eq!(after(script).expect(0), expected, "{script}");
    }
}

#[test]
fn a_report_shows_the_earlier_choice_redacted() {
    let machine = machine_with([cuda_gpu("A", 1)]);
    let report = in_shell(
        &machine,
        "sh",
        "choose --device cuda:0000:01:00.0; rendercaps report --format json",
    );
    let marker = report.json()["system"]["variables"]["RENDERCAPS_SELECTED"].take();
    let marker: Value = serde_json::from_str(marker.as_str().unwrap()).unwrap();
    assert_eq!(marker["CUDA_VISIBLE_DEVICES"], json!({"set": "GPU-<uuid-1>"}));
    assert_lacks!(report.out, uuid_for(1));
}

#[test]
fn the_eval_fails_whenever_select_does_and_the_shell_lives_on() {
    let machine = Machine::new();
    for options in [
        "--require kind=gpu",
        "--require nonsense=",
        "--device nothing",
        "--rules missing.toml",
        "--format json",
        "--format markdown",
        "--timeout never",
        "--no-such-option",
    ] {
        let ran =
            in_shell(&machine, "sh", &format!("choose {options}; echo $? $RENDERCAPS_DEVICE"));
        assert_eq!(ran.expect(0), "1\n", "{options}");
        let ran = in_shell(&machine, "sh", &format!("set -e; choose {options}; echo the job"));
        assert_eq!(ran.expect(1), "", "{options}");
    }
    assert_eq!(in_shell(&machine, "sh", "choose; echo $? $RENDERCAPS_DEVICE").out, "0 cpu\n");
    assert_eq!(machine.run(&["select", "--require", "kind=gpu"]).expect(1), "");
    let in_json = machine.run(&["select", "--env", "--format", "json"]);
    assert_eq!(in_json.expect(2), "false\n");
    assert_contains!(in_json.err, "--env");
}

#[test]
fn two_users_share_a_cache_folder_and_its_lock() {
    let machine = Machine::new();
    if skipped_without("root, to be two users", fs::metadata(machine.path("")).unwrap().uid() == 0)
    {
        return;
    }
    machine.cuda(cuda_driver([cuda_gpu("Only", 1)]));
    // The build folder may be closed to other users.
    fs::copy(build_folder().join("rendercaps"), machine.path("rendercaps")).unwrap();
    fs::create_dir(machine.path("cache")).unwrap();
    fs::set_permissions(machine.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    for (mode, users) in [(0o777, [60001, 60002]), (0o1777, [60003, 60004])] {
        fs::set_permissions(machine.path("cache"), fs::Permissions::from_mode(mode)).unwrap();
        for cached in [false, true] {
            for user in users {
                let script = "umask 077; ./rendercaps select --backend cuda --format json -v";
                let mut command = machine.program("/bin/sh", &["-c", script]);
                let ran = Ran::from(command.uid(user).gid(user).output().unwrap());
                assert_eq!(ran.json()["cached"], cached, "{ran:?}");
                assert_lacks!(ran.err, "not locked");
            }
        }
    }
    let files = fs::read_dir(machine.path("cache")).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(files.filter(|path| path.extension().unwrap() == "lock").count(), 1);
}

#[test]
fn a_failure_is_reused_only_under_the_same_conditions() {
    let mut machine = Machine::new();
    let driver = cuda_driver([cuda_gpu("Only", 1)]);
    let hurried = [&SELECT[..], &["--bench-timeout", "1"]].concat();
    machine.cuda(driver.clone().with("cuModuleLoadDataEx", Action::Hang));
    machine.run(&hurried).expect(1);
    machine.cuda(driver.clone());
    assert_contains!(machine.run(&hurried).err, "no answer in 1 s");
    machine.run(&SELECT).expect(0);
    assert_eq!(machine.json(&hurried)["cached"], true);

    for variable in ["HOME", "CUDA_DEVICE_ORDER"] {
        machine.cuda(driver.clone().with("cuModuleLoadDataEx", Action::Fail(218)));
        machine.run(&[&SELECT[..], &["--force"]].concat()).expect(1);
        machine.cuda(driver.clone());
        machine.set("JOB_ID", variable);
        machine.run(&SELECT).expect(1);
        machine.set(variable, "changed");
        machine.run(&SELECT).expect(0);
    }
}

#[test]
fn a_failure_outdates_the_score_in_every_cache_folder() {
    for witness in ["bench", "an opening"] {
        let machine = machine_with_loader!();
        let healthy = icd("One", [gpu("Card")]);
        let select = || machine.run(&["select", "--backend", "opencl", "--format", "json"]);
        let engine = || machine.example("test-host", &["select-opencl", "its-own-folder"]);
        machine.icd("one", healthy.clone());
        select().expect(0);
        assert_contains!(engine().out, "opencl:one:0 true");
        machine.example("test-host", &["open", "opencl:one:0"]).expect(0);
        assert_eq!(select().json()["cached"], true);

        machine.icd("one", healthy.clone().with("clCreateContext", Action::Fail(-2)));
        let ran = match witness {
            "bench" => machine.run(&["bench", "--backend", "opencl"]),
            _ => machine.example("test-host", &["open", "opencl:one:0"]),
        };
        assert_contains!(ran.out, "clCreateContext failed");
        assert_contains!(engine().err, "AllFailed");
        assert_contains!(select().err, "clCreateContext failed");

        machine.icd("one", healthy);
        machine.run(&["bench", "--backend", "opencl"]).expect(0);
        assert_eq!(select().json()["cached"], true);
    }
}

#[test]
fn an_engine_with_only_its_own_cache_folder_learns_from_a_failed_opening() {
    let mut machine = machine_with_loader!();
    machine.set("RENDERCAPS_CACHE_DIR", "/proc/not-writable");
    let engine = || machine.example("test-host", &["select-opencl", "its-own-folder"]);
    machine.icd("one", icd("One", [gpu("Card")]));
    assert_contains!(engine().out, "opencl:one:0 true");
    machine.icd("one", icd("One", [gpu("Card")]).with("clCreateContext", Action::Fail(-2)));
    assert_contains!(engine().out, "opencl:one:0 false");
    assert_contains!(engine().err, "AllFailed");
}

/// Checks that `id`'s score under load is said to be that, and stands only while the load lasts.
fn assert_load_is_noticed(machine: &Machine, backends: &str, id: &str, set_busy: impl Fn(bool)) {
    let remark = format!("Measured beside another job: {id}");
    for (busy, cached) in [(true, false), (true, true), (false, false), (false, true), (true, true)]
    {
        set_busy(busy);
        let selected = machine.json(&["select", "--backend", backends]);
        assert_eq!(selected["cached"], cached, "{selected}");
        if !cached {
            assert_eq!(selected["why"].as_str().unwrap().ends_with(&remark), busy, "{selected}");
        }
    }
    let ran = machine.run(&["bench", "--backend", backends, "--device", id]);
    assert_contains!(ran.err, format!("another job is using {id}"));
}

#[test]
fn load_on_an_nvidia_gpu_is_noticed() {
    let gpus = [cuda_gpu("Idle", 1), cuda_gpu("Shared", 2)];
    let machine = machine_with(gpus.clone());
    assert_load_is_noticed(&machine, "cuda", "cuda:0000:02:00.0", |busy| {
        let utilization = vec![3, if busy { 97 } else { 3 }];
        machine.nvml(Description { utilization, ..cuda_driver(gpus.clone()) });
    });
}

#[test]
fn load_on_an_amd_gpu_is_noticed() {
    let machine = machine_with_loader!();
    machine.icd("one", icd("One", [gpu("Shared").at(1)]));
    assert_load_is_noticed(&machine, "opencl", "opencl:one:0000:01:00.0", |busy| {
        let file = "system/sys/bus/pci/devices/0000:01:00.0/gpu_busy_percent";
        machine.write(file, if busy { "97\n" } else { "3\n" });
    });
}

#[test]
fn load_on_the_cpu_is_noticed() {
    let machine = machine_with_loader!();
    machine.icd("one", icd("One", [gpu("Shared").set("CL_DEVICE_TYPE", "CL_DEVICE_TYPE_CPU")]));
    let (stat, next) = (machine.path("system/proc/stat"), machine.path("next"));
    fs::create_dir(machine.path("system/proc")).unwrap();
    // Each reader gets a pipe of its own, and so the next counts, however slow the machine is.
    let new_pipe = move |path: &str| {
        Command::new("mkfifo").arg(&next).status().unwrap();
        fs::rename(&next, path).unwrap();
    };
    new_pipe(&stat);
    let is_busy = Arc::new(AtomicBool::new(true));
    let is_busy_now = is_busy.clone();
    std::thread::spawn(move || {
        let (mut user, mut idle) = (0, 0);
        while let Ok(mut pipe) = fs::File::options().write(true).open(&stat) {
            new_pipe(&stat);
            let worked = if is_busy_now.load(Ordering::Relaxed) { 9 } else { 1 };
            (user, idle) = (user + worked, idle + 10 - worked);
            for processor in 0..1024 {
                writeln!(pipe, "cpu{processor} {user} 0 0 {idle} 0 0 0 0 0 0").unwrap();
            }
        }
    });
    assert_load_is_noticed(&machine, "opencl", "opencl:one:0", |busy| {
        is_busy.store(busy, Ordering::Relaxed)
    });
}
