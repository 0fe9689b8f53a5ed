//! Runs the scenarios of `tests/rigs/pico/scenarios.mjs`, which start from the Pico's real boot ROM.

use marble_tests::boards;
use marble_tests::mock::with_crc;

use crate::support::images::{image, saved};
use crate::support::marble::{marble, program, run};

/// The scenarios are listed only in that file, so this one test runs them all.
#[test]
#[ignore = "needs rp2040js, the boot ROM and an Arm target; tests/run installs them"]
fn every_scenario_passes_on_the_uf2_file_that_marble_writes() {
    let (elf, folder) = (saved(&image("pico").elf), tempfile::tempdir().unwrap());
    let uf2 = folder.path().join("marble.uf2");
    let [elf, uf2] = [elf.path(), &uf2].map(|path| path.to_str().unwrap());
    marble(&["image", "--elf", elf, uf2]).success();
    let (longest, _) = boards::set("records").swap_remove(0);
    let slowest_request = with_crc(&format!(
        "@1 solve 15644 none {}",
        longest.replace('\n', "/")
    ));

    let mut node = program("node");
    node.arg(boards::checkout().join("tests/rigs/pico/scenarios.mjs"));
    let ran = run(node.args([uf2, &slowest_request]), "");
    println!("{}{}", ran.out, ran.err);
    assert_eq!(ran.code, Some(0));
}
