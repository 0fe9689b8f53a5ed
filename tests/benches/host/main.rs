//! Text to answer on this computer, on one thread: the core beside other solvers. Then the speed of
//! `marble solve`, of its reader on awkward files, and of `marble check --jobs`.
//!
//!     cargo bench -- [--boards FOLDER] [--peer FOLDER]

mod batch;
mod jobs;
mod peer;
mod reader;

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Parser;
use marble_core::{Board, Limit, Solver};
use marble_tests::boards;
use marble_tests::reference::Puzzle;

#[derive(Parser)]
struct Options {
    /// A folder of `NAME.txt` and `NAME.expected` files, in place of the project's own
    #[arg(long)]
    boards: Option<PathBuf>,

    /// A folder whose `wrap.cpp` defines `int peer_solve(const char *text, unsigned long length)`
    #[arg(long)]
    peer: Option<PathBuf>,

    /// Be the solver that `marble check` is timed on, with this much work for a board
    #[arg(long, hide = true)]
    as_solver: Option<u64>,

    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

type Solve<'a> = &'a mut dyn FnMut(&str) -> Option<u16>;

fn main() {
    let options = Options::parse();
    if let Some(rounds) = options.as_solver {
        return jobs::act_as_solver(rounds);
    }
    // Cargo starts benchmarks in their package's folder; paths are meant from the checkout's.
    let from_checkout = |path| boards::checkout().join(path);
    let folder = options.boards.map_or_else(boards::folder, from_checkout);
    let peer = options
        .peer
        .map(|folder| peer::Peer::build(&from_checkout(folder)));
    let mut solver = Solver::new();
    let mut core =
        |text: &str| solver.min_tilts(&Board::parse(text.as_bytes()).ok()?, Limit::Tilts(10));

    println!("Text to answer, limit 10, nanoseconds a board (and times as long as the core)\n");
    println!(
        "{:10}{:>8}{:>20}{:>20}",
        "boards",
        "core",
        "reference",
        if peer.is_some() { "peer" } else { "" }
    );
    for name in boards::names(&folder) {
        let set = boards::load(&folder, &name);
        let mut reference = |text: &str| Puzzle::new(text).fewest_tilts(Some(10));
        let mut peer = peer.as_ref().map(|peer| |text: &str| peer.solve(text));
        let mut solvers: Vec<Solve<'_>> = vec![&mut core, &mut reference];
        solvers.extend(peer.as_mut().map(|peer| peer as Solve<'_>));

        let times = time(&set, &mut solvers);
        let beside = |time: &f64| format!("{:>20}", format!("{time:.0} ({:.1}x)", time / times[0]));
        let others: String = times[1..].iter().map(beside).collect();
        println!("{name:10}{:>8.0}{others}", times[0]);
    }

    let random = boards::set("random");
    batch::measure(&random, time(&random, &mut [&mut core])[0]);
    jobs::measure();
    reader::measure();
}

/// Each solver's nanoseconds a board, in its fastest pass. They take turns, so that a busy
/// moment on the machine hits all alike. A wrong answer stops the benchmark.
fn time(set: &[(String, Option<u16>)], solvers: &mut [Solve<'_>]) -> Vec<f64> {
    let (start, mut fastest) = (Instant::now(), vec![f64::INFINITY; solvers.len()]);
    while start.elapsed() < Duration::from_secs(4) {
        for (solve, fastest) in solvers.iter_mut().zip(&mut fastest) {
            let pass = Instant::now();
            for (text, tilts) in set {
                assert_eq!(
                    solve(black_box(text)),
                    tilts.filter(|&tilts| tilts <= 10),
                    "{text}"
                );
            }
            *fastest = fastest.min(pass.elapsed().as_secs_f64() * 1e9 / set.len() as f64);
        }
    }
    fastest
}
