//! A tilt game for a microcontroller: levels in flash, a tilt for each input, a hint on request.
//!
//! It is a `no_std` library, to be given your buttons and your display.

#![no_std]

use marble_core::{Board, Direction, Limit, Outcome, Position, Solver, Tile, board};

/// Checked at compile time, and never copied to RAM but to be played.
static LEVELS: [Board; 2] = [
    board!(
        "5 5
         #####
         #R..#
         #B#.#
         ##.O#
         #####"
    ),
    board!(
        "5 6
         ######
         #.#B.#
         #..R.#
         #.#O##
         ######"
    ),
];

/// What the player can do.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    /// Tilt the board.
    Tilt(Direction),
    /// Ask for the best next tilt.
    Hint,
}

/// What came of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The marbles rolled, and play goes on.
    Rolled,
    /// The best next tilt; `None` if no tilts can win from here.
    Hint(Option<Direction>),
    /// Red fell, and the next level has begun.
    Won,
    /// Blue fell, and the level has begun again.
    Lost,
}

/// A game in progress.
#[derive(Debug, Default)]
pub struct Game {
    level: usize,
    /// `None` until the first tilt of a level.
    board: Option<Board>,
    solver: Solver,
}

impl Game {
    /// Plays one input.
    pub fn play(&mut self, input: Input) -> Event {
        let board = *self.board();
        let Input::Tilt(direction) = input else {
            return Event::Hint(self.solver.best_tilt(&board, Limit::None));
        };
        self.board = None;
        match board.tilt(direction) {
            Outcome::Rolled(board) => {
                self.board = Some(board);
                Event::Rolled
            }
            Outcome::Won { .. } => {
                self.level = (self.level + 1) % LEVELS.len();
                Event::Won
            }
            Outcome::Lost { .. } => Event::Lost,
        }
    }

    /// Calls `paint` for every cell.
    pub fn draw(&self, mut paint: impl FnMut(Position, Tile)) {
        let board = self.board();
        for (at, _) in board.cells() {
            paint(at, board.tile(at));
        }
    }

    fn board(&self) -> &Board {
        self.board.as_ref().unwrap_or(&LEVELS[self.level])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many hints it takes to win the level.
    fn follow_hints(game: &mut Game) -> Option<u32> {
        (1..100).find(|_| match game.play(Input::Hint) {
            Event::Hint(Some(direction)) => game.play(Input::Tilt(direction)) == Event::Won,
            event => panic!("no hint: {event:?}"),
        })
    }

    #[test]
    fn hints_win_every_level_in_turn() {
        let mut game = Game::default();
        assert_eq!(
            [(); 3].map(|()| follow_hints(&mut game)),
            [2, 10, 2].map(Some)
        );
    }

    #[test]
    fn a_loss_starts_the_level_again() {
        let mut game = Game::default();
        follow_hints(&mut game);
        assert_eq!(game.play(Input::Tilt(Direction::Down)), Event::Lost);
        assert_eq!(follow_hints(&mut game), Some(10));
    }

    #[test]
    fn the_marbles_are_drawn_where_they_stop() {
        let mut game = Game::default();
        assert_eq!(game.play(Input::Tilt(Direction::Right)), Event::Rolled);
        let mut screen = [[Tile::Wall; 5]; 5];
        game.draw(|at, tile| screen[usize::from(at.row)][usize::from(at.column)] = tile);
        let expected = [Tile::Red, Tile::Blue, Tile::Hole];
        assert_eq!([screen[1][3], screen[2][1], screen[3][3]], expected);
    }
}
