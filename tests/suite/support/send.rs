//! Compares `marble send` with `marble solve`.

use super::marble::marble;

/// Asserts that `marble send` with the options in `device` prints exactly what `marble solve` does,
/// for every problem and for both good and bad boards.
pub fn assert_send_prints_what_solve_prints(device: &[&str]) {
    let files = ["limit.txt", "forms/refuse/no-hole.txt", "records.txt"];
    for options in [
        &["--problem", "13459"][..],
        &["--problem", "13460", "--limit", "9"],
        &["--problem", "15644", "--limit", "none"],
        &["--problem", "15653"],
        &["--json"],
    ] {
        let solve = marble(&[&["solve"], options, &files].concat());
        let send = marble(&[&["send"], device, options, &files].concat());
        assert_eq!(
            (send.code, send.out, send.err),
            (Some(2), solve.out, solve.err)
        );
    }
}
