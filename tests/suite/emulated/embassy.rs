//! The Embassy example, in QEMU.

use std::process::Command;

use marble_tests::boards::{self, EASY};

use super::Emulated;
use crate::command::send::assert_send_prints_what_solve_prints;
use crate::support::terminal::Terminal;

#[test]
#[ignore = "needs QEMU and an Arm target; tests/run installs them"]
fn the_embassy_example_answers_while_its_other_task_ticks() {
    let (target, out) = (
        "thumbv7em-none-eabihf",
        boards::checkout().join("target/embassy"),
    );
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "build",
        "--quiet",
        "--locked",
        "--release",
        "--target",
        target,
        "--target-dir",
    ]);
    cargo
        .arg(&out)
        .current_dir(boards::checkout().join("firmware/examples/embassy"));
    assert!(cargo.status().unwrap().success());
    let elf = out.join(target).join("release/marble-embassy");
    let options = [
        "--logs",
        "--board",
        "nucleo-f401re",
        "--elf",
        elf.to_str().unwrap(),
    ];
    let mut dev_board = Emulated::in_qemu(&options);

    assert_send_prints_what_solve_prints(&["--port", &dev_board.port]);
    let mut terminal = Terminal::open(&dev_board.port);
    // The help is several times as long as the transmit buffer.
    terminal.paste("help\n");
    while !terminal.read_line().starts_with("help") {}
    assert_eq!(terminal.ask(EASY), "1");

    // It ticks among the answers, and after the last.
    let mut lines = std::iter::repeat_with(|| dev_board.process.read_message());
    for wanted in ["board:", "tick", "board:", "4x5 board", "tick"] {
        let found = lines.find(|line| line.is_empty() || line.contains(wanted));
        assert_ne!(found.unwrap(), "", "{wanted}");
    }
}
