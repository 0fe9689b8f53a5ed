//! A second build of the `marble` command. Cargo lets tests run only their own package's binaries.

fn main() -> std::process::ExitCode {
    marble_host::main()
}
