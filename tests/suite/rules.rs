//! One named test for each rule of the puzzle.

use marble_core::{Board, Direction, Limit, Outcome, Position, Solver};
use marble_tests::boards::{needing, walled};
use marble_tests::invariants::solver_agrees;

/// The board with these rows inside its border.
fn board(rows: &[&str]) -> Board {
    walled(rows.concat().as_bytes(), rows[0].len())
        .parse()
        .unwrap()
}

fn fewest(board: &Board) -> Option<u16> {
    solver_agrees(&mut Solver::new(), &board.to_string())
}

/// Asserts that `tilt` turns `before` into `after`, also with the two marbles swapped.
fn assert_rolls(before: &[&str], tilt: Direction, after: &[&str]) {
    let swap = |board: Board| board.with_marbles(board.blue(), board.red()).unwrap();
    let (before, after) = (board(before), board(after));
    assert_eq!(before.tilt(tilt), Outcome::Rolled(after));
    assert_eq!(swap(before).tilt(tilt), Outcome::Rolled(swap(after)));
}

#[test]
fn the_marble_behind_stops_short_going_left() {
    assert_rolls(&[".R.B", "O..."], Direction::Left, &["RB..", "O..."]);
}

#[test]
fn the_marble_behind_stops_short_going_right() {
    assert_rolls(&["R.B.", "O..."], Direction::Right, &["..RB", "O..."]);
}

#[test]
fn the_marble_behind_stops_short_going_up() {
    assert_rolls(
        &[".O", "R.", "..", "B."],
        Direction::Up,
        &["RO", "B.", "..", ".."],
    );
}

#[test]
fn the_marble_behind_stops_short_going_down() {
    assert_rolls(
        &["RO", "..", "B.", ".."],
        Direction::Down,
        &[".O", "..", "R.", "B."],
    );
}

#[test]
fn a_wall_between_the_marbles_keeps_them_apart() {
    assert_rolls(&["R.#B.", "O...."], Direction::Right, &[".R#.B", "O...."]);
}

#[test]
fn red_falling_alone_wins() {
    let board = board(&["R.OB."]);
    let blue = Position::new(1, 5);
    assert_eq!(board.tilt(Direction::Right), Outcome::Won { blue });
    assert_eq!(fewest(&board), Some(1));
}

#[test]
fn blue_falling_after_red_in_the_same_tilt_loses() {
    let board = board(&["B..RO"]);
    assert_eq!(board.tilt(Direction::Right), Outcome::Lost { red: None });
    assert_eq!(fewest(&board), None);
}

#[test]
fn blue_falling_first_loses() {
    let board = board(&["#O", "RB"]);
    let red = Some(Position::new(2, 1));
    assert_eq!(board.tilt(Direction::Up), Outcome::Lost { red });
    assert_eq!(
        fewest(&board),
        None,
        "red could follow, but the game is over"
    );
}

#[test]
fn blue_falling_just_before_red_loses() {
    let board = board(&["RBO"]);
    assert_eq!(board.tilt(Direction::Right), Outcome::Lost { red: None });
    assert_eq!(fewest(&board), None);
}

#[test]
fn exactly_ten_tilts_are_within_the_limit() {
    let board = needing(10).parse().unwrap();
    assert_eq!(Solver::new().min_tilts(&board, Limit::Tilts(10)), Some(10));
}

#[test]
fn exactly_eleven_tilts_are_beyond_the_limit() {
    let board = needing(11).parse().unwrap();
    assert_eq!(Solver::new().min_tilts(&board, Limit::Tilts(10)), None);
    assert_eq!(Solver::new().min_tilts(&board, Limit::None), Some(11));
}

#[test]
fn a_roll_ends_at_a_wall_behind_the_other_marble_or_in_the_hole() {
    for (row, ends) in [
        ("R.B.#O", (3, 4)),
        ("R.OB..", (3, 6)),
        ("RB..O.", (5, 5)),
        ("BO.R..", (6, 2)),
    ] {
        let (red, blue) = board(&[row]).roll_ends(Direction::Right);
        assert_eq!(
            (red, blue),
            (Position::new(1, ends.0), Position::new(1, ends.1)),
            "{row}"
        );
    }
}
