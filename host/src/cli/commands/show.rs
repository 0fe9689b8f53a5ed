//! `marble show`, which draws each board with its solution or with the tilts that the user gives.

use std::io::Write;
use std::path::PathBuf;

use marble_core::{Board, Direction, Limit};

use crate::base::failure::{Failure, Result};
use crate::base::save;
use crate::base::terminal::{self, count, printable};
use crate::cli::options::parse_limit;
use crate::input::files::{Inputs, Place, Visitor};
use crate::input::reader::Complaint;
use crate::puzzle::picture::{svg, text};
use crate::puzzle::replay::{Replay, parse_tilts};

#[derive(clap::Args)]
pub struct Show {
    #[command(flatten)]
    inputs: Inputs,

    /// Play these tilts (L, R, U, D) instead of a solution, and say how they end
    #[arg(long, value_name = "TILTS", value_parser = parse_moves)]
    moves: Option<Moves>,

    /// Look only for solutions of up to N tilts
    #[arg(long, value_name = "N", value_parser = parse_limit, default_value = "none", conflicts_with = "moves")]
    limit: Limit,

    /// Also write the first board as an animated SVG file
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,

    /// Replace the file of --svg if it is there already
    #[arg(long, requires = "svg")]
    force: bool,
}

/// The value of `--moves`. clap would take a bare `Vec` for an option that is given many times.
#[derive(Clone)]
struct Moves(Vec<Direction>);

fn parse_moves(text: &str) -> Result<Moves, String> {
    match parse_tilts(&text.replace([' ', ','], "")) {
        Ok(tilts) if tilts.is_empty() => Err("expected at least one of L, R, U and D".into()),
        Ok(tilts) => Ok(Moves(tilts)),
        Err(letter) => Err(format!("expected L, R, U or D, found {letter:?}")),
    }
}

impl Show {
    pub fn run(self) -> Result {
        self.inputs.visit(&mut Printer {
            options: &self,
            shown: 0,
        })
    }

    /// What to draw for `board`, and what to say about it.
    fn replay(&self, board: &Board) -> (Replay, String) {
        if let Some(Moves(moves)) = &self.moves {
            let replay = Replay::new(board, moves.iter().copied());
            let mut summary = format!("{}: {}", replay.letters(), replay.ending());
            if let unplayed @ 1.. = moves.len() - replay.len() {
                summary += &format!("; {} not played", count(unplayed as u64, "more tilt"));
            }
            return (replay, summary);
        }
        let replay = Replay::shortest(board, self.limit);
        let summary = match (replay.len(), self.limit) {
            (0, Limit::None) => "no solution".to_owned(),
            (0, Limit::Tilts(limit)) => format!("no solution within {}", count(limit, "tilt")),
            (tilts, _) => format!("{}: {}", count(tilts as u64, "tilt"), replay.letters()),
        };
        (replay, summary)
    }
}

/// Draws each board as it is read.
struct Printer<'a> {
    options: &'a Show,
    shown: u64,
}

impl Visitor for Printer<'_> {
    fn board(&mut self, board: &Board, Place { file, line }: Place<'_>) -> Result {
        let (replay, summary) = self.options.replay(board);
        let options = self.options;
        match (&options.svg, self.shown) {
            (Some(path), 0) => {
                let picture = svg::draw(&replay);
                save::write(
                    path,
                    picture.as_bytes(),
                    options.force,
                    options.inputs.paths(),
                )?;
            }
            (Some(path), 1) => {
                terminal::note(&format!("{} shows only the first board", path.display()));
            }
            _ => {}
        }
        self.shown += 1;
        let mut out = anstream::stdout().lock();
        writeln!(out, "{}:{line}: {summary}", printable(file)).map_err(Failure::Output)?;
        text::draw(&replay, text::width(), &mut out).map_err(Failure::Output)
    }

    fn bad_board(&mut self, _: &Complaint, _: &str) -> Result {
        writeln!(std::io::stdout(), "error\n").map_err(Failure::Output)
    }
}
