//! The probe of an API that is one library.
