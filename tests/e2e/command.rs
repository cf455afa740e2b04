//! The command line's own behaviour: usage, files and pipes.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::prelude::*;

#[test]
fn the_two_flags_and_the_default_are_commands() {
    let machine = Machine::new();
    assert_eq!(
        machine.run(&["--format", "json", "-o", "-", "--debug-capabilities"]).expect(0),
        machine.run(&["report", "--format", "json"]).out
    );
    assert_eq!(machine.run(&["--all"]).expect(0), machine.run(&["list", "--all"]).out);
    assert_eq!(machine.run(&["--require", "kind=gpu", "--list-devices"]).expect(1), "Devices:\n");
}

#[test]
fn bad_usage_exits_2_with_nothing_on_standard_output() {
    let machine = Machine::new();
    for (arguments, cause) in [
        (&["list", "--format", "markdown"][..], "only `report`"),
        (&["--timeout", "0"], "above 0"),
        (&["--timeout", "1e99"], "above 0"),
        (&["--backend", "vulkan"], "possible values"),
        (&["--all", "doctor"], "after its name"),
        (&["select", "--env", "--format", "json"], "--env"),
        (&["report", "--from", "a", "b"], "unexpected"),
        (
            &["list", "--require", "memroy>=1GiB"],
            "did you mean `memory`?\n  memroy>=1GiB\n  ^^^^^^\n",
        ),
    ] {
        let ran = machine.run(arguments);
        assert_eq!(ran.expect(2), "");
        assert_contains!(ran.err, cause);
    }
}

#[test]
fn the_output_file_is_replaced_whole_or_not_at_all() {
    let machine = Machine::new();
    let file = machine.write("out/report.txt", "old");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, machine.path("link")).unwrap();

    // A limit on file size makes the write fail halfway.
    let limited = format!(
        "trap '' XFSZ; ulimit -f 1; exec {}/rendercaps report --from {} -o link",
        build_folder().display(),
        data("h100/clinfo.txt")
    );
    let failed = Ran::from(machine.program("sh", &["-c", &limited]).output().unwrap());
    failed.expect(2);
    assert_contains!(failed.err, "cannot write link");
    assert_eq!(
        (
            fs::read_to_string(&file).unwrap().as_str(),
            fs::read_dir(machine.path("out")).unwrap().count()
        ),
        ("old", 1)
    );

    assert_eq!(machine.run(&["report", "-o", "link"]).expect(0), "");
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        machine.run(&["report", "-o", "/dev/stdout"]).out
    );
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_closed_pipe_is_not_an_error_but_a_full_disk_is() {
    let machine = Machine::new();
    for arguments in [
        &["report"][..],
        &["list"],
        &["list", "--format", "json"],
        &["doctor"],
        &["completions", "bash"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::from(machine.command(arguments).stdout(writer).output().unwrap());
        assert_eq!((ran.status, ran.err.as_str()), (0, ""));
        Ran::from(
            machine
                .command(arguments)
                .stdout(fs::File::create("/dev/full").unwrap())
                .output()
                .unwrap(),
        )
        .expect(2);
    }
}

#[test]
fn verbose_logs_each_drivers_fate_on_standard_error() {
    let machine = Machine::new();
    machine.cuda(cuda_driver([]).with("cuInit", Action::Crash));
    let ran = machine.run(&["list", "-v", "--format", "json"]);
    assert_eq!(column(&ran.json()["devices"], "id"), ["cpu"]);
    assert_contains!(ran.err, "cuda driver libcuda.so.1: crashed");
    assert_contains!(ran.err, "libcuda.so.1: its worker took");
}

#[test]
fn completions_and_the_man_page_cover_the_commands() {
    let machine = Machine::new();
    assert_contains!(machine.run(&["completions", "zsh"]).expect(0), "--save-images");
    assert_contains!(machine.run(&["man"]).expect(0), r"save\-images");
    assert_contains!(machine.run(&["--help"]).expect(0), "Examples:");
}
