//! `marble generate`, which writes boards to standard output or as test data in a folder.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::Duration;

use marble_core::{Board, Question};

use crate::base::failure::{Failure, Result};
use crate::base::terminal::{self, count};
use crate::check::suite;
use crate::cli::options::{ProblemOption, parse_seconds};
use crate::puzzle::generator::{self, Boards, Goal};
use crate::puzzle::test_data::TestData;
use crate::puzzle::variation::Size;

#[derive(clap::Args)]
#[command(mut_arg("problem", |problem| problem.requires("out")))]
pub struct Generate {
    /// Distinct boards whose shortest solution, with no limit, has exactly K tilts; or spread over a range, such as 1-12
    #[arg(long, value_name = "K", group = "goal", value_parser = parse_tilt_range)]
    tilts: Option<TiltRange>,

    /// Distinct boards with no solution
    #[arg(long, group = "goal")]
    unsolvable: bool,

    /// The one board with the longest solution that a timed search finds
    #[arg(long, group = "goal", conflicts_with = "count")]
    hardest: bool,

    /// The boards that `marble check` tries, in its order
    #[arg(long, group = "goal", conflicts_with_all = ["count", "size", "seed", "seconds"])]
    built_in: bool,

    /// How long --hardest searches [default: 10]
    #[arg(long, value_name = "S", value_parser = parse_seconds, requires = "hardest", conflicts_with_all = ["tilts", "unsolvable"])]
    seconds: Option<Duration>,

    /// How many boards [default: 1, or one for each number in the range of --tilts]
    #[arg(long, short = 'n', value_name = "N")]
    count: Option<u64>,

    /// Rows and columns, border included
    #[arg(long, value_name = "ROWSxCOLS", value_parser = parse_size, default_value = "10x10")]
    size: Size,

    /// The same seed gives the same boards [default: a random one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    /// Write each board and its answer to --problem into this folder, as 1.in, 1.out and so on
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    problem: ProblemOption,
}

/// The value of `--tilts`. The range includes both ends.
#[derive(Clone, Copy)]
struct TiltRange {
    fewest: u16,
    most: u16,
}

impl TiltRange {
    fn span(self) -> u64 {
        u64::from(self.most - self.fewest) + 1
    }

    /// The tilts for board `index` of `count`. They rise evenly over the range, and if there are
    /// two boards or more, they reach both of its ends.
    fn of_board(self, index: u64, count: u64) -> u16 {
        let [index, count, span] = [index, count, self.span()].map(u128::from);
        let rise = if count >= span {
            index * span / count
        } else {
            index * (span - 1) / (count - 1).max(1)
        };
        u16::try_from(rise).map_or(self.most, |rise| self.fewest + rise)
    }
}

fn parse_tilt_range(text: &str) -> Result<TiltRange, &'static str> {
    let (fewest, most) = text.split_once('-').unwrap_or((text, text));
    match (fewest.parse(), most.parse()) {
        (Ok(fewest @ 1..), Ok(most)) if fewest <= most => Ok(TiltRange { fewest, most }),
        _ => Err("expected a number from 1 to 65535, or a rising range such as 1-12"),
    }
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
        let wanted = self.wanted();
        if let Some(folder) = &self.out {
            let mut data = TestData::claim(folder, Question::new(self.problem.problem), wanted)?;
            return self.generate(seed, wanted, |board| data.add(board));
        }
        let mut out = BufWriter::new(io::stdout().lock());
        let mut separator = "";
        let result = self.generate(seed, wanted, |board| {
            write!(out, "{separator}{board}").map_err(Failure::Output)?;
            separator = "\n";
            // These boards are slow to find, so each is shown as soon as it is there.
            if self.tilts.is_some() || self.hardest {
                out.flush().map_err(Failure::Output)?;
            }
            Ok(())
        });
        out.flush().map_err(Failure::Output)?;
        result
    }

    /// How many boards to write.
    fn wanted(&self) -> u64 {
        if self.built_in {
            return suite::built_in().len() as u64;
        }
        self.count.or(self.tilts.map(TiltRange::span)).unwrap_or(1)
    }

    fn generate(&self, seed: u64, wanted: u64, mut write: impl FnMut(&Board) -> Result) -> Result {
        if self.built_in {
            return suite::built_in().iter().try_for_each(write);
        }
        if self.hardest {
            return self.find_hardest(seed, write);
        }
        let goal_of = |index| match self.tilts {
            Some(tilts) => Goal::Tilts(tilts.of_board(index, wanted)),
            None if self.unsolvable => Goal::Unsolvable,
            None => Goal::Any,
        };
        let bar = terminal::progress(Some(wanted), "boards");
        let mut goal = goal_of(0);
        let mut boards = Boards::new(goal, self.size, seed);
        for found in 0..wanted {
            if goal != goal_of(found) {
                goal = goal_of(found);
                // Each goal gets a seed of its own, or all would start from the same boards.
                boards = Boards::new(goal, self.size, generator::nth_rng(seed, found).u64(..));
            }
            let board = (boards.next()).ok_or_else(|| self.gave_up(goal, found, wanted))?;
            if self.tilts.is_some() {
                bar.inc(1);
                bar.suspend(|| write(&board))?;
            } else {
                write(&board)?;
            }
        }
        Ok(())
    }

    fn gave_up(&self, goal: Goal, found: u64, wanted: u64) -> Failure {
        let Size { rows, columns } = self.size;
        let kind = match goal {
            Goal::Tilts(tilts) => format!("exactly {}", count(tilts, "tilt")),
            Goal::Unsolvable => "no solution".into(),
            Goal::Any => "random".into(),
        };
        Failure::Usage(format!(
            "found {found} of {} ({rows}x{columns}, {kind}) and gave up; there may be no more",
            count(wanted, "board"),
        ))
    }

    fn find_hardest(&self, seed: u64, write: impl FnOnce(&Board) -> Result) -> Result {
        let time = self.seconds.unwrap_or(Duration::from_secs(10));
        let bar = terminal::progress(Some(time.as_secs().max(1)), "s");
        let record = generator::hardest(self.size, seed, time, |elapsed, tilts| {
            bar.set_position(elapsed.as_secs());
            bar.set_message(format!("best: {}", count(tilts, "tilt")));
        });
        drop(bar);
        let (board, tilts) = record.ok_or_else(|| {
            Failure::Usage("found no solvable board; allow more --seconds".into())
        })?;
        write(&board)?;
        terminal::note(&format!(
            "its shortest solution has {}",
            count(tilts, "tilt")
        ));
        Ok(())
    }
}
