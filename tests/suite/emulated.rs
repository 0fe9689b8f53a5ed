//! Runs the same images that are flashed to boards in emulators, and talks to them through real
//! pseudo-terminals.

#![cfg(unix)]

mod linux_host;
mod pico;
mod qemu;
mod renode;
mod riscv;

use marble_tests::VERSION;
use marble_tests::boards::{self, EASY, TWO_TILTS, answer_13460};

use crate::support::console::BAD_BOARDS;
use crate::support::emulated::Emulated;
use crate::support::line_ends::Terminal;
use crate::support::marble::{marble, marble_on};
use crate::support::send::assert_send_prints_what_solve_prints;

fn answers_a_person(name: &str) {
    let dev_board = Emulated::start(name);
    let mut terminal = Terminal::open(&dev_board.port);
    assert_eq!(terminal.ask(EASY), "1");
    let version = format!("marble {VERSION} {}", name.trim_end_matches(" over USB"));
    assert_eq!(terminal.ask("version\n"), version);
    assert_eq!(terminal.ask("\x1b[A3 5 ##### #RX\x7fOB# #####\n"), "1");
    assert_eq!(terminal.ask("4 5\n#####\ncancel\n"), "ok");
    assert_eq!(
        terminal.ask("problem 15644\n"),
        "ok: problem 15644, limit 10"
    );
    assert_eq!([terminal.ask(TWO_TILTS), terminal.read_line()], ["2", "RD"]);
    assert!(terminal.ask("help\n").starts_with("Paste a board"));
}

fn recovers_from_bad_boards(name: &str) {
    let dev_board = Emulated::start(name);
    let mut terminal = Terminal::open(&dev_board.port);
    for bad in BAD_BOARDS {
        let error = terminal.ask(&[bad, TWO_TILTS].concat());
        assert!(
            error.starts_with("error: ") && !error.contains("crash"),
            "{bad}{error}"
        );
        assert_eq!(terminal.read_line(), "2", "{bad}");
    }
}

fn answers_a_thousand_boards_in_a_row(name: &str) {
    let dev_board = Emulated::start(name);
    let mut terminal = Terminal::open(&dev_board.port);
    for batch in boards::set("random").chunks(5) {
        terminal.paste(
            &batch
                .iter()
                .map(|(text, _)| text.as_str())
                .collect::<String>(),
        );
        for (text, tilts) in batch {
            assert_eq!(terminal.read_line(), answer_13460(*tilts), "{text}");
        }
    }
}

fn answers_a_hundred_slow_boards_pasted_at_once(name: &str) {
    let dev_board = Emulated::start(name);
    let mut terminal = Terminal::open(&dev_board.port);
    let (texts, answers): (String, Vec<_>) = boards::set("wide").into_iter().take(100).unzip();
    terminal.paste(&texts);
    for tilts in answers {
        assert_eq!(terminal.read_line(), answer_13460(tilts));
    }
}

fn serves_marble_send_and_check(name: &str) {
    let dev_board = Emulated::start(name);
    Terminal::open(&dev_board.port).paste("limit 1\n10 10\n####");
    assert_send_prints_what_solve_prints(&["--port", &dev_board.port]);
    assert!(
        marble(&["check", "--count", "20", "--port", &dev_board.port])
            .success()
            .starts_with("passed")
    );
}

fn waits_for_a_paste_to_end(name: &str) {
    let dev_board = Emulated::start(name);
    let texts: String = boards::set("random")
        .into_iter()
        .take(200)
        .map(|(text, _)| text)
        .collect();
    Terminal::open(&dev_board.port).paste(&texts);
    assert_eq!(
        marble_on(EASY, &["send", "--port", &dev_board.port]).success(),
        "1\n"
    );
}

macro_rules! on_dev_board {
    ($module:ident, $name:literal, $reason:literal) => {
        on_dev_board!(
            $module, $name, $reason:
            answers_a_person,
            recovers_from_bad_boards,
            answers_a_thousand_boards_in_a_row,
            answers_a_hundred_slow_boards_pasted_at_once,
            serves_marble_send_and_check,
            waits_for_a_paste_to_end
        );
    };
    ($module:ident, $name:literal, $reason:literal: $($test:ident),+) => {
        mod $module {
            $(
                #[test]
                #[ignore = $reason]
                fn $test() {
                    super::$test($name);
                }
            )+
        }
    };
}

on_dev_board!(
    microbit_v1,
    "microbit-v1",
    "needs QEMU and an Arm target; tests/run installs them"
);
on_dev_board!(
    nucleo_f401re,
    "nucleo-f401re",
    "needs QEMU and an Arm target; tests/run installs them"
);
on_dev_board!(
    pico_uart,
    "pico",
    "needs rp2040js, the boot ROM and an Arm target; tests/run installs them"
);
on_dev_board!(
    pico_usb,
    "pico over USB",
    "needs rp2040js, the boot ROM and an Arm target; tests/run installs them"
);
