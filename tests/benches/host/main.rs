//! Text to answer on this computer, on one thread: the core beside other solvers.
//!
//!     cargo bench -- [--boards FOLDER] [--peer FOLDER]

mod batch;
mod peer;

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

    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

type Solve<'a> = &'a mut dyn FnMut(&str) -> Option<u16>;

fn main() {
    let options = Options::parse();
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
        let own = time(&set, &mut core);
        let beside = |time: f64| format!("{time:.0} ({:.1}x)", time / own);
        let reference = beside(time(&set, &mut |text| {
            Puzzle::new(text).fewest_tilts(Some(10))
        }));
        let peer = peer
            .as_ref()
            .map(|peer| beside(time(&set, &mut |text| peer.solve(text))));
        println!(
            "{name:10}{own:>8.0}{reference:>20}{:>20}",
            peer.unwrap_or_default()
        );
    }

    let random = boards::set("random");
    batch::measure(&random, time(&random, &mut core));
}

/// Nanoseconds a board, in the fastest of many passes. A wrong answer stops the benchmark.
fn time(set: &[(String, Option<u16>)], solve: Solve<'_>) -> f64 {
    for (text, tilts) in set {
        assert_eq!(solve(text), tilts.filter(|&tilts| tilts <= 10), "{text}");
    }
    let (start, mut fastest) = (Instant::now(), Duration::MAX);
    while start.elapsed() < Duration::from_secs(1) {
        let pass = Instant::now();
        for (text, _) in set {
            black_box(solve(black_box(text)));
        }
        fastest = fastest.min(pass.elapsed());
    }
    fastest.as_secs_f64() * 1e9 / set.len() as f64
}
