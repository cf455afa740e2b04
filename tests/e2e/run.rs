//! `rendercaps run`, and `select --env` in other shells than `sh`.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::prelude::*;

const SHOW: &str = r#"echo "${RENDERCAPS_DEVICE-unset} ${CUDA_VISIBLE_DEVICES-unset}""#;

fn machine_with_three_gpus() -> Machine {
    let machine = Machine::new();
    machine.cuda(cuda_driver([cuda_gpu("One", 1), cuda_gpu("Two", 2), cuda_gpu("Three", 3)]));
    machine
}

fn rendercaps() -> String {
    build_folder().join("rendercaps").to_str().unwrap().to_owned()
}

fn show(machine: &Machine, options: &[&str]) -> Ran {
    machine.run(&[&["run"], options, &["--", "sh", "-c", SHOW]].concat())
}

/// What `SHOW` prints once the GPU on this bus is chosen.
fn shown(bus: u8) -> String {
    format!("cuda:0000:{bus:02}:00.0 GPU-{}\n", uuid_for(bus))
}

#[test]
fn the_command_gets_the_choice_and_the_caller_does_not() {
    let machine = machine_with_three_gpus();
    let script = format!("\"$0\" run --device two -- sh -c '{SHOW}'; {SHOW}");
    let ran = Ran::from(machine.program("sh", &["-c", &script, &rendercaps()]).output().unwrap());
    assert_eq!(ran.expect(0), shown(2) + "unset unset\n");
    assert_eq!(ran.err, "");
}

#[test]
fn arguments_input_and_the_exit_status_pass_through() {
    let machine = Machine::new();
    let script = r#"printf '[%s]' "$@"; cat; exit 42"#;
    let words = ["a b", "", "$HOME", "--env", "--list-devices", "--", "-v"];
    let mut command =
        machine.command(&[&["run", "--", "sh", "-c", script, "sh"], &words[..]].concat());
    let input = std::fs::File::open(machine.write("input", "frames")).unwrap();
    let ran = Ran::from(command.stdin(input).output().unwrap());
    assert_eq!(ran.expect(42), "[a b][][$HOME][--env][--list-devices][--][-v]frames");
    assert_contains!(ran.err, "falling back to the CPU");
}

#[test]
fn signals_reach_the_command_and_its_death_is_the_callers_to_see() {
    let machine = Machine::new();
    let ended_by_term = |script: &str| {
        let mut command = machine.command(&["run", "--", "sh", "-c", script]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let _input = child.stdin.take();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let kill = format!("kill -TERM {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        child.wait().unwrap()
    };
    assert_eq!(ended_by_term("echo ready; read line").signal(), Some(15));
    let handled = "trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done";
    assert_eq!(ended_by_term(handled).code(), Some(7));
}

#[test]
fn the_command_inherits_no_worker_no_open_file_and_no_ignored_signal() {
    let machine = machine_with_three_gpus();
    // The shell reads its own signals, since it blocks them all while it starts a program.
    let script = "read -r children < /proc/$$/task/$$/children; echo \"$children\"
        while read -r line; do
            case $line in SigIgn* | SigBlk*) echo \"$line\" ;; esac
        done < /proc/$$/status
        ls /proc/$$/fd; :";
    let direct = Ran::from(machine.program("sh", &["-c", script]).output().unwrap());
    let ran = machine.run(&["run", "--count", "all", "--", "sh", "-c", script]);
    assert_eq!(ran.expect(0), direct.out);
}

#[test]
fn nothing_is_started_without_a_device_and_a_bad_command_is_named() {
    let machine = machine_with_three_gpus();
    for (options, status) in [
        (&["--require", "memory>=1PiB"][..], 1),
        (&["--require", "kind=gpu", "--count", "4"], 1),
        (&["--device", "radeon"], 2),
        (&["--count", "0"], 2),
    ] {
        assert_eq!(show(&machine, options).expect(status), "", "{options:?}");
    }
    machine.run(&["run"]).expect(2);
    for (program, status) in [("./missing".to_owned(), 127), (machine.write("text", "words"), 126)]
    {
        let ran = machine.run(&["run", "--device", "one", "--", &program]);
        ran.expect(status);
        assert_contains!(ran.err, "cannot run");
    }
}

#[test]
fn what_a_scheduler_or_an_outer_run_granted_is_never_widened() {
    let mut machine = machine_with_three_gpus();
    let inner = |options: &[&str]| {
        let outer = ["run", "--device", "two", "--", &rendercaps(), "run"];
        machine.run(&[&outer[..], options, &["--", "sh", "-c", SHOW]].concat())
    };
    assert_eq!(inner(&["--count", "all"]).expect(0), shown(2));
    assert_eq!(inner(&["--device", "one"]).expect(2), "");

    machine.set("CUDA_VISIBLE_DEVICES", "2");
    assert_eq!(show(&machine, &["--count", "all"]).expect(0), shown(3));
    assert_eq!(show(&machine, &["--device", "one"]).expect(2), "");
    for none in ["", "-1", "NoDevFiles"] {
        machine.set("CUDA_VISIBLE_DEVICES", none);
        assert_eq!(show(&machine, &["--count", "all"]).expect(0), format!("cpu {none}\n"));
    }
}

#[test]
fn an_earlier_eval_in_the_callers_shell_is_undone() {
    let machine = machine_with_three_gpus();
    let script = format!(
        r#"export CUDA_VISIBLE_DEVICES=0,1; eval "$("$0" select --env --device one)"
        "$0" run --device two -- sh -c '{SHOW}'; "$0" run --device cpu -- sh -c '{SHOW}'"#
    );
    let ran = Ran::from(machine.program("sh", &["-c", &script, &rendercaps()]).output().unwrap());
    assert_eq!(ran.expect(0), shown(2) + "cpu 0,1\n");
}

/// Runs a script in which `CHOOSE(options)` is the documented way to take `select --env`.
/// The user's own `CUDA_VISIBLE_DEVICES` ends in what each shell would trip over.
fn check_shell(program: &str, flags: &[&str], choose: impl Fn(&str) -> String, on_failure: &str) {
    let is_installed = Command::new(program).arg("--version").output().is_ok();
    if !is_installed {
        return say_skipped(program);
    }
    let mut machine = machine_with_three_gpus();
    let awkward = "0,1,x'\u{2019}\\' \"$(echo no)` ;&é\\";
    machine.set("CUDA_VISIBLE_DEVICES", awkward);
    machine.set("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    let show = format!("sh {}", machine.write("show", SHOW));
    let run = |machine: &Machine, lines: &[&str]| {
        let script = lines.join("\n");
        Ran::from(machine.program(program, &[flags, &[&script]].concat()).output().unwrap())
    };
    let (two, cpu) = (choose("--device two"), choose("--device cpu"));
    let failing = on_failure.replace("{}", &choose("--device radeon"));
    // dash's `echo` reads backslashes, so the value that was put back is printed by `printenv`.
    let ran = run(&machine, &[&two, &show, &failing, &show, &cpu, "printenv CUDA_VISIBLE_DEVICES"]);
    assert_eq!(ran.expect(0), format!("{0}failed\n{0}{awkward}\n", shown(2)));

    let machine = machine_with_three_gpus();
    let mut command = machine.program(program, &[flags, &[&[two, cpu, show].join("\n")]].concat());
    let ran =
        Ran::from(command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1").output().unwrap());
    assert_eq!(ran.expect(0), "cpu unset\n");
}

#[test]
fn sh_takes_its_assignments() {
    let choose =
        |options: &str| format!("eval \"$({} select --env --shell sh {options})\"", rendercaps());
    check_shell("bash", &["-c"], choose, "{} || echo failed");
}

#[test]
fn fish_takes_its_assignments() {
    let choose =
        |options: &str| format!("{} select --env --shell fish {options} | source", rendercaps());
    check_shell("fish", &["--no-config", "-c"], choose, "{}; or echo failed");
}

#[test]
fn powershell_takes_its_assignments() {
    let choose = |options: &str| {
        format!("{} select --env --shell=powershell {options} | Invoke-Expression", rendercaps())
    };
    check_shell("pwsh", &["-NoProfile", "-Command"], choose, "try { {} } catch { echo failed }");
}

#[test]
fn cmd_gets_its_own_lines_and_no_value_that_it_would_run() {
    let mut machine = machine_with_three_gpus();
    let command = ["select", "--env", "--shell", "cmd", "--device", "one"];
    let ran = machine.run(&command);
    assert!(ran.expect(0).starts_with("set \"RENDERCAPS_DEVICE=cuda:0000:01:00.0\"\n"), "{ran:?}");
    machine.set("RENDERCAPS_DEVICE", "R&D");
    let ran = machine.run(&command);
    assert_eq!(ran.expect(2), "cmd /c exit 1\n");
    assert_contains!(ran.err, "use `rendercaps run`");
    machine.run(&["select", "--shell", "cmd"]).expect(2);
}
