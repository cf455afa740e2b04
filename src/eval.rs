//! Makes `eval "$(rendercaps select --env)"` fail when the command does.
//!
//! The shell drops the command's exit status, and an `eval` of nothing succeeds.

use std::io::{self, IsTerminal, Write};

use rendercaps::Shell;

/// To be called on every failure. It looks at the words themselves, since they may not parse.
pub fn pass_on_failure() {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let options: Vec<String> = words.take_while(|word| word != "--").collect();
    let is_for_a_shell = options.iter().any(|word| word.starts_with("--env"));
    if is_for_a_shell && !io::stdout().is_terminal() {
        // A failure to write has no remedy.
        let _ = writeln!(io::stdout(), "{}", shell_in(&options).unwrap_or_default().failure());
    }
}

fn shell_in(options: &[String]) -> Option<Shell> {
    let position = options.iter().position(|word| word.starts_with("--shell"))?;
    match options[position].strip_prefix("--shell=") {
        Some(name) => Shell::from_name(name),
        None => Shell::from_name(options.get(position + 1)?),
    }
}
