//! The command line: its commands, and the examples in their help.

mod commands;
mod options;
mod results;

use std::env;
use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::base::failure::{Failure, Result};
use crate::base::shell::{self, HERE, PYTHON};
use crate::base::terminal;
use crate::check::watcher;
use crate::cli::commands::{
    check, emulate, flash, generate, image, logs, ports, send, show, solve,
};

/// Solves the two-marble tilt puzzle (Baekjoon 13460), here or on a microcontroller
#[derive(Parser)]
#[command(
    name = "marble",
    bin_name = "marble",
    version,
    after_help = format!("\
Examples:
  marble solve boards.txt             Answer every board in a file
  marble show boards.txt              Draw each solution, tilt by tilt
  marble check {:22} Find a board that breaks your solver
  marble send --emulate boards.txt    Let the firmware answer, in QEMU
  marble flash                        Put the firmware on a dev board

Exit codes:
  0 all answered, 1 check found a wrong answer, 2 bad input or usage,
  3 a port, probe or emulator failed", format!("{PYTHON} mine.py"))
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Answer boards on this computer
    #[command(after_help = "\
Examples:
  marble solve boards.txt
  marble solve --problem 15644 < board.txt
  marble solve --limit none --json boards.txt")]
    Solve(solve::Solve),

    /// Answer boards on a dev board, over its serial port
    #[command(after_help = "\
Examples:
  marble send boards.txt
  marble send --port /dev/ttyACM0 --problem 15653 boards.txt
  marble send --emulate --board nucleo-f401re --logs boards.txt")]
    Send(send::Send),

    /// Run the firmware in QEMU until stopped, and print its serial port
    #[command(after_help = "\
Examples:
  marble emulate
  marble emulate --board nucleo-f401re --logs")]
    Emulate(emulate::Emulate),

    /// Put the firmware on a dev board, through its debug probe or its drive
    #[command(after_help = "\
Examples:
  marble flash
  marble flash --drive /media/me/RPI-RP2
  marble flash --board pico --probe 2e8a:000c
  marble flash --dry-run --board microbit-v2")]
    Flash(flash::Flash),

    /// Write the firmware as a file for a dev board's drive
    #[command(after_help = "\
Examples:
  marble image --board pico marble.uf2
  marble image --board microbit-v2 marble.hex
  marble image --elf nucleo-f401re.elf marble.bin")]
    Image(image::WriteImage),

    /// Follow a dev board's log, through its debug probe
    #[command(after_help = "\
Examples:
  marble logs
  marble logs --board pico --elf pico.elf")]
    Logs(logs::Logs),

    /// List the serial ports, and name the dev boards among them
    #[command(after_help = "\
Examples:
  marble ports")]
    Ports,

    /// Draw a shortest solution, or your own tilts
    #[command(after_help = "\
Examples:
  marble show board.txt
  marble show --moves LDRU board.txt
  marble show --svg solution.svg board.txt")]
    Show(show::Show),

    /// Write boards: random, with a given optimum, as hard as can be found, or those of `check`
    #[command(after_help = "\
Examples:
  marble generate --count 100 --seed 1
  marble generate --tilts 11 --size 7x7 --count 5
  marble generate --tilts 1-12 --count 12 --out data
  marble generate --built-in --out data
  marble generate --hardest --seconds 60")]
    Generate(generate::Generate),

    /// Judge a solver, and show a small board on which it is wrong
    #[command(after_help = format!("\
Examples:
  marble check {PYTHON} mine.py
  marble check --problem 15644 --save wrong.txt {HERE}mine
  marble check --jobs 4 java Main
  marble check --json {HERE}mine
  marble check --timeout 1 --memory 128 {HERE}mine
  marble check --input-file input.txt -- java -cp out Main
  marble check --port /dev/ttyACM0"))]
    Check(check::Check),

    /// Print completions for a shell
    #[command(after_help = "\
Examples:
  marble completions bash > ~/.local/share/bash-completion/completions/marble
  marble completions fish > ~/.config/fish/completions/marble.fish")]
    Completions {
        /// The shell to complete for
        shell: Shell,
    },
}

/// Runs the command that the process's arguments name.
pub fn run() -> Result {
    // The watcher is kept from clap, which would offer even a hidden command in completions.
    if env::args_os().skip(1).eq([watcher::ARGUMENT]) {
        return watcher::serve();
    }
    let cli = Cli::try_parse().map_err(|error| refuse(&error))?;
    cli.command.run()
}

impl Command {
    /// Runs the command to its end.
    fn run(self) -> Result {
        match self {
            Self::Solve(command) => command.run(),
            Self::Send(command) => command.run(),
            Self::Emulate(command) => command.run(),
            Self::Flash(command) => command.run(),
            Self::Image(command) => command.run(),
            Self::Logs(command) => command.run(),
            Self::Ports => ports::run(),
            Self::Show(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Completions { shell } => print_completions(shell),
        }
    }
}

/// Turns an error from parsing the arguments into a failure. clap's message may quote an argument,
/// so control characters are replaced in it. clap also reports `--help` and `--version` as errors;
/// for those this prints the text and exits.
fn refuse(error: &clap::Error) -> Failure {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        error.exit();
    }
    let arguments = Vec::from_iter(env::args_os().skip(1));
    if is_about_a_foreign_option(error, &arguments)
        && let Some(mut message) = missing_separator(&arguments)
    {
        if let Some(similar) = error.get(ContextKind::SuggestedArg) {
            message = format!("unless you meant {similar}, {message}");
        }
        return Failure::Usage(message);
    }
    error.to_string().lines().for_each(terminal::note);
    Failure::BadInput
}

/// Whether clap has met an option that is not ours. Usually clap calls that an unknown argument.
/// But it reads Java's `-jar` as our short option `-j` with the bad value `ar`, so a bad value of
/// letters that is joined to a short option counts too.
fn is_about_a_foreign_option(error: &clap::Error, arguments: &[OsString]) -> bool {
    let Some(value) = error
        .get(ContextKind::InvalidValue)
        .map(ToString::to_string)
    else {
        return error.kind() == ErrorKind::UnknownArgument;
    };
    let mut words = arguments
        .iter()
        .filter_map(|it| it.to_str()?.strip_prefix('-'));
    words.any(|word| word.starts_with(char::is_alphabetic) && word.get(1..) == Some(&value))
        && value.starts_with(char::is_alphabetic)
}

/// The message for a `check` whose program has an option, and no `--` before it, as in
/// `marble check java -jar a.jar`. It ends with the whole corrected command.
fn missing_separator(arguments: &[OsString]) -> Option<String> {
    let is_option = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    let is_own_option = |words: &[OsString]| {
        let [before, after] = [["marble", "check"], ["--", "x"]].map(|it| it.map(OsString::from));
        is_option(&words[0]) && Cli::try_parse_from([&before, words, &after].concat()).is_ok()
    };
    // `check`'s own options may stand anywhere, and have to be moved in front of the `--`.
    let (mut own, mut program) = (Vec::new(), Vec::new());
    let mut rest = arguments.strip_prefix(&["check".into()])?;
    while let [word, after @ ..] = rest {
        if word == "--" {
            program.extend(after);
            break;
        }
        // An option is one word, or two with its value.
        let mut starts = [1, 2]
            .into_iter()
            .filter_map(|words| rest.split_at_checked(words));
        if let Some((option, after)) = starts.find(|(words, _)| is_own_option(words)) {
            own.extend(option);
            rest = after;
        } else {
            program.push(word);
            rest = after;
        }
    }
    let name = program.first().filter(|name| !is_option(name))?;
    let option = program.iter().find(|word| is_option(word))?;
    let separator = OsString::from("--");
    let words = own.into_iter().chain([&separator]).chain(program.clone());
    Some(format!(
        "to pass {} to {}, write: marble check {}",
        option.display(),
        name.display(),
        Vec::from_iter(words.map(shell::quote)).join(" ")
    ))
}

fn print_completions(shell: Shell) -> Result {
    use std::io::Write;

    // Given standard output itself, the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "marble", &mut script);
    std::io::stdout()
        .write_all(&script)
        .map_err(Failure::Output)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_help_has_examples_that_parse() {
        let marble = Cli::command();
        for command in marble.get_subcommands().chain([&marble]) {
            let help = command
                .get_after_help()
                .map(ToString::to_string)
                .unwrap_or_default();
            let examples: Vec<_> = help
                .lines()
                .filter(|line| line.starts_with("  marble "))
                .collect();
            assert!(
                !examples.is_empty(),
                "{} has no example",
                command.get_name()
            );
            for example in examples {
                let words = example
                    .trim()
                    .split(' ')
                    .take_while(|word| !["", "<", ">"].contains(word));
                assert!(Cli::try_parse_from(words).is_ok(), "{example}");
            }
        }
    }
}
