//! `marble generate`.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use crate::base::failure::{Failure, Result};
use crate::base::terminal::{self, count};
use crate::cli::options::parse_seconds;
use crate::puzzle::edit::Size;
use crate::puzzle::generate::{self, Boards, Goal};

#[derive(clap::Args)]
pub struct Generate {
    /// Distinct boards whose shortest solution, with no limit, has exactly K tilts
    #[arg(long, value_name = "K", group = "goal", value_parser = clap::value_parser!(u16).range(1..))]
    tilts: Option<u16>,

    /// Distinct boards with no solution
    #[arg(long, group = "goal")]
    unsolvable: bool,

    /// The one board with the longest solution that a timed search finds
    #[arg(long, group = "goal", conflicts_with = "count")]
    hardest: bool,

    /// How long --hardest searches [default: 10]
    #[arg(long, value_name = "S", value_parser = parse_seconds, requires = "hardest", conflicts_with_all = ["tilts", "unsolvable"])]
    seconds: Option<Duration>,

    /// How many boards
    #[arg(long, short = 'n', value_name = "N", default_value_t = 1)]
    count: u64,

    /// Rows and columns, border included
    #[arg(long, value_name = "ROWSxCOLS", value_parser = parse_size, default_value = "10x10")]
    size: Size,

    /// The same seed gives the same boards [default: a random one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

fn parse_size(text: &str) -> Result<Size, &'static str> {
    let size = || {
        let (rows, columns) = text.split_once(['x', 'X'])?;
        Size::new(rows.parse().ok()?, columns.parse().ok()?)
    };
    size().ok_or("expected a size like 7x9: each side 3 to 10, with at least three cells inside")
}

impl Generate {
    pub fn run(self) -> Result {
        let seed = self.seed.unwrap_or_else(|| fastrand::u64(..));
        let Size { rows, columns } = self.size;
        if self.hardest {
            return self.print_hardest(seed);
        }
        let (goal, kind) = match self.tilts {
            Some(tilts) => (
                Goal::Tilts(tilts),
                format!("exactly {}", count(tilts, "tilt")),
            ),
            None if self.unsolvable => (Goal::Unsolvable, "no solution".into()),
            None => (Goal::Any, "random".into()),
        };
        let bar = terminal::progress(Some(self.count), "boards");
        let mut out = BufWriter::new(io::stdout().lock());
        let mut boards = Boards::new(goal, self.size, seed);
        for found in 0..self.count {
            let Some(board) = boards.next() else {
                out.flush()?;
                return Err(Failure::Usage(format!(
                    "found {found} of {} ({rows}x{columns}, {kind}) and gave up; there may be no more",
                    count(self.count, "board"),
                )));
            };
            write!(out, "{}{board}", if found > 0 { "\n" } else { "" })?;
            // A search is slow enough to watch.
            if self.tilts.is_some() {
                bar.inc(1);
                bar.suspend(|| out.flush())?;
            }
        }
        Ok(out.flush()?)
    }

    fn print_hardest(&self, seed: u64) -> Result {
        let time = self.seconds.unwrap_or(Duration::from_secs(10));
        let bar = terminal::progress(Some(time.as_secs().max(1)), "s");
        let record = generate::hardest(self.size, seed, time, |elapsed, tilts| {
            bar.set_position(elapsed.as_secs());
            bar.set_message(format!("best: {}", count(tilts, "tilt")));
        });
        drop(bar);
        let (board, tilts) = record.ok_or_else(|| {
            Failure::Usage("found no solvable board; allow more --seconds".into())
        })?;
        write!(io::stdout(), "{board}")?;
        terminal::note(&format!(
            "its shortest solution has {}",
            count(tilts, "tilt")
        ));
        Ok(())
    }
}
