//! The `marble` command.

fn main() -> std::process::ExitCode {
    marble_host::main()
}
