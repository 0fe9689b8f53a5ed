//! A tilt game for a microcontroller: levels in flash, animated tilts, and a hint on request.
//!
//! It is a `no_std` library, to be given your buttons and your display. Call [`Game::tilt`] when a
//! button is pressed, and [`Game::tick`] and then [`Game::draw`] for each frame.

#![no_std]

use marble_core::{
    Board, Direction, Limit, Outcome, PackedBoard, Position, Solver, Tile, packed_boards,
};

/// The pack is checked at compile time. Each level takes 11 bytes of flash, and its title none.
static LEVELS: &[PackedBoard] = packed_boards!(include_str!("levels.txt"));

/// How a tilt has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The marbles have stopped, and play goes on.
    Stopped,
    /// Red fell, and the next level has begun.
    Won,
    /// Blue fell, and the level has begun again.
    Lost,
}

/// A game in progress.
#[derive(Debug)]
pub struct Game {
    level: usize,
    /// The board as it was when the marbles last lay still.
    board: Board,
    /// The tilt that is being animated.
    rolling: Option<Direction>,
    /// Where the marbles are drawn.
    red: Position,
    blue: Position,
    solver: Solver,
}

impl Game {
    /// A game at the start of its first level.
    #[must_use]
    pub const fn new() -> Self {
        let board = LEVELS[0].unpack();
        Self {
            level: 0,
            board,
            rolling: None,
            red: board.red(),
            blue: board.blue(),
            solver: Solver::new(),
        }
    }

    /// Sets the marbles rolling, unless they are rolling already.
    pub fn tilt(&mut self, direction: Direction) {
        self.rolling.get_or_insert(direction);
    }

    /// Moves each rolling marble on by one cell. Once neither can move, it ends the tilt.
    pub fn tick(&mut self) -> Option<Event> {
        let direction = self.rolling?;
        let (red_end, blue_end) = self.board.roll_ends(direction);
        if (self.red, self.blue) == (red_end, blue_end) {
            return Some(self.end_tilt(direction));
        }
        for (marble, end) in [(&mut self.red, red_end), (&mut self.blue, blue_end)] {
            if *marble != end {
                *marble = marble.towards(direction);
            }
        }
        None
    }

    /// The best next tilt, or `None` if the level can't be won from here.
    pub fn hint(&mut self) -> Option<Direction> {
        self.solver.best_tilt(&self.board, Limit::None)
    }

    /// Calls `paint` for every cell, and then for the two marbles on top of them.
    pub fn draw(&self, mut paint: impl FnMut(Position, Tile)) {
        for (position, cell) in self.board.cells() {
            paint(position, cell.into());
        }
        paint(self.red, Tile::Red);
        paint(self.blue, Tile::Blue);
    }

    fn end_tilt(&mut self, direction: Direction) -> Event {
        let (board, event) = match self.board.tilt(direction) {
            Outcome::Rolled(board) => (board, Event::Stopped),
            Outcome::Won { .. } => {
                self.level = (self.level + 1) % LEVELS.len();
                (LEVELS[self.level].unpack(), Event::Won)
            }
            Outcome::Lost { .. } => (LEVELS[self.level].unpack(), Event::Lost),
        };
        (self.board, self.rolling) = (board, None);
        (self.red, self.blue) = (board.red(), board.blue());
        event
    }
}

impl Default for Game {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use marble_core::board;

    use super::*;

    fn play(game: &mut Game, direction: Direction) -> Event {
        game.tilt(direction);
        (0..10).find_map(|_| game.tick()).expect("the tilt ends")
    }

    /// How many hints it takes to win the level.
    fn follow_hints(game: &mut Game) -> Option<u32> {
        (1..100).find(|_| {
            let hint = game.hint().expect("every level can be won");
            play(game, hint) == Event::Won
        })
    }

    #[test]
    fn hints_win_every_level_in_turn() {
        let mut game = Game::new();
        let hints = [(); 5].map(|()| follow_hints(&mut game));
        assert_eq!(hints, [2, 3, 4, 5, 2].map(Some));
    }

    #[test]
    fn the_marbles_roll_a_cell_a_frame_and_a_loss_starts_the_level_again() {
        let board = board!("3 7\n#######\n#RB.O.#\n#######");
        let mut game = Game {
            board,
            red: board.red(),
            blue: board.blue(),
            ..Game::new()
        };
        game.tilt(Direction::Right);
        for expected in [b"#.RBO.#", b"#..RB.#", b"#...B.#"] {
            assert_eq!(game.tick(), None);
            let mut screen = [[0; 7]; 3];
            game.draw(|at, tile| {
                screen[usize::from(at.row)][usize::from(at.column)] = tile.symbol() as u8;
            });
            assert_eq!(&screen[1], expected);
        }
        assert_eq!(game.tick(), Some(Event::Lost));
        assert_eq!(game.board, LEVELS[0].unpack());
    }
}
