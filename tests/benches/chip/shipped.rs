//! Counts the instructions that the micro:bit v1's real image spends on a board, in QEMU.
//!
//! Each byte is sent only once the chip has gone back to sleep, so that every byte costs one
//! interrupt, as it does on a real line. QEMU's monitor (QMP) gives the count of instructions and
//! the program counter.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use marble_core::{Limit, Problem, Question, Solver};
use marble_firmware::protocol::{Batch, Frame, Request};
use marble_host::__private::Image;
use marble_tests::mock::with_crc;
use marble_tests::{boards, costs};
use serde_json::{Value, json};

/// The Thumb encoding of the instruction that puts the core to sleep.
const WFI: [u8; 2] = [0x30, 0xbf];
const PATIENCE: Duration = Duration::from_secs(30);

/// A sequence number with nine digits, like most of those that `marble send` uses.
const SEQUENCE: u32 = 500_000_000;

/// How many of the largest boards `marble send` puts in one request.
const BATCH: usize = 9;

/// Each figure's name, value and budget.
pub fn figures(image: &Image) -> Vec<(String, u32, u32)> {
    let (records, extreme) = (boards::set("records"), boards::set("extreme"));
    // A byte takes a millisecond to count, so whole sets would take minutes.
    let sample = |name| Vec::from_iter(boards::set(name).into_iter().step_by(10));
    // Each set has two pairs of budgets: one for a packed request, and one for a board as text,
    // whether requested or pasted. A pair is the total, and the part after the last byte.
    let sets = [
        (
            "random",
            sample("random"),
            [24_000, costs::RANDOM_BOARD],
            [40_000, costs::RANDOM_BOARD],
        ),
        ("wide", sample("wide"), [65_000, 60_000], [80_000, 60_000]),
        (
            "the worst board",
            records[1..2].to_vec(),
            [75_000, 70_000],
            [90_000, 70_000],
        ),
    ];
    let mut figures = Vec::new();
    for (name, set, packed_budgets, text_budgets) in sets {
        let forms: [(_, Sender, _); 3] = [
            ("packed request", Shipped::packed_request, packed_budgets),
            ("text request", Shipped::text_request, text_budgets),
            ("paste", Shipped::paste, text_budgets),
        ];
        let set = &set;
        let costs = thread::scope(|scope| {
            let runs = forms.map(|(_, send, _)| scope.spawn(move || mean(image, set, send)));
            runs.map(|run| run.join().unwrap())
        });
        for ((form, _, [in_all, after_last_byte]), cost) in forms.into_iter().zip(costs) {
            figures.push((format!("image, {name}: a {form}"), cost.in_all, in_all));
            figures.push((
                "    after its last byte".into(),
                cost.after_last_byte,
                after_last_byte,
            ));
            if name == "random" {
                let each = (cost.in_all - cost.after_last_byte) / (cost.bytes - 1);
                figures.push(("    for each earlier byte".into(), each, costs::PER_BYTE));
            }
        }
    }
    let (mut chip, path) = (Shipped::boot(image), Question::new(Problem::ShortestPath));
    let random = sample("random");
    let batches = random.chunks_exact(BATCH).map(|set| chip.batch(set).in_all);
    let each = batches.sum::<u32>() / (random.len() / BATCH * BATCH) as u32;
    figures.push((
        "image, random: each of nine in a request".into(),
        each,
        14_000,
    ));
    let paths = records.iter().chain(&extreme);
    let paths = paths.map(|(text, _)| {
        chip.ask(path.with_limit(Limit::None), text, true)
            .after_last_byte
    });
    figures.push((
        "image: the slowest path".into(),
        paths.max().unwrap(),
        costs::SLOWEST_PATH,
    ));
    figures
}

/// One way to send a board to the chip. It takes the board's text and its fewest tilts.
type Sender<'a> = fn(&mut Shipped<'a>, &str, Option<u16>) -> Cost;

/// The mean cost of the boards in `set`, on a freshly booted chip.
fn mean<'a>(image: &'a Image, set: &[(String, Option<u16>)], send: Sender<'a>) -> Cost {
    let mut chip = Shipped::boot(image);
    let costs: Vec<_> = set
        .iter()
        .map(|(text, tilts)| send(&mut chip, text, *tilts))
        .collect();
    let mean = |part: fn(&Cost) -> u32| costs.iter().map(part).sum::<u32>() / costs.len() as u32;
    Cost {
        in_all: mean(|cost| cost.in_all),
        after_last_byte: mean(|cost| cost.after_last_byte),
        bytes: mean(|cost| cost.bytes),
    }
}

/// The instructions that one board took until the chip was asleep again, and the bytes sent for it.
#[derive(Clone, Copy)]
struct Cost {
    in_all: u32,
    after_last_byte: u32,
    bytes: u32,
}

struct Shipped<'a> {
    image: &'a Image,
    qemu: Child,
    replies: BufReader<ChildStdout>,
    monitor: BufReader<UnixStream>,
    /// The instructions executed so far. The count does not advance while the chip sleeps.
    count: u64,
}

impl<'a> Shipped<'a> {
    fn boot(image: &'a Image) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("image"), &image.elf).unwrap();
        let options = "-machine microbit -display none -monitor none -serial stdio -icount shift=6 \
                       -qmp unix:monitor,server=on,wait=off -kernel image";
        let mut qemu = Command::new("qemu-system-arm");
        qemu.args(options.split(' ')).current_dir(&folder);
        let mut qemu = qemu
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let connect = |_| {
            thread::sleep(PATIENCE / 3000);
            UnixStream::connect(folder.path().join("monitor")).ok()
        };
        let monitor = (0..3000).find_map(connect).expect("QEMU's monitor");
        monitor.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut shipped = Self {
            image,
            replies: BufReader::new(qemu.stdout.take().unwrap()),
            qemu,
            monitor: BufReader::new(monitor),
            count: 0,
        };
        shipped.execute("qmp_capabilities", json!({}));
        shipped.await_sleep();
        shipped
    }

    fn paste(&mut self, text: &str, tilts: Option<u16>) -> Cost {
        self.run(text, &format!("{}\r\n", boards::answer_13460(tilts)))
    }

    fn packed_request(&mut self, text: &str, _: Option<u16>) -> Cost {
        self.ask(Question::default(), text, true)
    }

    fn batch(&mut self, set: &[(String, Option<u16>)]) -> Cost {
        let mut boards = set.iter().map(|(text, _)| text.parse().unwrap());
        let mut batch = Batch::new(Question::default(), &boards.next().unwrap());
        for board in boards {
            batch.push(&board).unwrap();
        }
        let answers = Vec::from_iter(set.iter().map(|(_, tilts)| boards::answer_13460(*tilts)));
        let request = Frame::new(SEQUENCE, batch);
        let reply = with_crc(&format!("={SEQUENCE} answer {}", answers.join(",")));
        self.run(&format!("\x03{request}\n"), &reply)
    }

    fn text_request(&mut self, text: &str, _: Option<u16>) -> Cost {
        self.ask(Question::default(), text, false)
    }

    fn ask(&mut self, question: Question, text: &str, is_packed: bool) -> Cost {
        let (board, mut reply) = (text.parse().unwrap(), format!("={SEQUENCE} answer "));
        question
            .solve(&board, &mut Solver::new())
            .write(" ", &mut reply)
            .unwrap();
        let request = Frame::new(SEQUENCE, Request::Solve(question, board));
        let request = if is_packed {
            request.packed().to_string()
        } else {
            request.to_string()
        };
        self.run(&format!("\x03{request}\n"), &with_crc(&reply))
    }

    /// Sends `text`, and stops the benchmark unless the reply is `expected`.
    fn run(&mut self, text: &str, expected: &str) -> Cost {
        let (start, mut before_last) = (self.count, 0);
        for byte in text.bytes() {
            before_last = self.count;
            self.qemu
                .stdin
                .as_mut()
                .unwrap()
                .write_all(&[byte])
                .unwrap();
            self.await_sleep();
        }
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        assert_eq!(reply, expected, "{text}");
        Cost {
            in_all: (self.count - start) as u32,
            after_last_byte: (self.count - before_last) as u32,
            bytes: text.len() as u32,
        }
    }

    /// Waits until the chip has run and has gone back to sleep. An unchanged count would not prove
    /// that it sleeps, because QEMU itself may not have been scheduled.
    fn await_sleep(&mut self) {
        let start = Instant::now();
        while self.instructions() == self.count || !self.is_asleep() {
            assert!(
                start.elapsed() < PATIENCE,
                "the chip never went back to sleep"
            );
        }
        self.count = self.instructions();
    }

    fn instructions(&mut self) -> u64 {
        self.execute("query-replay", json!({}))["icount"]
            .as_u64()
            .unwrap()
    }

    /// Whether the program counter is just after a WFI instruction.
    fn is_asleep(&mut self) -> bool {
        let registers = self.execute(
            "human-monitor-command",
            json!({"command-line": "info registers"}),
        );
        let (_, pc) = registers.as_str().unwrap().split_once("R15=").unwrap();
        let pc = u64::from_str_radix(&pc[..8], 16).unwrap();
        self.image.segments.iter().any(|(start, bytes)| {
            let before = pc
                .checked_sub(start + 2)
                .and_then(|at| bytes.get(at as usize..));
            before.is_some_and(|code| code.starts_with(&WFI))
        })
    }

    /// Runs a command of QEMU's monitor, and returns its result.
    fn execute(&mut self, command: &str, arguments: Value) -> Value {
        let request = json!({"execute": command, "arguments": arguments});
        self.monitor
            .get_mut()
            .write_all(request.to_string().as_bytes())
            .unwrap();
        let messages = (&mut self.monitor).lines().map(Result::unwrap);
        let mut messages = messages.map(|line| serde_json::from_str::<Value>(&line).unwrap());
        messages
            .find_map(|mut message| Some(message.get_mut("return")?.take()))
            .unwrap()
    }
}

impl Drop for Shipped<'_> {
    fn drop(&mut self) {
        let _ = self.qemu.kill();
        let _ = self.qemu.wait();
    }
}
