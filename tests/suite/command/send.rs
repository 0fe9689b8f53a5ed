//! `marble send` and `marble check --port`, through a real pseudo-terminal to mock devices.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use marble_firmware::__private::VERSION;
use marble_firmware::protocol::BAUD_RATE;
use marble_host::__private::port_settings;
use marble_tests::boards::{self, EASY};
use marble_tests::mock::{Device, with_crc};
use serialport::SerialPort;

use crate::support::line_ends::{FakePort, pty};
use crate::support::marble::{Running, command, marble, marble_on, run};
use crate::support::send::assert_send_prints_what_solve_prints;

/// A port with the real serve loop behind it. Whenever input arrives, `interfere` first gets the
/// number of replies so far and the device. It unplugs the device by returning false.
fn device(
    buffer: usize,
    mut interfere: impl FnMut(usize, &mut Device<'static>) -> bool + Send + 'static,
) -> FakePort {
    FakePort::new(move || {
        let (mut device, mut replies) = (Device::boot().with_buffer(buffer), 0);
        move |received: &[u8]| {
            if !received.is_empty() && !interfere(replies, &mut device) {
                return None;
            }
            let output = device.reply_to(received);
            replies += output.matches('\n').count();
            Some(output.into())
        }
    })
}

#[test]
fn send_prints_what_solve_prints() {
    assert_send_prints_what_solve_prints(&["--port", &device(1024, |_, _| true).path]);
}

#[test]
fn a_board_on_an_open_pipe_is_answered_at_once() {
    let port = device(1024, |_, _| true);
    let mut send = Running::start(&mut command(&["send", "--port", &port.path]));
    for boards in [1, 3, 12] {
        let input = send.0.stdin.as_mut().unwrap();
        input.write_all(EASY.repeat(boards).as_bytes()).unwrap();
        assert!((0..boards).all(|_| send.read_line() == "1"));
    }
}

#[test]
fn a_batch_completes_across_resets() {
    let mut last_reset = 0;
    let port = device(1024, move |replies, device| {
        if replies >= last_reset + 3 {
            (*device, last_reset) = (Device::boot(), replies);
        }
        true
    });
    let expected: String = (1..=60)
        .map(|tilts| format!("{}\n", if tilts <= 40 { tilts } else { -1 }))
        .collect();
    let arguments = [
        "send",
        "--port",
        &port.path,
        "--problem",
        "15653",
        "--limit",
        "40",
        "ladder.txt",
    ];
    assert_eq!(marble(&arguments).success(), expected);
}

#[test]
fn when_the_device_goes_away_the_answers_so_far_are_kept() {
    // It replies to the greeting, to the first board alone, and to a request with nine more.
    let port = device(0, |replies, _| replies < 3);
    let ran = marble(&["send", "--port", &port.path, "ladder.txt"]);
    let done = boards::set("ladder").into_iter().take(10);
    let line = done
        .map(|(text, _)| text.lines().count() + 1)
        .sum::<usize>()
        + 1;
    ran.assert_fails(
        3,
        &format!("10 boards done, and board 11 (ladder.txt:{line}) was next"),
    );
    assert_eq!(ran.out, "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n");
}

#[test]
fn firmware_before_0_2_gets_one_message() {
    let port = rewritten_device(|words| words.replace(VERSION, "0.1.2"));
    let ran = marble_on(EASY, &["send", "--port", &port.path]);
    ran.assert_fails(
        3,
        "runs marble 0.1.2, which is too old; if that is your own firmware, rebuild it",
    );
    assert!(ran.err.contains("otherwise flash it again"), "{ran:#?}");
    assert_eq!((ran.out.as_str(), ran.err.lines().count()), ("", 1));

    let port = rewritten_device(|words| words.replace(VERSION, "1.0.0"));
    assert_eq!(
        marble_on(EASY, &["send", "--port", &port.path]).success(),
        "1\n"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn baud_sets_the_ports_rate() {
    for (command, options, rate) in [
        ("send", &[][..], 115_200),
        ("send", &["--baud", "921600"], 921_600),
        ("check", &["--baud", "9600"], 9600),
    ] {
        let (mut device, port) = pty();
        let arguments = [&[command, "--port", &port.name().unwrap()], options]
            .concat()
            .join(" ");
        let _running = Running::start(&mut self::command(&Vec::from_iter(arguments.split(' '))));
        device.set_timeout(Duration::from_secs(60)).unwrap();
        std::io::Read::read_exact(&mut device, &mut [0]).unwrap();
        assert_eq!(port.baud_rate().unwrap(), rate);
    }
}

#[test]
fn another_reader_of_the_port_causes_no_hang() {
    let port = device(1024, |_, _| true);
    let cat = || {
        let mut sh = Command::new("sh");
        sh.args([
            "-c",
            r#"exec <"$0"; echo open; exec cat >/dev/null"#,
            &port.path,
        ]);
        let mut reader = Running::start(sh.stdout(Stdio::piped()));
        assert_eq!(reader.read_line(), "open");
        reader
    };
    let _other_readers = [cat(), cat()];
    // Which reader gets each byte is down to chance. The test can only require that the command
    // ends, and prints no wrong answer.
    let ran = marble_on(&EASY.repeat(3), &["send", "--port", &port.path]);
    assert!("1\n1\n1\n".starts_with(&ran.out), "{ran:#?}");
    if ran.code != Some(0) {
        ran.assert_fails(3, "another program is reading the port");
    }
}

#[test]
fn a_port_that_takes_nothing_causes_no_hang() {
    let (_device_that_never_reads, mut port) = pty();
    port.set_timeout(Duration::from_millis(100)).unwrap();
    while port.write(b"x").is_ok() {}
    marble_on(EASY, &["send", "--port", &port.name().unwrap()]).assert_fails(3, "the device on");
}

#[test]
fn a_port_that_cannot_be_used_gets_one_line_of_advice() {
    marble(&["send", "--port", "absent"]).assert_fails(3, "there is no port absent");
    marble(&["send", "--port", "/dev/null"])
        .assert_fails(3, "can't open /dev/null as a serial port");

    let port = device(1024, |_, _| true);
    let _other_program = port_settings(&port.path, BAUD_RATE).open().unwrap();
    marble(&["send", "--port", &port.path]).assert_fails(3, "is busy");
}

#[test]
fn a_missing_emulator_gets_its_install_command() {
    let ran = run(command(&["send", "--emulate"]).env("PATH", ""), EASY);
    ran.assert_fails(3, "install it with");
    marble(&["emulate", "--board", "pico"]).assert_fails(2, "one of: microbit-v1, nucleo-f401re");
    marble(&["emulate", "--elf", "ladder.txt"]).assert_fails(2, "not an ELF file");
}

/// A port with the real serve loop behind it, where `rewrite` changes the words of each reply.
fn rewritten_device(rewrite: impl Fn(&str) -> String + Send + 'static) -> FakePort {
    FakePort::new(move || {
        let mut device = Device::boot();
        move |received: &[u8]| {
            let output = device.reply_to(received);
            let replies = output.lines().filter_map(|line| line.rsplit_once(" *"));
            let replies = replies.map(|(words, _)| with_crc(&rewrite(words)));
            Some(replies.collect::<String>().into())
        }
    })
}

/// A device that gives the `wrong` answer in place of the `right` one.
fn wrong_device(right: &'static str, wrong: &'static str) -> FakePort {
    rewritten_device(move |words| {
        let Some((head, answers)) = words.split_once(" answer ") else {
            return words.into();
        };
        let answers = answers
            .split(',')
            .map(|it| if it == right { wrong } else { it });
        format!("{head} answer {}", Vec::from_iter(answers).join(","))
    })
}

#[test]
fn check_catches_a_device_that_is_wrong() {
    for (problem, right, wrong, verdict) in [
        ("13460", "10", "-1", "wrong answer"),
        ("15644", "1 R", "1 U", "wrong path"),
        ("13459", "0", "no", "unreadable output"),
    ] {
        let port = wrong_device(right, wrong);
        let ran = marble(&["check", "--problem", problem, "--port", &port.path]);
        assert!(
            ran.code == Some(1) && ran.out.starts_with(verdict),
            "{ran:#?}"
        );
        assert!(ran.out.contains(&format!("expected: {right}")), "{ran:#?}");
    }
}

#[test]
fn send_never_prints_what_is_no_answer() {
    let port = wrong_device("1", "\x1b[2J");
    let ran = marble_on(EASY, &["send", "--port", &port.path]);
    ran.assert_fails(3, "sent `\u{fffd}[2J`, which is no answer to 13460");
    assert_eq!(ran.out, "");
}

#[test]
fn check_judges_a_device() {
    let port = device(1024, |_, _| true);
    let ran = marble(&[
        "check",
        "--problem",
        "15644",
        "--count",
        "10",
        "--port",
        &port.path,
    ]);
    assert!(ran.success().starts_with("passed"));
}
