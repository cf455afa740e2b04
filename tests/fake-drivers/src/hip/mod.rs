//! A fake HIP driver.
