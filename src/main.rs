//! The `rendercaps` command.

mod cli;

fn main() -> std::process::ExitCode {
    rendercaps::init();
    cli::main()
}
