//! Many reports at once.

use crate::prelude::*;

/// 300 machines, of which one has an older driver and one less memory.
fn fleet(machine: &Machine) -> Vec<String> {
    let report = std::fs::read_to_string(data("foreign/amd-clinfo.txt")).unwrap();
    let file = |number| match number {
        7 => report.replace("3000.0 (PAL", "2900.0 (PAL"),
        200 => report.replace("8589934592", "4294967296"),
        _ => report.clone(),
    };
    (0..300)
        .map(|number| (format!("node{number}"), file(number)))
        .map(|(name, text)| (machine.write(&name, text), name).1)
        .collect()
}

#[test]
fn a_fleet_is_filtered_in_order_and_a_bad_file_does_not_stop_it() {
    let machine = Machine::new();
    let files = fleet(&machine);
    let command = [
        vec!["list", "--require", "memory>=8GiB,fp64,images", "--from"],
        files.iter().map(String::as_str).collect(),
    ]
    .concat();
    let able: Vec<_> = files.iter().filter(|file| *file != "node200").cloned().collect();
    assert_eq!(column(&machine.json(&command)["devices"], "source"), able);

    machine.write("node5", "");
    let ran = machine.run(&command);
    assert_eq!(ran.expect(2).lines().count(), 1 + 298);
    assert_eq!(ran.err, "error: cannot read node5: it is empty\n");
}

#[test]
fn grouping_makes_the_odd_machine_stand_out() {
    let machine = Machine::new();
    let files = fleet(&machine);
    let command =
        [vec!["list", "--group", "--from"], files.iter().map(String::as_str).collect()].concat();
    let expected = indoc! {"
        MACHINES  NAME         BACKEND  DRIVER              SOURCES
             299  Test Radeon  opencl   3000.0 (PAL,HSAIL)  node0, node1, node2, …
               1  Test Radeon  opencl   2900.0 (PAL,HSAIL)  node7
    "};
    assert_eq!(machine.run(&command).expect(0), expected);
    let twins = machine.json(&["list", "--group", "--from", &data("foreign/blender.txt")]);
    let group = item(&twins["groups"], "name", "Test GeForce");
    assert_eq!((&group["machines"], &group["devices"]), (&json!(1), &json!(2)));
}

#[test]
fn doctor_names_each_findings_file_and_reads_standard_input() {
    let machine = Machine::new();
    machine.write("mismatch", " CUDA Device Query (Runtime API)\n\ncudaGetDeviceCount returned 803\n-> system has unsupported display driver\nResult = FAIL\n");
    let piped = machine
        .command(&["doctor", "--format", "json", "--from", &data("h100/clinfo.txt"), "-"])
        .stdin(std::fs::File::open(machine.path("mismatch")).unwrap())
        .output();
    let findings = Ran::from(piped.unwrap()).json()["findings"].take();
    assert_eq!(
        (column(&findings, "code"), column(&findings, "source")),
        (vec!["cuda-driver-mismatch".to_owned()], vec!["-".to_owned()])
    );
}
