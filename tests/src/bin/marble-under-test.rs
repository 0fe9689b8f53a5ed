//! The `marble` command again, because cargo gives tests only their own package's binaries.

fn main() -> std::process::ExitCode {
    marble_host::main()
}
