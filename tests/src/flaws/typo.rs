//! Slips in which one coordinate stands for another, as in `seen[ry][rx][by][rx]`.

use marble_core::{Direction, Position};

use super::Flaw;
use super::maze::{Axis, Colour, Maze, State};

/// A statement that reads the marbles' coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// Where the start is marked as seen.
    MarkStart,
    /// Where the start is queued.
    QueueStart,
    /// Where a new state is looked up in the table.
    LookUp,
    /// Where a new state is marked as seen.
    Mark,
    /// Both of those, as when one line is a copy of the other.
    LookUpAndMark,
    /// The look-up, in a solver that uses its table only when it takes a state from the queue.
    LookUpWhenTaken,
    /// The mark, in such a solver.
    MarkWhenTaken,
    /// Where a new state is queued.
    Queue,
    /// Where a tilt that moves neither marble is passed over.
    HasMoved,
    /// Where a marble is tested for being in the hole.
    HasFallen,
    /// Where red has fallen, and a second test makes sure that blue is not in the hole.
    Win,
    /// Where the marbles are tested for having stopped in one cell.
    Collision,
    /// The start of each roll, where their lengths decide which marble steps back.
    RollStart,
    /// The end of each roll, in the same place.
    RollEnd,
    /// Where a solver with a case for each direction decides which marble is in front.
    Front(Direction),
    /// The look-up, in a depth-first search whose table holds only the states on the current path.
    PathLookUp,
    /// The mark, in such a search.
    PathMark,
    /// Where such a search takes its mark away again.
    PathUnmark,
}

impl Site {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let sites = [
            Self::MarkStart,
            Self::QueueStart,
            Self::LookUp,
            Self::Mark,
            Self::LookUpAndMark,
            Self::LookUpWhenTaken,
            Self::MarkWhenTaken,
            Self::Queue,
            Self::HasMoved,
            Self::HasFallen,
            Self::Win,
            Self::Collision,
            Self::RollStart,
            Self::RollEnd,
            Self::PathLookUp,
            Self::PathMark,
            Self::PathUnmark,
        ];
        sites.into_iter().chain(Direction::ALL.map(Self::Front))
    }

    pub(super) fn is_depth_first(self) -> bool {
        matches!(self, Self::PathLookUp | Self::PathMark | Self::PathUnmark)
    }

    fn includes(self, site: Self) -> bool {
        self == site || self == Self::LookUpAndMark && matches!(site, Self::LookUp | Self::Mark)
    }
}

/// The coordinate that was meant, and what was typed in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Typo {
    marble: Colour,
    axis: Axis,
    typed: Typed,
}

/// What is typed for a coordinate. The examples are for `ry`, the row of red.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Typed {
    /// `rx`.
    OtherAxis,
    /// `by`.
    OtherMarble,
    /// `bx`.
    OtherMarbleAndAxis,
    /// Red's row before the tilt, where its row after the tilt was meant, or the other way round.
    OtherMoment,
    /// Red's row at the start, which many solvers keep in a global variable.
    Start,
    /// Blue's row at the start.
    OtherMarblesStart,
    /// The hole's row.
    Hole,
    /// `rx`, and `ry` is typed for `rx` as well.
    Swapped,
}

impl Typo {
    /// Every typo that can change an answer at `site`.
    pub(super) fn all_at(site: Site) -> impl Iterator<Item = Self> {
        let mut typos = Vec::new();
        for typed in [
            Typed::OtherAxis,
            Typed::OtherMarble,
            Typed::OtherMarbleAndAxis,
            Typed::OtherMoment,
            Typed::Start,
            Typed::OtherMarblesStart,
            Typed::Hole,
            Typed::Swapped,
        ] {
            for marble in Colour::BOTH {
                typos.extend(Axis::BOTH.map(|axis| Self {
                    marble,
                    axis,
                    typed,
                }));
            }
        }
        typos.into_iter().filter(move |typo| typo.matters_at(site))
    }

    /// Whether what is typed is another of the same four coordinates, which is the usual slip.
    pub(super) fn is_within_one_state(&self) -> bool {
        matches!(
            self.typed,
            Typed::OtherAxis | Typed::OtherMarble | Typed::OtherMarbleAndAxis
        )
    }

    fn matters_at(self, site: Site) -> bool {
        match (site, self.typed) {
            // Each swap would otherwise be listed twice.
            (_, Typed::Swapped) if self.axis == Axis::Column => false,
            // Only the coordinate along the tilt is read there.
            (Site::Front(tilt), _) if self.axis != Axis::along(tilt) => false,
            // Only blue is read there.
            (Site::Win, _) if self.marble == Colour::Red => false,
            // This reads blue's place before the tilt or after it, and neither is the hole.
            (Site::Win, Typed::OtherMoment) => false,
            // These read only one state, so there is no other moment to mistake it for.
            (
                Site::MarkStart | Site::QueueStart,
                Typed::OtherMoment | Typed::Start | Typed::OtherMarblesStart,
            ) => false,
            (Site::LookUpWhenTaken | Site::MarkWhenTaken, Typed::OtherMoment) => false,
            // A tilt changes one coordinate, so it can't exchange a marble's row and column.
            (Site::HasMoved, Typed::Swapped) => false,
            // Both rolls end in the same cell.
            (Site::RollEnd, Typed::OtherMarble) => false,
            _ => true,
        }
    }
}

/// The state that a solver with `flaw` reads at `site`, where it means `meant`. If that is the
/// state after a tilt, `other_moment` is the one before it, and the other way round.
pub(super) fn read(
    flaw: Flaw,
    site: Site,
    maze: &Maze,
    meant: State,
    other_moment: State,
) -> State {
    let Flaw::Typo(typos_site, typo) = flaw else {
        return meant;
    };
    if !typos_site.includes(site) {
        return meant;
    }
    let Typo {
        marble,
        axis,
        typed,
    } = typo;
    let Position { row, column } = meant[marble];
    let with_coordinate = |value| match axis {
        Axis::Row => Position::new(value, column),
        Axis::Column => Position::new(row, value),
    };
    let mut state = meant;
    state[marble] = match typed {
        Typed::OtherAxis => with_coordinate(axis.other().of(meant[marble])),
        Typed::OtherMarble => with_coordinate(axis.of(meant[marble.other()])),
        Typed::OtherMarbleAndAxis => with_coordinate(axis.other().of(meant[marble.other()])),
        Typed::OtherMoment => with_coordinate(axis.of(other_moment[marble])),
        Typed::Start => with_coordinate(axis.of(maze.start[marble])),
        Typed::OtherMarblesStart => with_coordinate(axis.of(maze.start[marble.other()])),
        Typed::Hole => with_coordinate(axis.of(maze.hole)),
        Typed::Swapped => Position::new(column, row),
    };
    state
}
