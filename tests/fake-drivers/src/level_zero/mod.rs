//! A fake Level Zero driver.
