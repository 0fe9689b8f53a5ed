//! `marble check --jobs`, on a right solver that keeps a core busy for 50 ms a board.

use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, io, thread};

use marble_tests::boards::answer_13460;
use marble_tests::reference::Puzzle;

const WORK_TIME: Duration = Duration::from_millis(50);

/// Prints how long a check takes with one job, and with one for each core.
pub fn measure() {
    // The solver does a fixed amount of work. One that watched the clock would seem to gain from
    // more jobs even on one core.
    let trial = 10_000_000;
    let fastest = (0..20)
        .map(|_| seconds(|| work(trial)))
        .fold(f64::INFINITY, f64::min);
    let rounds = (trial as f64 * WORK_TIME.as_secs_f64() / fastest) as u64;

    let check = |jobs: usize| {
        let mut check = Command::new(env!("CARGO_BIN_EXE_marble-under-test"));
        check.args(["check", "--count=100", &format!("--jobs={jobs}"), "--"]);
        check
            .arg(env::current_exe().unwrap())
            .arg(format!("--as-solver={rounds}"));
        seconds(|| assert!(check.output().unwrap().status.success()))
    };
    let cores = thread::available_parallelism().unwrap().get();
    let (one, all) = (check(1), check(cores));
    println!("\n`marble check --count 100`, on a solver that works for {WORK_TIME:?} a board\n");
    println!(
        "1 job: {one:.1} s; {cores} jobs: {all:.1} s, {:.2} times as fast",
        one / all
    );
}

/// Works for this many `rounds`, and then answers the board on standard input.
pub fn act_as_solver(rounds: u64) {
    work(rounds);
    let board = io::read_to_string(io::stdin()).unwrap();
    println!(
        "{}",
        answer_13460(Puzzle::new(&board).fewest_tilts(Some(10)))
    );
}

/// Each round needs the result of the one before, so the rounds can't overlap or be left out.
#[inline(never)]
fn work(rounds: u64) {
    black_box((0..black_box(rounds)).fold(1_u64, |state, round| {
        (state ^ round)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(23)
    }));
}

fn seconds(task: impl FnOnce()) -> f64 {
    let start = Instant::now();
    task();
    start.elapsed().as_secs_f64()
}
