//! The `marble` command on a real Linux kernel, whose USB drivers talk to the emulated Pico.

use crate::support::linux::Guest;
use crate::support::marble::{Ran, marble};

const FLASH: &str = "marble flash --elf pico.elf";

#[track_caller]
fn assert_flashed(ran: Ran) {
    assert!(
        ran.err
            .contains("answers; now try `marble send --port /dev/ttyACM"),
        "{ran:#?}"
    );
    ran.success();
}

#[track_caller]
fn assert_answers(guest: &mut Guest) {
    let answers = guest.run("marble send examples.txt").success();
    assert_eq!(answers, "1\n-1\n2\n10\n-1\n");
}

/// A desktop computer, whose Pico has just been flashed.
fn desktop_with_marble() -> Guest {
    let mut guest = Guest::boot();
    guest.run("automount &").success();
    guest.run("await test -e /media/INFO_UF2.TXT").success();
    assert_flashed(guest.run(FLASH));
    guest
}

#[test]
#[ignore = "needs the Linux guest and an Arm target; tests/run installs them"]
fn the_readmes_two_commands_work_on_a_blank_pico_and_then_again() {
    let mut guest = desktop_with_marble();
    assert_answers(&mut guest);
    let ports = guest.run("marble ports").success();
    let is_the_pico = |line: &str| line.contains("/dev/ttyACM0") && line.contains("pico");
    assert!(ports.lines().any(is_the_pico), "{ports}");

    // No button is pressed: the command has to send the Pico back to its boot ROM.
    assert_flashed(guest.run(FLASH));
    assert_answers(&mut guest);
    let devices = guest.run("dmesg | sed -n 's/.*usb 1-1: Product: //p'");
    assert_eq!(devices.success(), "RP2 Boot\nmarble\n".repeat(2));
    let serial_number = guest.run("cat /sys/bus/usb/devices/1-1/serial");
    assert_eq!(serial_number.success(), "marble_E6605838832F7A21\n");

    // These replies are longer than a USB packet.
    let paths = "--problem 15644 --limit none records.txt";
    let solve: Vec<_> = ["solve"].into_iter().chain(paths.split(' ')).collect();
    let sent = guest.run(&format!("marble send {paths}"));
    assert_eq!(sent.success(), marble(&solve).success());
}

#[test]
#[ignore = "needs the Linux guest and an Arm target; tests/run installs them"]
fn a_pico_that_is_named_by_its_port_is_flashed_and_fails_if_it_then_does_not_answer() {
    let mut guest = desktop_with_marble();
    // This image opens its port as usual, but does not know the greeting.
    guest
        .run("sed s/hello/hullo/g pico.elf >deaf.elf")
        .success();
    let ran = guest.run("marble flash --elf deaf.elf --drive /dev/ttyACM0");
    // A slow automounter adds a line, so the error need not be the only one.
    let error = "error: the image was copied to /media, but the device on /dev/ttyACM";
    assert!(ran.code == Some(3) && ran.err.contains(error), "{ran:#?}");
}

#[test]
#[ignore = "needs the Linux guest and an Arm target; tests/run installs them"]
fn send_gets_past_replies_that_nobody_read() {
    let mut guest = desktop_with_marble();
    // Each `?` asks for the help, and all of that is far more than the kernel buffers.
    let ask_and_leave = "stty -F /dev/ttyACM0 raw -echo && yes '?' | head -64 >questions \
        && dd if=questions of=/dev/ttyACM0 bs=64";
    guest.run(ask_and_leave).success();
    assert_answers(&mut guest);
}

#[test]
#[ignore = "needs the Linux guest and an Arm target; tests/run installs them"]
fn send_does_not_wait_to_close_a_port_that_takes_nothing() {
    /// How long Linux waits for unsent bytes when a port is closed.
    const CLOSING_WAIT_SECONDS: u32 = 30;

    let mut guest = desktop_with_marble();
    guest.make_pico_ignore_input();
    let ran = guest.run(
        "start=$(date +%s); marble send examples.txt; code=$?; \
         echo $(($(date +%s) - start)); exit $code",
    );
    ran.assert_fails(3, "has stopped taking input");
    let seconds: u32 = ran.out.trim().parse().unwrap();
    assert!(seconds < CLOSING_WAIT_SECONDS, "{ran:#?}");
}

#[test]
#[ignore = "needs the Linux guest and an Arm target; tests/run installs them"]
fn with_no_automounter_flash_names_the_device_and_goes_on_once_it_is_mounted() {
    let mut guest = Guest::boot();
    // The second time, the Pico starts from marble, and the first mount is still there but dead.
    for folder in ["/media/first", "/media/second"] {
        let flash_and_follow_the_advice = format!(
            "mkdir {folder}; : >advice; {FLASH} 2>advice & await grep -q 'not mounted' advice \
             && mount -t vfat $(grep -o '/dev/sd.1' advice | head -1) {folder}; \
             wait $!; code=$?; cat advice >&2; exit $code"
        );
        let ran = guest.run(&flash_and_follow_the_advice);
        assert!(ran.err.contains("udisksctl mount -b /dev/sd"), "{ran:#?}");
        assert!(ran.err.contains(&format!("to {folder}")), "{ran:#?}");
        assert_flashed(ran);
        assert_answers(&mut guest);
    }
}
