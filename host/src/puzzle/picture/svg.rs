//! A replay as one self-contained SVG file, in which the marbles roll.
//!
//! Nothing in it comes from the user but numbers and the letters of tilts.

use marble_core::{Cell, Direction, Position};

use crate::puzzle::replay::{Moment, Replay};

/// Sizes, in pixels: the side of a cell, the height of the caption, and the width that it needs.
const CELL: u32 = 36;
const CAPTION: u32 = 36;
const MIN_WIDTH: u32 = 5 * CELL;

/// Times, in seconds: to roll one cell, to fall, to rest after a tilt, and to pause at the start.
const ROLL_PER_CELL: f64 = 0.09;
const FALL: f64 = 0.2;
const REST: f64 = 0.35;
const PAUSE: f64 = 1.0;

const INK: &str = "#2f3542";
const FLOOR: &str = "#f3ede0";

/// The text of the SVG file for `replay`.
pub fn draw(replay: &Replay) -> String {
    let board = &replay.board;
    let (board_width, board_height) = (
        u32::from(board.columns()) * CELL,
        u32::from(board.rows()) * CELL,
    );
    let (width, height) = (board_width.max(MIN_WIDTH), board_height + CAPTION);
    let title = match replay.len() {
        0 => "A tilt-puzzle board".to_owned(),
        _ => format!("{}: {}", replay.letters(), replay.ending()),
    };
    let floor: String = board
        .cells()
        .filter(|&(_, cell)| cell != Cell::Wall)
        .map(|(at, _)| {
            let (x, y) = (u32::from(at.column) * CELL, u32::from(at.row) * CELL);
            format!("M{x} {y}h{CELL}v{CELL}h-{CELL}z")
        })
        .collect();
    let (hole_x, hole_y) = centre(board.hole());

    let timeline = Timeline::new(replay);
    let red = timeline.marble("R", "#d63a3a", |moment| moment.red);
    let blue = timeline.marble("B", "#2b6fdb", |moment| moment.blue);
    let captions = timeline.captions(width / 2, board_height + CAPTION / 3);
    let margin = (width - board_width) / 2;

    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="sans-serif" font-size="15" font-weight="bold" text-anchor="middle" fill="#fff">
<title>{title}</title>
<rect width="{width}" height="{height}" rx="10" fill="{INK}"/>
<g transform="translate({margin} 0)">
<path d="{floor}" fill="{FLOOR}"/>
<circle cx="{hole_x}" cy="{hole_y}" r="15" fill="#111"/>
{red}{blue}</g>
{captions}</svg>
"##
    )
}

/// The timing of the animation, in seconds.
struct Timeline<'a> {
    replay: &'a Replay,
    /// When the tilt that leads to each of the replay's moments starts.
    starts: Vec<f64>,
    /// When the animation ends, and starts again.
    total: f64,
}

impl<'a> Timeline<'a> {
    fn new(replay: &'a Replay) -> Self {
        let (mut starts, mut now) = (vec![0.0], PAUSE);
        for pair in replay.moments.windows(2) {
            starts.push(now);
            let red = roll_time(replay, pair[0].red, pair[1].red);
            now += red.max(roll_time(replay, pair[0].blue, pair[1].blue)) + REST;
        }
        Self {
            replay,
            starts,
            total: now + 2.0 * PAUSE,
        }
    }

    /// The animated element for one marble, whose position `place` picks out of a moment. Both
    /// marbles roll at the same speed, so that neither passes through the other.
    fn marble(&self, letter: &str, colour: &str, place: fn(&Moment) -> Option<Position>) -> String {
        let point = |at: Option<Position>| {
            let (x, y) = centre(at.unwrap_or(self.replay.board.hole()));
            format!("{x} {y}")
        };
        let first = point(place(&self.replay.moments[0]));
        let mut path = vec![(0.0, first.clone())];
        let mut scale = vec![(0.0, "1".to_owned())];
        for (pair, &start) in self.replay.moments.windows(2).zip(&self.starts[1..]) {
            let (from, to) = (place(&pair[0]), place(&pair[1]));
            let end = start + roll_time(self.replay, from, to);
            if from != to {
                path.extend([(start, point(from)), (end, point(to))]);
            }
            if to.is_none() {
                scale.extend([(end, "1".into()), (end + FALL, "0".into())]);
            }
        }
        let transform =
            |kind| format!(r#"animateTransform attributeName="transform" type="{kind}""#);
        let (roll, fall) = (
            self.animate(&transform("translate"), path),
            self.animate(&transform("scale"), scale),
        );
        format!(
            r#"<g transform="translate({first})">{roll}<g>{fall}<circle r="13" fill="{colour}"/><text y="5">{letter}</text></g></g>
"#
        )
    }

    /// One caption for each moment, which shows only during that moment.
    fn captions(&self, x: u32, y: u32) -> String {
        let tilts = self.replay.len();
        let caption = |(index, moment): (usize, &Moment)| {
            let text = match moment.tilt {
                Some(tilt) => format!("{index} of {tilts}: {}", name(tilt)),
                None => "start".to_owned(),
            };
            let opacity = u8::from(index == 0);
            let mut keys = vec![(0.0, opacity.to_string())];
            keys.extend((index > 0).then(|| (self.starts[index], "1".into())));
            keys.extend(self.starts.get(index + 1).map(|&end| (end, "0".into())));
            let blink = self.animate(
                r#"animate attributeName="opacity" calcMode="discrete""#,
                keys,
            );
            format!("<text x=\"{x}\" y=\"{y}\" opacity=\"{opacity}\">{text}{blink}</text>\n")
        };
        self.replay
            .moments
            .iter()
            .enumerate()
            .map(caption)
            .collect()
    }

    /// An animation through `keys`, which are times and values. It holds the last value to the end.
    /// With fewer than two keys nothing changes, and the result is empty.
    fn animate(&self, element: &str, mut keys: Vec<(f64, String)>) -> String {
        let [_, .., (_, last)] = keys.as_slice() else {
            return String::new();
        };
        keys.push((self.total, last.clone()));
        let (times, values): (Vec<_>, Vec<_>) = keys
            .into_iter()
            .map(|(time, value)| (format!("{:.6}", time / self.total), value))
            .unzip();
        let (times, values, total) = (times.join(";"), values.join(";"), self.total);
        format!(
            r#"<{element} dur="{total:.2}s" repeatCount="indefinite" keyTimes="{times}" values="{values}"/>"#
        )
    }
}

fn roll_time(replay: &Replay, from: Option<Position>, to: Option<Position>) -> f64 {
    let [from, to] = [from, to].map(|at| at.unwrap_or(replay.board.hole()));
    ROLL_PER_CELL * f64::from(from.row.abs_diff(to.row) + from.column.abs_diff(to.column))
}

fn centre(at: Position) -> (u32, u32) {
    (
        u32::from(at.column) * CELL + CELL / 2,
        u32::from(at.row) * CELL + CELL / 2,
    )
}

fn name(tilt: Direction) -> &'static str {
    match tilt {
        Direction::Left => "left",
        Direction::Right => "right",
        Direction::Up => "up",
        Direction::Down => "down",
    }
}
