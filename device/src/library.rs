//! Loading driver libraries. They are never unloaded, since few survive that.

use std::ffi::c_void;
use std::path::{Path, PathBuf};

use rendercaps_model::LoadFault;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy)]
pub struct Library(&'static libloading::Library);

/// Why a library did not load, with the dynamic loader's own words.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoadError {
    pub fault: LoadFault,
    pub message: String,
}

impl LoadError {
    fn new(name: &str, error: &libloading::Error) -> Self {
        let cause = std::error::Error::source(error).unwrap_or(error);
        let message = with_causes(cause);
        Self { fault: classify(name, &message), message }
    }
}

impl Library {
    pub fn load(name: &str) -> Result<Self, LoadError> {
        // SAFETY: loading runs the driver's initialisers, which nothing can vouch for. That is
        // why it happens in a worker, or after a worker has survived it.
        match unsafe { libloading::Library::new(name) } {
            Ok(library) => Ok(Self::keep(library)),
            Err(error) => Err(LoadError::new(name, &error)),
        }
    }

    /// Whether the dynamic loader finds no file of this name. It runs none of the library's code,
    /// so the host can ask before it spends a worker. False where the loader cannot tell.
    pub fn is_surely_missing(name: &str) -> bool {
        cfg_select! {
            // glibc searches as it always does, and names an error only if the search fails.
            all(target_os = "linux", target_env = "gnu") => {
                let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD;
                // SAFETY: with RTLD_NOLOAD no code runs.
                match unsafe { libloading::os::unix::Library::open(Some(name), flags) } {
                    Ok(_) => false,
                    Err(error) => LoadError::new(name, &error).fault == LoadFault::MissingLibrary,
                }
            }
            _ => {
                let _ = name;
                false
            }
        }
    }

    /// The library, only if something else has loaded it.
    pub fn already_loaded(name: &str) -> Option<Self> {
        #[cfg(unix)]
        // SAFETY: with RTLD_NOLOAD no code runs.
        let library = unsafe {
            libloading::os::unix::Library::open(Some(name), libc::RTLD_LAZY | libc::RTLD_NOLOAD)
        };
        #[cfg(windows)]
        let library = libloading::os::windows::Library::open_already_loaded(name);
        library.ok().map(|library| Self::keep(library.into()))
    }

    /// Lets a lookup in the program itself find this library's functions, as if it were linked.
    #[cfg(unix)]
    pub fn share_with_program(name: &str) {
        let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_GLOBAL;
        // SAFETY: with RTLD_NOLOAD no code runs.
        if let Ok(library) = unsafe { libloading::os::unix::Library::open(Some(name), flags) } {
            Self::keep(library.into());
        }
    }

    fn keep(library: libloading::Library) -> Self {
        Self(Box::leak(Box::new(library)))
    }

    /// # Safety
    ///
    /// `F` must be the function pointer type of the symbol.
    pub unsafe fn function<F: Copy>(self, name: &str) -> Option<F> {
        // SAFETY: the caller vouches for the type, and the library is never unloaded.
        unsafe { self.0.get::<F>(name) }.ok().map(|symbol| *symbol)
    }

    /// The file that holds `symbol`, with links resolved.
    pub fn path_of(self, symbol: &str) -> Option<String> {
        // SAFETY: the address is only looked up, never called or read.
        let address = unsafe { self.function::<*const c_void>(symbol) }?;
        let path = file_holding(address)?;
        Some(path.canonicalize().unwrap_or(path).to_string_lossy().into_owned())
    }
}

/// An error followed by its causes, which is where loaders put the useful part.
fn with_causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

#[cfg(unix)]
fn file_holding(address: *const c_void) -> Option<PathBuf> {
    // SAFETY: all zeros is a valid `Dl_info`, and `dladdr` leaves a C string in it that lives as
    // long as the library.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address, &mut info) != 0 && !info.dli_fname.is_null())
            .then(|| std::ffi::CStr::from_ptr(info.dli_fname).to_string_lossy().into_owned().into())
    }
}

#[cfg(windows)]
fn file_holding(address: *const c_void) -> Option<PathBuf> {
    use windows_sys::Win32::System::LibraryLoader::{
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GetModuleFileNameW, GetModuleHandleExW,
    };
    let mut module = std::ptr::null_mut();
    let mut path = [0; 1024];
    // SAFETY: with this flag the second argument is an address, and `path` has the stated length.
    let length = unsafe {
        if GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address.cast(), &mut module)
            == 0
        {
            return None;
        }
        GetModuleFileNameW(module, path.as_mut_ptr(), path.len() as u32)
    };
    (length > 0).then(|| String::from_utf16_lossy(&path[..length as usize]).into())
}

/// Reads the messages of glibc, musl, macOS and Windows.
fn classify(name: &str, message: &str) -> LoadFault {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    let exists = Path::new(name).is_absolute() && Path::new(name).exists();
    // glibc reports a library for another processor as one that does not exist.
    let not_found = says(&["No such file", "no such file", "(os error 126)"]);
    let about_itself = !cfg!(target_env = "gnu") || message.starts_with(&format!("{name}:"));
    if says(&[
        "wrong ELF class",
        "incompatible architecture",
        "Exec format error",
        "(os error 193)",
    ]) || cfg!(target_os = "linux")
        && not_found
        && exists
        && about_itself
        && !says(&["needed by"])
    {
        LoadFault::WrongArchitecture
    } else if says(&["undefined symbol", "not found (required by", "needed by", "(os error 127)"])
        || not_found && (exists || !about_itself)
    {
        LoadFault::MissingDependency
    } else if not_found {
        LoadFault::MissingLibrary
    } else {
        LoadFault::Other
    }
}
