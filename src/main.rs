//! The `heartland` command.

fn main() -> std::process::ExitCode {
    heartland::cli::main()
}
