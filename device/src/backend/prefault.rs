//! Speeds up loading large drivers with a second core.
//!
//! Relocating LLVM writes to thousands of pages, and the dynamic loader takes a page fault for
//! each. Meanwhile another thread can have the kernel copy those pages in bulk.

/// Runs `load`, which loads libraries.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn while_loading<T>(load: impl FnOnce() -> T) -> T {
    load()
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use glibc::while_loading;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use std::ffi::{c_int, c_void};
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::time::Duration;

    use crate::backend::library::spawn_before_loading;

    const POLL: Duration = Duration::from_micros(200);
    /// A driver that takes longer than this many polls is waiting for its hardware.
    const MOST_POLLS: usize = 200;
    const SMALLEST_SEGMENT: usize = 64 << 10;

    /// The address and the length of each large writable segment of the loaded libraries.
    type Segments = Vec<(usize, usize)>;

    /// Runs `load`, which loads libraries.
    pub fn while_loading<T>(load: impl FnOnce() -> T) -> T {
        static LOADING: AtomicBool = AtomicBool::new(false);
        LOADING.store(true, Ordering::Relaxed);
        let _ = spawn_before_loading(|| {
            let mut known = writable_segments();
            for _ in (0..MOST_POLLS).take_while(|_| LOADING.load(Ordering::Relaxed)) {
                std::thread::sleep(POLL);
                let now = writable_segments();
                for &(address, length) in now.iter().filter(|segment| !known.contains(segment)) {
                    // SAFETY: populating changes no memory's content, and on a range that is gone
                    // or no longer writable, or on a kernel before 5.14, it only fails.
                    unsafe {
                        libc::madvise(address as *mut c_void, length, libc::MADV_POPULATE_WRITE)
                    };
                }
                known = now;
            }
        });
        let loaded = load();
        LOADING.store(false, Ordering::Relaxed);
        loaded
    }

    fn writable_segments() -> Segments {
        unsafe extern "C" fn collect(
            library: *mut libc::dl_phdr_info,
            _: usize,
            segments: *mut c_void,
        ) -> c_int {
            // SAFETY: glibc passes a library with that many headers, and our own vector.
            let (base, headers, segments, page) = unsafe {
                let headers =
                    std::slice::from_raw_parts((*library).dlpi_phdr, (*library).dlpi_phnum.into());
                (
                    (*library).dlpi_addr as usize,
                    headers,
                    &mut *segments.cast::<Segments>(),
                    libc::sysconf(libc::_SC_PAGESIZE) as usize,
                )
            };
            let writable = headers.iter().filter(|header| {
                header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W != 0
            });
            let ranges = writable.map(|header| {
                (base.wrapping_add(header.p_vaddr as usize) / page * page, header.p_filesz as usize)
            });
            segments.extend(ranges.filter(|(_, length)| *length >= SMALLEST_SEGMENT));
            0
        }
        let mut segments = Segments::with_capacity(64);
        // SAFETY: the callback has the required signature, and the vector outlives the call.
        unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut segments).cast()) };
        segments
    }
}
