//! Makes `eval "$(rendercaps select --env)"` fail when the command does.
//!
//! The shell drops the command's exit status, and an `eval` of nothing succeeds.

use std::io::{self, IsTerminal, Write};

/// To be called on every failure. It looks at the words themselves, since they may not parse.
pub fn pass_on_failure() {
    let mut options = std::env::args_os().skip(1).take_while(|word| word != "--");
    let is_for_a_shell = options.any(|word| word.as_encoded_bytes().starts_with(b"--env"));
    if is_for_a_shell && !io::stdout().is_terminal() {
        // Not `exit`, which would close an interactive shell. A failure to write has no remedy.
        let _ = writeln!(io::stdout(), "false");
    }
}
