//! `-v`: the library's log on standard error, redacted like all else that may be pasted.

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use log::{LevelFilter, Log, Metadata, Record};
use rendercaps::display::Redactor;

struct Logger(Mutex<Redactor>);

pub fn install(redact: bool) {
    if log::set_boxed_logger(Box::new(Logger(Mutex::new(Redactor::new(redact))))).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("rendercaps")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let mut line = record.args().to_string();
            self.0.lock().unwrap_or_else(PoisonError::into_inner).message(&mut line);
            let _ =
                writeln!(std::io::stderr(), "[{}] {line}", record.level().as_str().to_lowercase());
        }
    }

    fn flush(&self) {}
}
