//! As an `LD_AUDIT` library, hides the machine's own drivers, so that tests see only the fakes.

use std::ffi::{CStr, c_char, c_uint};

#[unsafe(no_mangle)]
pub extern "C" fn la_version(version: c_uint) -> c_uint {
    version
}

/// Called with each path that the dynamic loader is about to try.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn la_objsearch(
    path: *const c_char,
    _cookie: *mut usize,
    _flag: c_uint,
) -> *const c_char {
    // SAFETY: the dynamic loader passes a terminated string.
    let text = unsafe { CStr::from_ptr(path) }.to_string_lossy();
    let is_hidden =
        crate::DESCRIPTION.hidden.iter().any(|name| text.ends_with(&format!("/{name}")));
    let is_fake = || std::path::Path::new(&format!("{text}.json")).exists();
    if is_hidden && !is_fake() { c"/nonexistent".as_ptr() } else { path }
}
