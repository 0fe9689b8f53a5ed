//! Runs an image in Renode, on a core of a chosen speed and a UART that keeps the line's timing.
//!
//! Virtual time moves only when it is told to, so a result does not depend on the computer's load.
//! A [`Chip`] is also a [`Wire`], so `marble`'s own client can talk to it in virtual time.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use marble_firmware::protocol::BAUD_RATE;
use marble_host::__private::Wire;
use marble_tests::boards::checkout;
use tempfile::TempDir;

use crate::support::marble::{LONGEST_COMMAND, Running, signal};

/// A byte is ten bits on the line.
pub const BYTE_TIME: Duration = Duration::from_nanos(10_000_000_000 / BAUD_RATE as u64);

/// A sleeping core notices an interrupt only at the end of a quantum. With Renode's default of
/// 100 µs, it could sleep through two bytes and cause an overrun that no real chip would have.
const QUANTUM: Duration = Duration::from_micros(20);

/// How often the client looks for a reply. A USB serial bridge is polled at the same rate.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// A Renode process, which takes some seconds to start and can run one chip after another.
pub struct Renode {
    process: Running,
    /// The monitor's lines. A thread reads them, so that waiting for one can have a limit.
    output: Receiver<String>,
    /// A command that takes longer than this fails its test.
    patience: Duration,
    folder: TempDir,
}

impl Renode {
    pub fn start() -> Self {
        let prefix = checkout().join("target/rigs/renode/conda");
        let folder = tempfile::tempdir().unwrap();
        // This keeps a peripheral's error in the output of the command that caused it.
        let config = folder.path().join("config");
        fs::write(&config, "[general]\nuse-synchronous-logging = True\n").unwrap();
        // With `--console`, the monitor is on the standard streams and no network port is opened.
        let mut process = Command::new(prefix.join("bin/renode"))
            .args(["--console", "--disable-gui", "--plain", "--config"])
            .arg(config)
            .envs([
                ("CONDA_PREFIX", &prefix),
                ("DOTNET_ROOT", &prefix.join("lib/dotnet")),
            ])
            .envs(["HOME", "TMPDIR", "XDG_CONFIG_HOME"].map(|name| (name, folder.path())))
            .envs([
                ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
                ("DOTNET_EnableDiagnostics", "0"),
            ])
            .current_dir(checkout().join("tests/rigs/renode"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("tests/setup installs Renode");
        let mut lines = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let (sender, output) = mpsc::channel();
        thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        let mut renode = Self {
            process: Running(process),
            output,
            patience: LONGEST_COMMAND,
            folder,
        };
        renode.command("include @Uarts.cs");
        renode.command("include @NrfAccessPort.cs");
        renode
    }

    /// Replaces the chip with a new one that holds `elf`, and has not run yet. It executes `mips`
    /// million instructions in a virtual second.
    pub fn load(&mut self, dev_board: &str, elf: &[u8], mips: u32) -> Chip<'_> {
        let path = self.folder.path().join("image.elf");
        fs::write(&path, elf).unwrap();
        for command in [
            "Clear",
            &format!("emulation SetGlobalQuantum \"{}\"", QUANTUM.as_secs_f64()),
            "mach create",
            // Only errors are logged.
            "logLevel 3",
            &format!("machine LoadPlatformDescription @{dev_board}.repl"),
            &format!("sysbus LoadELF {path:?}"),
            &format!("cpu PerformanceInMips {mips}"),
            // Renode runs this macro whenever the chip resets itself.
            "macro reset \"cpu VectorTableOffset 0\"",
            "runMacro $reset",
        ] {
            self.command(command);
        }
        Chip {
            renode: self,
            now: Duration::ZERO,
            round_trip: Duration::ZERO,
            in_transit: VecDeque::new(),
        }
    }

    /// Makes Renode hang, and waits only this long for any further command.
    pub fn freeze(&mut self, patience: Duration) {
        signal("STOP", self.process.0.id());
        self.patience = patience;
    }

    /// Runs a monitor command, and returns what it prints. An error is a panic, whether it comes
    /// from the monitor or from a peripheral that the firmware has misused.
    fn command(&mut self, command: &str) -> String {
        // The monitor echoes each line when it gets to it, so this comment marks the output's end.
        const END: &str = "# end";
        let input = self.process.0.stdin.as_mut().unwrap();
        input
            .write_all(format!("{command}\n{END}\n").as_bytes())
            .unwrap();

        let (mut printed, start) = (String::new(), Instant::now());
        loop {
            let line = match self
                .output
                .recv_timeout(self.patience.saturating_sub(start.elapsed()))
            {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => panic!("Renode hangs: {command}\n{printed}"),
                Err(RecvTimeoutError::Disconnected) => {
                    panic!("Renode has exited: {command}\n{printed}")
                }
            };
            if line.trim_end().ends_with(END) {
                let signs = ["[ERROR]", "There was an error", "No such command"];
                assert!(
                    !signs.iter().any(|sign| printed.contains(sign)),
                    "{command}\n{printed}"
                );
                return printed.trim().to_owned();
            }
            if !line.trim_end().ends_with(command) {
                printed.extend([&line, "\n"]);
            }
        }
    }
}

/// An emulated chip, and the far end of its UART.
pub struct Chip<'a> {
    renode: &'a mut Renode,
    now: Duration,
    /// The latency of a USB bridge, both ways together. As a [`Wire`], the chip's output is held
    /// back for this long, which a client can't tell from half of it in each direction.
    pub round_trip: Duration,
    /// Each byte of output, with the time from which the client can read it.
    in_transit: VecDeque<(Duration, u8)>,
}

impl Chip<'_> {
    /// Runs a monitor command, and returns what it prints.
    pub fn command(&mut self, command: &str) -> String {
        self.renode.command(command)
    }

    /// Lets virtual time pass, in whole quanta.
    pub fn run_for(&mut self, time: Duration) {
        let time = QUANTUM * time.as_nanos().div_ceil(QUANTUM.as_nanos()) as u32;
        self.command(&format!("emulation RunFor \"{:.6}\"", time.as_secs_f64()));
        self.now += time;
    }

    /// Sends `bytes` with no gap between them, and returns when the last one has arrived.
    pub fn send(&mut self, bytes: &[u8]) {
        // The monitor is slow to take a very long line.
        for chunk in bytes.chunks(256) {
            let hex: String = chunk.iter().map(|byte| format!("{byte:02x}")).collect();
            self.command(&format!("uart Send \"{hex}\""));
        }
        self.run_for(BYTE_TIME * bytes.len() as u32);
    }

    /// Returns what the chip has sent since the last call.
    pub fn take_output(&mut self) -> Vec<u8> {
        let hex = self.command("uart TakeOutput");
        let byte = |start| u8::from_str_radix(&hex[start..][..2], 16).expect(&hex);
        (0..hex.len()).step_by(2).map(byte).collect()
    }

    /// Reads a peripheral's number, such as `uart Overruns`.
    pub fn number(&mut self, property: &str) -> u32 {
        let hex = self.command(property);
        u32::from_str_radix(hex.trim_start_matches("0x"), 16).expect(&hex)
    }

    fn forward_output(&mut self) {
        let (arrival, output) = (self.now + self.round_trip, self.take_output());
        self.in_transit
            .extend(output.into_iter().map(|byte| (arrival, byte)));
    }
}

impl Wire for &mut Chip<'_> {
    fn write(&mut self, piece: &[u8]) -> io::Result<()> {
        self.send(piece);
        self.forward_output();
        Ok(())
    }

    fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        let deadline = self.now + timeout;
        loop {
            let arrived = self
                .in_transit
                .partition_point(|&(time, _)| time <= self.now);
            let length = arrived.min(buffer.len());
            if length > 0 || self.now >= deadline {
                for (slot, (_, byte)) in buffer.iter_mut().zip(self.in_transit.drain(..length)) {
                    *slot = byte;
                }
                return Ok(length);
            }
            self.run_for(POLL_INTERVAL);
            self.forward_output();
        }
    }

    fn now(&self) -> Duration {
        self.now
    }
}
