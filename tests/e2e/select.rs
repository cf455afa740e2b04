//! `rendercaps select` and its cache.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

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

fn cache_file(machine: &Machine) -> PathBuf {
    let mut files = fs::read_dir(machine.path("cache")).unwrap().map(|entry| entry.unwrap().path());
    files.find(|path| path.extension().unwrap() == "json").unwrap()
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
fn failures_and_noisy_scores_last_ten_minutes_and_others_thirty_days() {
    let machine = machine_with([cuda_gpu("Only", 1)]);
    machine.run(&SELECT).expect(0);
    let (steady, noisy, failed) = (
        json!({"Ok": {"rate": 1e6, "spread": 0.01}}),
        json!({"Ok": {"rate": 1e6, "spread": 0.5}}),
        json!({"Err": "busy"}),
    );
    let (minutes, days) = (60, 24 * 60 * 60);
    for (outcome, age, fresh) in [
        (&steady, 29 * days, true),
        (&steady, 31 * days, false),
        (&steady, -days, false),
        (&noisy, 9 * minutes, true),
        (&noisy, 11 * minutes, false),
        (&failed, 9 * minutes, true),
        (&failed, 11 * minutes, false),
    ] {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64;
        edit_cache(&machine, |entry| {
            *entry = json!({"measured_at": now - age, "outcome": outcome})
        });
        let before = measured(&machine);
        machine.run(&SELECT);
        assert_eq!(measured(&machine) == before, fresh, "{outcome} after {age} s");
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
        &good.replace("\"format_version\": 1", "\"format_version\": 2"),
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
        assert_eq!(machine.run(&["select", "--env", "--require", conditions]).expect(1), "");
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
    assert_eq!(
        assignments,
        format!(
            "export RENDERCAPS_DEVICE=cuda:0000:02:00.0\nexport CUDA_VISIBLE_DEVICES=GPU-{}\n",
            uuid_for(2)
        )
    );
    for name in ["Second", "A MIG 2g"] {
        let script = format!(
            "eval \"$(\"$0\" select --env --device '{name}')\" && \"$0\" select --format json"
        );
        let ran = Ran::from(
            machine
                .program(
                    "sh",
                    &["-c", &script, build_folder().join("rendercaps").to_str().unwrap()],
                )
                .output()
                .unwrap(),
        );
        assert_eq!(
            (&ran.json()["device"]["name"], &ran.json()["device"]["index"]),
            (&json!(name), &json!(0))
        );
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
