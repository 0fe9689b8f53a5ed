//! Draws a replay as text, with its boards side by side. Colour is used, but never needed.

use std::env;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use marble_core::{Cell, Position, Tile};
use terminal_size::terminal_size_of;

use crate::puzzle::replay::{Moment, Replay};

/// How many spaces stand between two boards.
const GUTTER: usize = 3;

const RED: Style = AnsiColor::BrightRed.on_default().bold();
const BLUE: Style = AnsiColor::BrightBlue.on_default().bold();
const HOLE: Style = AnsiColor::Yellow.on_default().bold();
const WALL: Style = AnsiColor::BrightBlack.on_default();

/// The width to wrap to: `COLUMNS`, or else the terminal's, or else 80.
pub fn width() -> usize {
    let measured = || terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    variable("COLUMNS").or_else(measured).unwrap_or(80)
}

/// How many lines make a screenful: `LINES`, or else the terminal's height, or else 40.
pub fn height() -> usize {
    let measured = || terminal_size_of(io::stdout()).map(|(_, height)| height.0.into());
    variable("LINES").or_else(measured).unwrap_or(40)
}

fn variable(name: &str) -> Option<usize> {
    env::var(name).ok()?.parse().ok()
}

/// Draws the board at every moment. Boards stand side by side, in bands that fit in `width`, and a
/// blank line follows each band.
pub fn draw(replay: &Replay, width: usize, out: &mut impl Write) -> io::Result<()> {
    draw_within(replay, width, usize::MAX, out).map(drop)
}

/// As [`draw`], but draws only the bands that fit in `height` lines. Returns whether all of them did.
pub fn draw_within(
    replay: &Replay,
    width: usize,
    height: usize,
    out: &mut impl Write,
) -> io::Result<bool> {
    let board = &replay.board;
    let captions = replay
        .moments
        .iter()
        .enumerate()
        .map(|(index, moment)| match moment.tilt {
            Some(tilt) => format!("{index} {tilt}"),
            None => "start".to_owned(),
        });
    let frames: Vec<_> = captions.zip(&replay.moments).collect();
    let board_width = 2 * usize::from(board.columns()) - 1;
    let pitch = frames
        .iter()
        .map(|(caption, _)| caption.len())
        .fold(board_width, usize::max)
        + GUTTER;

    let mut bands = frames.chunks((width.saturating_add(GUTTER) / pitch).max(1));
    // A band has a line of captions above its rows, and a blank line below them.
    let band_height = usize::from(board.rows()) + 2;
    for band in bands.by_ref().take(height / band_height) {
        let captions: String = band
            .iter()
            .map(|(caption, _)| format!("{caption:pitch$}"))
            .collect();
        writeln!(out, "{}", captions.trim_end())?;
        for row in 0..board.rows() {
            let rows = band.iter().map(|(_, moment)| {
                let cells = (0..board.columns())
                    .map(|column| cell(replay, moment, Position::new(row, column)));
                cells.collect::<Vec<_>>().join(" ")
            });
            writeln!(
                out,
                "{}",
                rows.collect::<Vec<_>>()
                    .join(&" ".repeat(pitch - board_width))
            )?;
        }
        writeln!(out)?;
    }
    Ok(bands.next().is_none())
}

/// One cell with its colour. The hole takes the colour of a marble that has fallen into it.
fn cell(replay: &Replay, moment: &Moment, at: Position) -> String {
    let cell = replay.board.cell(at);
    let (style, symbol): (_, &dyn std::fmt::Display) = match cell {
        _ if moment.red == Some(at) => (RED, &Tile::Red),
        _ if moment.blue == Some(at) => (BLUE, &Tile::Blue),
        Cell::Hole if moment.blue.is_none() => (BLUE, &cell),
        Cell::Hole if moment.red.is_none() => (RED, &cell),
        Cell::Hole => (HOLE, &cell),
        Cell::Wall => (WALL, &cell),
        Cell::Floor => (Style::new(), &cell),
    };
    format!("{style}{symbol}{style:#}")
}
