//! The sample client in the manual, run as it is printed.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use marble_tests::VERSION;
use marble_tests::boards::checkout;
use marble_tests::mock::{Device, with_crc};

use crate::support::line_ends::FakePort;

const DRIVER: &str = r#"
import serial, sys
# The client's clock is slowed, so that a busy computer causes no retry.
time.monotonic = lambda real=time.monotonic: real() / 10
marble = Marble(serial.Serial(sys.argv[1], 115200, timeout=0.1))
marble.number = 2**32 - 2
for words in "hello", "solve 15644 10 5 5/#####/#R..#/#B#.#/##.O#/#####", "dance":
    print(marble.ask(words), marble.number)
"#;

#[test]
#[ignore = "needs Python and pyserial; tests/run installs them"]
fn the_sample_client_skips_stale_lines_and_wraps_its_number() {
    let page = include_str!("../../docs/protocol.md");
    let (_, sample) = page.split_once("```python").unwrap();
    let (sample, _) = sample.split_once("```").unwrap();

    let requests = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&requests);
    let port = FakePort::new(move || {
        let mut device = Device::boot();
        move |received: &[u8]| {
            let reply = device.reply_to(received);
            // Each reply comes after more stale lines than the client has retries.
            let stale = ["7\r\n", &with_crc("=5 answer 9"), "\0<DAPLink:Overflow>"].concat();
            let lines = reply.lines().count();
            counted.fetch_add(lines, Relaxed);
            Some((stale.repeat(25 * lines) + &reply).into())
        }
    });
    let mut python = Command::new("python3");
    python.args(["-c", &[sample, DRIVER].concat(), &port.path]);
    let output = python
        .env("PYTHONPATH", checkout().join("target/python"))
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        format!(
            "hello marble {VERSION} mock 4294967295\nanswer 2 RD 0\nerror expected hello, solve or packed 1\n"
        ),
        "{output:?}"
    );
    assert_eq!(requests.load(Relaxed), 3, "stale lines cost tries");
}
