//! The core against the reference solver.

use std::thread;

use fastrand::Rng;
use marble_core::{Board, Cell, Direction, Limit, Outcome, Position, Solver};
use marble_tests::boards;
use marble_tests::invariants::solver_agrees;
use marble_tests::reference::Puzzle;

/// Calls `test` with every valid board of this inner size.
fn for_every_board(rows: usize, columns: usize, mut test: impl FnMut(&str)) {
    let cells = rows * columns;
    for places in 0..cells.pow(3) {
        let [red, blue, hole] = [
            places % cells,
            places / cells % cells,
            places / cells / cells,
        ];
        if red == blue || blue == hole || hole == red {
            continue;
        }
        let pieces = 1 << red | 1 << blue | 1 << hole;
        for walls in (0..1u32 << cells).filter(|walls| walls & pieces == 0) {
            let mut inside: Vec<_> = (0..cells)
                .map(|cell| b".#"[walls as usize >> cell & 1])
                .collect();
            (inside[red], inside[blue], inside[hole]) = (b'R', b'B', b'O');
            test(&boards::walled(&inside, columns));
        }
    }
}

#[test]
fn agrees_on_every_board_up_to_5x5() {
    let (mut solver, mut count) = (Solver::new(), 0);
    for (rows, columns) in boards::sizes().filter(|&(rows, columns)| rows <= 5 && columns <= 5) {
        for_every_board(rows - 2, columns - 2, |text| {
            solver_agrees(&mut solver, text);
            count += 1;
        });
    }
    // A size with n inner cells has n(n-1)(n-2) * 2^(n-3) boards. Two sizes have 3 inner cells, one
    // has 4, two have 6 and one has 9.
    assert_eq!(count, 2 * 6 + 48 + 2 * 960 + 32_256);
}

/// Compares the fewest tilts on every board with 16 inner cells in rows of `columns`, and returns the
/// number of boards.
fn compare_every_board_of_16_cells(columns: usize) -> usize {
    let (mut solver, mut count) = (Solver::new(), 0);
    for (hole, walls) in (0..16).flat_map(|hole| (0..=u16::MAX).map(move |walls| (hole, walls))) {
        let mut inside: [u8; 16] =
            std::array::from_fn(|cell| b".#"[usize::from(walls >> cell & 1)]);
        if std::mem::replace(&mut inside[hole], b'O') == b'#' {
            continue;
        }
        // The layout is parsed once, with the marbles on its first two floor cells.
        let mut floor = inside.iter_mut().filter(|cell| **cell == b'.');
        let (Some(red), Some(blue)) = (floor.next(), floor.next()) else {
            continue;
        };
        (*red, *blue) = (b'R', b'B');
        let text = boards::walled(&inside, columns);
        let layout: Board = text.parse().unwrap();
        for (marbles, fewest) in Puzzle::new(&text).every_placing() {
            let [red, blue] = marbles.map(|(row, column)| Position::new(row as u8, column as u8));
            let board = layout.with_marbles(red, blue).unwrap();
            assert_eq!(solver.min_tilts(&board, Limit::None), fewest, "{board}");
            count += 1;
        }
    }
    count
}

#[test]
#[ignore = "takes a minute; tests/run includes it"]
fn agrees_on_every_board_of_6x6_4x10_and_10x4() {
    let sizes =
        [4, 8, 2].map(|columns| thread::spawn(move || compare_every_board_of_16_cells(columns)));
    let count: usize = sizes.into_iter().map(|size| size.join().unwrap()).sum();
    assert_eq!(count, 82_575_360);
}

#[test]
fn agrees_on_random_boards_of_every_size() {
    let (mut solver, mut rng) = (Solver::new(), Rng::with_seed(1));
    for _ in 0..300 {
        for size in boards::sizes() {
            solver_agrees(&mut solver, &boards::random(size, &mut rng));
        }
    }
}

#[test]
fn agrees_on_boards_with_known_answers() {
    let mut solver = Solver::new();
    for (text, known) in boards::SETS.iter().flat_map(|name| boards::set(name)) {
        assert_eq!(solver_agrees(&mut solver, &text), known, "{text}");
    }
}

#[test]
fn agrees_from_any_position_of_the_marbles() {
    let board: Board = boards::needing(30).parse().unwrap();
    let (mut solver, mut count) = (Solver::new(), 0);
    for (red, _) in board.cells() {
        for board in board
            .cells()
            .filter_map(|(blue, _)| board.with_marbles(red, blue))
        {
            solver_agrees(&mut solver, &board.to_string());
            count += 1;
        }
    }
    let floor = board
        .cells()
        .filter(|&(_, cell)| cell == Cell::Floor)
        .count();
    assert_eq!(count, floor * (floor - 1));
}

#[test]
fn every_tilt_ends_as_on_the_reference() {
    let mut rng = Rng::with_seed(2);
    let place = |at: Position| (usize::from(at.row), usize::from(at.column));
    for _ in 0..5000 {
        let text = boards::any(&mut rng);
        let (board, puzzle) = (text.parse::<Board>().unwrap(), Puzzle::new(&text));
        for tilt in Direction::ALL {
            let marbles = match board.tilt(tilt) {
                Outcome::Rolled(next) => [Some(next.red()), Some(next.blue())],
                Outcome::Won { blue } => [None, Some(blue)],
                Outcome::Lost { red } => [red, None],
            };
            let expected = puzzle.tilt(puzzle.start, tilt.letter());
            assert_eq!(
                marbles.map(|marble| marble.map(place)),
                expected,
                "{text}{tilt}"
            );
        }
    }
}

#[test]
fn following_the_hints_wins_in_the_fewest_tilts() {
    let mut solver = Solver::new();
    for (text, known) in boards::set("ladder") {
        let (mut outcome, mut tilts) = (Outcome::Rolled(text.parse().unwrap()), 0);
        while let Outcome::Rolled(board) = outcome {
            outcome = board.tilt(solver.best_tilt(&board, Limit::None).unwrap());
            tilts += 1;
            assert!(Some(tilts) <= known, "{text}");
        }
        assert!(matches!(outcome, Outcome::Won { .. }), "{text}");
    }
}
