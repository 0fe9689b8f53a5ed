//! Options that several commands share.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{
    NonEmptyStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser,
};
use clap::{Arg, Args, Command};
use marble_core::{Limit, Problem, Question};
use marble_firmware::protocol::BAUD_RATE;

use crate::base::failure::{Failure, Result};
use crate::base::shell::quote;
use crate::device::chooser::Chooser;
use crate::device::computer::ThisComputer;
use crate::device::dev_board::{self, DEV_BOARDS, DevBoard, UNKNOWN_DEV_BOARD};
use crate::device::emulator::Emulator;
use crate::device::image::Image;
use crate::device::link::Device;

#[derive(Args)]
pub struct ProblemOption {
    /// 13460: fewest tilts, up to 10; 13459: 1 or 0; 15644: with the path; 15653: no limit
    #[arg(long, short, value_name = "P", default_value_t, value_parser = problem_parser(), hide_possible_values = true)]
    pub problem: Problem,
}

/// What to ask about each board, and how to print it.
#[derive(Args)]
pub struct AnswerOptions {
    #[command(flatten)]
    problem: ProblemOption,

    /// Allow N tilts, or `none`, in place of the problem's own limit
    #[arg(long, value_name = "N", value_parser = parse_limit)]
    limit: Option<Limit>,

    /// Print one JSON object a line, with `tilts` and `path`
    #[arg(long)]
    pub json: bool,
}

impl AnswerOptions {
    /// The question to ask about each board: the problem, with any `--limit` applied.
    pub fn question(&self) -> Question {
        let question = Question::new(self.problem.problem);
        question.with_limit(self.limit.unwrap_or(question.limit))
    }
}

/// Which image to run or to flash.
#[derive(Args)]
pub struct FirmwareOptions {
    /// The dev board; it also chooses one where several are plugged in
    #[arg(long = "board", value_name = "BOARD", value_parser = DevBoardParser)]
    pub dev_board: Option<&'static DevBoard>,

    /// Use this image instead of building one
    #[arg(long, value_name = "PATH")]
    pub elf: Option<PathBuf>,
}

impl FirmwareOptions {
    /// The image that `--elf` names.
    pub fn given_image(&self) -> Result<Option<Image>> {
        self.elf.as_deref().map(Image::read).transpose()
    }

    /// The image that `--elf` names, for putting on a dev board. Only marble's own firmware says
    /// which board it is for, so any other image needs `--board`.
    pub fn image_to_flash(&self) -> Result<Option<Image>> {
        let given = self.given_image()?;
        if given.is_some() && self.wanted_dev_board(given.as_ref()).is_none() {
            return Err(Failure::Usage(format!(
                "that image does not say which board it is for; pass --board with one of: {}",
                dev_board::names(DEV_BOARDS)
            )));
        }
        Ok(given)
    }

    /// The dev board that `--board` names, or else the one that the `given` image was made for.
    pub fn wanted_dev_board(&self, given: Option<&Image>) -> Option<&'static DevBoard> {
        self.dev_board.or(given.and_then(|image| image.dev_board))
    }

    /// The wanted dev board, or else the default one. It is for runs with no hardware to identify.
    pub fn assumed_dev_board(&self, given: Option<&Image>) -> &'static DevBoard {
        self.wanted_dev_board(given).unwrap_or(&DEV_BOARDS[0])
    }

    /// Chooses among the dev boards that are plugged in, by `--board` or by the `given` image.
    fn chooser(&self, command: &str, given: Option<&Image>) -> Chooser<'_> {
        Chooser {
            computer: &ThisComputer,
            wanted: self.wanted_dev_board(given),
            selector: None,
            command: match &self.elf {
                Some(elf) => format!("{command} --elf {}", quote(elf)),
                None => command.into(),
            },
        }
    }

    /// Starts QEMU with the chosen image, which is built first unless `--elf` names one.
    pub fn emulate(&self, shows_logs: bool) -> Result<Emulator> {
        let given = self.given_image()?;
        let dev_board = self.assumed_dev_board(given.as_ref());
        let qemu = dev_board.qemu.as_ref().ok_or_else(|| {
            let others = dev_board::names(
                DEV_BOARDS
                    .iter()
                    .filter(|dev_board| dev_board.qemu.is_some()),
            );
            Failure::Usage(format!(
                "QEMU can't run {}; pass --board with one of: {others}",
                dev_board.name
            ))
        })?;
        Emulator::require_qemu()?;
        Emulator::start(qemu, &Image::for_dev_board(dev_board, given)?, shows_logs)
    }
}

/// Which device to talk to.
#[derive(Args)]
pub struct DeviceOptions {
    /// The dev board's serial port
    #[arg(long, value_name = "PATH", conflicts_with_all = ["emulate", "elf"])]
    pub port: Option<String>,

    /// The port's baud rate, for firmware of your own; at least 1200
    #[arg(long, value_name = "RATE", default_value_t = BAUD_RATE, value_parser = clap::value_parser!(u32).range(1200..), conflicts_with = "emulate")]
    pub baud: u32,

    /// Use the firmware in QEMU, as a microbit-v1 unless --board says otherwise
    #[arg(long)]
    pub emulate: bool,

    #[command(flatten)]
    pub firmware: FirmwareOptions,
}

impl DeviceOptions {
    /// Connects to `--port`, or to a new emulator, or else to the only dev board that is plugged in.
    pub fn connect(&self, shows_logs: bool) -> Result<Device> {
        if !self.emulate && self.firmware.elf.is_some() {
            return Err(Failure::Usage(
                "--elf needs --emulate; `marble flash --elf` puts it on a board".into(),
            ));
        }
        match &self.port {
            Some(path) => Device::on_port(path, self.baud),
            None if self.emulate => Device::in_emulator(self.firmware.emulate(shows_logs)?),
            None => Device::on_port(&self.firmware.chooser("send FILE", None).port()?, self.baud),
        }
    }
}

/// Which probe to use, and what is behind it.
#[derive(Args)]
pub struct ProbeOptions {
    #[command(flatten)]
    pub firmware: FirmwareOptions,

    /// Use this probe, even if it comes on another board: VID:PID, VID:PID:SERIAL or SERIAL
    #[arg(long, value_name = "PROBE", value_parser = NonEmptyStringValueParser::new())]
    pub probe: Option<String>,
}

impl ProbeOptions {
    /// Chooses among the dev boards that are plugged in, by these options or by the `given` image.
    pub fn chooser(&self, command: &str, given: Option<&Image>) -> Chooser<'_> {
        Chooser {
            selector: self.probe.as_deref(),
            ..self.firmware.chooser(command, given)
        }
    }
}

/// The error for an option or a command that needs a probe, in a build with no support for one.
#[cfg(not(feature = "flash"))]
pub fn without_probe_rs() -> Failure {
    Failure::Usage(crate::device::computer::WITHOUT_PROBE_RS.into())
}

/// Parses the value of an option that takes a number of tilts, or `none`.
pub fn parse_limit(text: &str) -> Result<Limit, String> {
    match text.parse() {
        Ok(tilts) => Ok(Limit::Tilts(tilts)),
        Err(_) if text.eq_ignore_ascii_case("none") => Ok(Limit::None),
        Err(_) => Err("expected 0 to 65535, or none".into()),
    }
}

/// Parses the value of an option that takes a positive number of seconds.
pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let time = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero())
        .ok_or_else(|| "expected seconds above 0, like 2 or 0.5".into())
}

fn problem_parser() -> impl TypedValueParser<Value = Problem> {
    PossibleValuesParser::new(Problem::ALL.iter().map(ToString::to_string)).try_map(|number| {
        number
            .parse()
            .ok()
            .and_then(Problem::from_number)
            .ok_or("no such problem")
    })
}

/// Parses `--board`. Like clap's own parser it lists the names for help and completions, but its
/// error also says where to turn with a board that is not among them.
#[derive(Clone)]
struct DevBoardParser;

impl TypedValueParser for DevBoardParser {
    type Value = &'static DevBoard;

    fn parse_ref(
        &self,
        command: &Command,
        option: Option<&Arg>,
        name: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        let named = |name: &str| {
            let names = dev_board::names(DEV_BOARDS);
            DevBoard::named(name).ok_or(format!(
                "expected one of: {names}. This is {UNKNOWN_DEV_BOARD}"
            ))
        };
        named.parse_ref(command, option, name)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(DEV_BOARDS.iter().map(|it| it.name.into())))
    }
}
