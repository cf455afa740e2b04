//! Tables of a runtime's functions, any of which may be missing.

use crate::driver_error::DriverError;

/// An API's result codes: each with its name and its meaning.
pub type Codes = &'static [(u32, &'static str, &'static str)];

/// A call that failed.
#[derive(Clone, Copy, Debug)]
pub struct CallError {
    pub call: &'static str,
    /// `None` if the runtime lacks the function.
    pub code: Option<u32>,
    pub codes: Codes,
}

impl From<CallError> for DriverError {
    fn from(CallError { call, code, codes }: CallError) -> Self {
        let known = codes.iter().find(|(known, ..)| Some(*known) == code);
        let message = match (code, known) {
            (None, _) => format!("the runtime has no {call}"),
            (_, Some((_, name, meaning))) => format!("{call} gave {name}: {meaning}"),
            (Some(code), None) => format!("{call} gave the unrecognised error {code} ({code:#x})"),
        };
        Self { call: Some(call.to_owned()), code: code.map(i64::from), message }
    }
}

/// Defines `Api`, with an unsafe method for each function. All of them must return 0 for success.
macro_rules! functions {
    (errors: $codes:expr; $($name:ident($($argument:ident: $type:ty),*);)+) => {
        #[allow(non_snake_case)]
        pub struct Api {
            pub library: $crate::library::Library,
            $($name: Option<unsafe extern "C" fn($($type),*) -> u32>,)+
        }

        #[allow(non_snake_case)]
        impl Api {
            pub fn new(library: $crate::library::Library) -> Self {
                // SAFETY: each signature is that of the API's header.
                unsafe { Self { library, $($name: library.function(stringify!($name)),)+ } }
            }

            $(unsafe fn $name(&self, $($argument: $type),*) -> std::result::Result<(), CallError> {
                let failed = |code| CallError { call: stringify!($name), code, codes: $codes };
                let function = self.$name.ok_or_else(|| failed(None))?;
                // SAFETY: the caller passes what the function needs.
                match unsafe { function($($argument),*) } {
                    0 => Ok(()),
                    code => Err(failed(Some(code))),
                }
            })+
        }
    };
}
pub(crate) use functions;
