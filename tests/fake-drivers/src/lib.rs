//! A fake OpenCL ICD, CUDA driver and NVML in one shared library, loaded the way real ones are.
//!
//! A test copies the library under a driver's name. Each copy behaves as the [`Description`] in
//! the file beside it says, which has the copy's name followed by `.json`.
#![cfg(target_os = "linux")]
#![allow(non_snake_case, reason = "the drivers' APIs name the functions")]
#![allow(clippy::missing_safety_doc, reason = "each has the contract of the real function")]

mod cuda;
mod description;
mod hide;
mod hip;
mod kernels;
mod level_zero;
mod nvml;
mod nvml_usage;
mod opencl;
mod opencl_run;
mod optix;
mod vulkan;

use std::ffi::{CStr, CString, c_void};
use std::io::Write;
use std::sync::LazyLock;
use std::time::Duration;

use description::{Action, Description};

static DESCRIPTION: LazyLock<Description> = LazyLock::new(|| {
    // SAFETY: all zeros is a valid `Dl_info`, and the address is inside this library.
    let path = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(at_load as *const c_void, &mut info);
        CStr::from_ptr(info.dli_fname).to_string_lossy().into_owned()
    };
    std::fs::read(path + ".json")
        .map(|json| serde_json::from_slice(&json).unwrap())
        .unwrap_or_default()
});

#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = at_load;

extern "C" fn at_load() {
    enter("load");
}

/// Does what the description says happens at `point`. Returns the error to answer with, or 0.
fn enter(point: &str) -> i32 {
    if let Some(journal) = DESCRIPTION.journal.as_ref().filter(|_| !point.contains(':')) {
        let mut file = std::fs::File::options().append(true).create(true).open(journal).unwrap();
        file.write_all(format!("{} {point}\n", std::process::id()).as_bytes()).unwrap();
    }
    let faults = DESCRIPTION
        .faults
        .iter()
        .filter(|fault| fault.at == point && fault.beside.as_deref().is_none_or(is_loaded));
    faults.fold(0, |_, fault| act(&fault.action, point))
}

/// As `enter`, for the query with this id.
fn enter_query(call: &str, id: u32) -> i32 {
    if DESCRIPTION.faults.is_empty() { 0 } else { enter(&format!("{call}:{id:#x}")) }
}

fn is_loaded(library: &str) -> bool {
    let name = CString::new(library).unwrap();
    // SAFETY: the name is terminated, and with RTLD_NOLOAD nothing is loaded.
    !unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }.is_null()
}

/// Which time this is, among all processes, that the journal has `point`.
fn time_of(point: &str) -> usize {
    let journal = std::fs::read_to_string(DESCRIPTION.journal.as_ref().unwrap()).unwrap();
    let calls: Vec<&str> = journal.lines().filter(|line| line.ends_with(point)).collect();
    let own = format!("{} {point}", std::process::id());
    calls.iter().rposition(|line| *line == own).unwrap() + 1
}

fn act(action: &Action, point: &str) -> i32 {
    // SAFETY: these calls take no pointers but terminated strings.
    unsafe {
        match action {
            Action::Crash => {
                libc::signal(libc::SIGSEGV, libc::SIG_DFL);
                libc::raise(libc::SIGSEGV);
            }
            Action::Abort => libc::abort(),
            Action::Exit(status) => libc::exit(*status),
            Action::Hang => std::thread::sleep(Duration::from_secs(600)),
            Action::Sleep(milliseconds) => std::thread::sleep(Duration::from_millis(*milliseconds)),
            Action::Print(text) => {
                _ = libc::printf(c"%s".as_ptr(), CString::new(text.as_str()).unwrap().as_ptr())
            }
            Action::PrintError(text) => eprint!("{text}"),
            Action::ReadInput => drop(std::io::stdin().read_line(&mut String::new())),
            Action::StartDaemon if libc::fork() == 0 => {
                libc::sleep(600);
                libc::_exit(0);
            }
            Action::StartDaemon => {}
            Action::Fail(code) => return *code,
            Action::Beside(library, action) if is_loaded(library) => return act(action, point),
            Action::AtTimes(times, action) if times.contains(&time_of(point)) => {
                return act(action, point);
            }
            Action::Beside(..) | Action::AtTimes(..) => {}
        }
    }
    0
}

/// Stores `value` unless `place` is null, and returns success.
///
/// # Safety
///
/// `place` must be null or writable.
unsafe fn put<T>(place: *mut T, value: T) -> i32 {
    if !place.is_null() {
        // SAFETY: the caller vouches for it.
        unsafe { place.write_unaligned(value) };
    }
    0
}

/// Copies as much of `bytes` as there is room for, and returns success.
///
/// # Safety
///
/// `place` must be null or have `room` writable bytes.
unsafe fn put_bytes(place: *mut u8, room: usize, bytes: &[u8]) -> i32 {
    if !place.is_null() {
        // SAFETY: the caller vouches for it.
        unsafe { place.copy_from(bytes.as_ptr(), bytes.len().min(room)) };
    }
    0
}
