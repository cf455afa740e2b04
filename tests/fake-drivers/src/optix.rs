//! A fake OptiX library.
