//! Mistakes in the path that problem 15644 asks for, which leave the count of tilts right.

use marble_core::Direction;

/// A mistake in how a path is recorded or printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// One tilt gets the letter of another.
    Letter {
        /// The tilt that was played.
        tilt: Direction,
        /// The tilt whose letter it gets.
        printed: Direction,
    },
    /// Two tilts get each other's letters, as when the letters and the steps are in different orders.
    LettersSwapped(Direction, Direction),
    /// The path is traced back from the win, and is not turned round.
    Reversed,
    /// A state's parent is noted before the state is looked up in the table, so each later visit
    /// overwrites it. The path is traced back for as many tilts as were counted.
    ParentOverwritten,
}

impl Path {
    pub(super) fn all() -> Vec<Self> {
        let mut all = vec![Self::Reversed, Self::ParentOverwritten];
        for (index, &first) in Direction::ALL.iter().enumerate() {
            for &second in &Direction::ALL[index + 1..] {
                let pairs = [(first, second), (second, first)];
                all.extend(pairs.map(|(tilt, printed)| Self::Letter { tilt, printed }));
                all.push(Self::LettersSwapped(first, second));
            }
        }
        all
    }

    /// What is printed for the `path` that the search has traced.
    pub(super) fn printed(self, mut path: Vec<Direction>) -> Vec<Direction> {
        if self == Self::Reversed {
            path.reverse();
        }
        let printed = |played| match self {
            Self::Letter { tilt, printed } if played == tilt => printed,
            Self::LettersSwapped(first, second) if played == first => second,
            Self::LettersSwapped(first, second) if played == second => first,
            _ => played,
        };
        path.into_iter().map(printed).collect()
    }
}
