//! Runs the scenarios of `tests/pico/scenarios.mjs`, which start from the Pico's real boot ROM.

use std::process::{Command, Stdio};

use marble_tests::boards;
use marble_tests::mock::with_crc;

use crate::images::{image, saved};
use crate::support::marble::{Running, marble};

/// Gives the scenario the UF2 file that `marble image` writes.
fn run_scenario(name: &str, arguments: &[String]) {
    let (elf, folder) = (saved(&image("pico").elf), tempfile::tempdir().unwrap());
    let uf2 = folder.path().join("marble.uf2");
    let [elf, uf2] = [elf.path(), &uf2].map(|path| path.to_str().unwrap());
    marble(&["image", "--elf", elf, uf2]).success();

    let mut node = Command::new("node");
    node.arg(boards::checkout().join("tests/pico/scenarios.mjs"));
    node.args([name, uf2]).args(arguments);
    let ran = Running::start(node.stderr(Stdio::piped())).finish();
    assert_eq!(ran.code, Some(0), "{}", ran.err);
}

fn slowest_request() -> String {
    let (longest, _) = boards::set("records").swap_remove(0);
    let board = longest.replace('\n', "/");
    with_crc(&format!("@1 solve 15644 none {board}"))
}

macro_rules! scenarios {
    ($($name:ident($($argument:expr)?),)+) => {$(
        #[test]
        #[ignore = "needs rp2040js, the boot ROM and an Arm target; tests/run installs them"]
        fn $name() {
            run_scenario(stringify!($name), &[$($argument)?]);
        }
    )+};
}

scenarios! {
    the_boot_rom_takes_the_uf2_and_starts_it_through_boot2(),
    the_boot_rom_does_not_start_a_damaged_boot2(),
    only_1200_baud_leads_back_to_the_boot_rom(),
    it_enumerates_on_a_busy_hub(),
    it_answers_after_a_suspend(),
    both_ports_come_back_after_a_hard_fault(),
    each_port_has_its_own_board_and_settings(),
    a_host_that_stops_reading_blocks_only_itself_and_loses_nothing(),
    a_slow_answer_blocks_neither_usb_nor_the_other_port(slowest_request()),
}
