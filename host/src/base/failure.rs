//! How a command ends when it does not succeed, and the exit code for each way.

use std::io;

use crate::base::terminal;

/// The result of a command, or of a step in one.
pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// The exit code that a shell reports for a command that Ctrl-C ended.
pub(super) const INTERRUPTED: u8 = 130;

/// Why a command did not succeed. Each message is one line that says what to do.
#[derive(Debug)]
pub enum Failure {
    /// `check` found a wrong answer, and has already shown it.
    WrongAnswer,
    /// Some input or argument was bad, and each error has already been reported.
    BadInput,
    /// The command can't be done as it was asked.
    Usage(String),
    /// A port, a probe, the emulator or the firmware's build failed.
    Device(String),
    /// A write to standard output failed. If its reader has closed the pipe, as `head` does, the
    /// command ends quietly with exit code 0. So no other I/O error may be reported this way.
    Output(io::Error),
    /// A signal asked the command to stop, and it has cleaned up.
    Interrupted,
}

impl Failure {
    /// The message alone, to be part of a longer one. It is empty if the failure has none.
    #[must_use]
    pub fn into_message(self) -> String {
        self.code_and_message().1.unwrap_or_default()
    }

    /// Prints the message to standard error, and returns the exit code.
    pub(crate) fn report(self) -> u8 {
        let (code, message) = self.code_and_message();
        if let Some(message) = message {
            terminal::note(&format!("error: {message}"));
        }
        code
    }

    fn code_and_message(self) -> (u8, Option<String>) {
        match self {
            Self::WrongAnswer => (1, None),
            Self::BadInput => (2, None),
            Self::Usage(message) => (2, Some(message)),
            Self::Device(message) => (3, Some(message)),
            Self::Interrupted => (INTERRUPTED, None),
            // The reader closed the pipe because it has seen enough, which is no error.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => (0, None),
            Self::Output(error) => (2, Some(format!("can't write the output: {error}"))),
        }
    }
}
