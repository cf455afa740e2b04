//! Any bytes are read or refused, without a panic or a hang.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = rendercaps_report::read(bytes);
});
