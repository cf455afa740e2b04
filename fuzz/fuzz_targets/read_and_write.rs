//! Whatever is read can be diagnosed, redacted and written, and our JSON gives its devices back.
#![no_main]

use rendercaps_report::{Report, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(inventory) = read(bytes) else { return };
    let devices = inventory.devices.len();
    let report = Report::new(inventory);
    assert!(report.clone().markdown().len() <= 65_536);
    assert!(!report.clone().text().contains('\x1b'));
    let again = read(report.json().as_bytes()).expect("our own JSON");
    assert_eq!(again.devices.len(), devices);
});
