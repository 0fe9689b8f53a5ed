//! Some tilts played out on a board, for pictures and for judging a path.

use marble_core::{Board, Direction, Limit, Outcome, Position, Solver};

/// The marbles at one moment. One that has fallen has no position.
#[derive(Clone, Copy)]
pub struct Moment {
    /// The tilt that led here, or `None` at the start.
    pub tilt: Option<Direction>,
    pub red: Option<Position>,
    pub blue: Option<Position>,
}

/// A board, and where its marbles are after each of some tilts.
pub struct Replay {
    /// The board before the first tilt.
    pub board: Board,
    /// The start, and then the moment after each tilt, up to the first in which a marble falls.
    pub moments: Vec<Moment>,
    /// How the last of those tilts ended.
    pub outcome: Outcome,
}

impl Replay {
    /// Plays `tilts` until they end or a marble falls.
    pub fn new(board: &Board, tilts: impl IntoIterator<Item = Direction>) -> Self {
        let mut outcome = Outcome::Rolled(*board);
        let mut moments = vec![moment(None, &outcome)];
        for tilt in tilts {
            let Outcome::Rolled(board) = outcome else {
                break;
            };
            outcome = board.tilt(tilt);
            moments.push(moment(Some(tilt), &outcome));
        }
        Self {
            board: *board,
            moments,
            outcome,
        }
    }

    /// A shortest solution within `limit`, or no tilts at all if there is none.
    pub fn shortest(board: &Board, limit: Limit) -> Self {
        let mut solver = Solver::new();
        let path = solver.shortest_path(board, limit);
        Self::new(board, path.into_iter().flatten())
    }

    /// How many tilts were played.
    pub fn len(&self) -> usize {
        self.moments.len() - 1
    }

    /// Whether red fell and blue did not.
    pub fn is_won(&self) -> bool {
        matches!(self.outcome, Outcome::Won { .. })
    }

    /// The tilts that were played, as letters.
    pub fn letters(&self) -> String {
        self.moments
            .iter()
            .filter_map(|moment| Some(moment.tilt?.letter()))
            .collect()
    }

    /// How the replay ends, in words.
    pub fn ending(&self) -> String {
        let (outcome, tilts) = (self.outcome, self.len());
        match outcome {
            Outcome::Rolled(_) => format!("{outcome}, so the game goes on"),
            Outcome::Won { .. } => format!("{outcome} on tilt {tilts}, which wins"),
            Outcome::Lost { .. } => format!("{outcome} on tilt {tilts}, which loses"),
        }
    }
}

fn moment(tilt: Option<Direction>, outcome: &Outcome) -> Moment {
    let (red, blue) = match *outcome {
        Outcome::Rolled(board) => (Some(board.red()), Some(board.blue())),
        Outcome::Won { blue } => (None, Some(blue)),
        Outcome::Lost { red } => (red, None),
    };
    Moment { tilt, red, blue }
}

/// Reads tilts from their letters. The error is the first character that is not a tilt's letter.
pub fn parse_tilts(letters: &str) -> Result<Vec<Direction>, char> {
    letters
        .chars()
        .map(|letter| Direction::from_letter(letter).ok_or(letter))
        .collect()
}
