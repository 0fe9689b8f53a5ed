//! Boards that are built or edited in code, compared with the same boards parsed from text.

use fastrand::Rng;
use marble_core::{Board, BoardError, Piece, Position, Tile};
use marble_tests::boards::{self, EASY};
use marble_tests::reference::Puzzle;

fn from_grid(grid: &[Vec<u8>]) -> Result<Board, BoardError> {
    let symbol = |at: Position| grid[usize::from(at.row)][usize::from(at.column)];
    let tile = |at| Tile::from_symbol(symbol(at).into()).unwrap();
    Board::from_fn(grid.len() as u8, grid[0].len() as u8, tile)
}

fn parsed(grid: &[Vec<u8>]) -> Option<Board> {
    let size = format!("{} {}\n", grid.len(), grid[0].len());
    Board::parse(&[size.into_bytes(), grid.join(&b'\n')].concat()).ok()
}

#[test]
fn tiles_and_edits_make_just_the_boards_that_their_text_does() {
    let (mut rng, mut valid) = (Rng::with_seed(13), 0);
    for _ in 0..10_000 {
        let text = boards::any(&mut rng);
        let (board, mut grid) = (text.parse::<Board>().unwrap(), Puzzle::new(&text).grid);
        let at = Position::new(rng.u8(..board.rows()), rng.u8(..board.columns()));
        let (row, column) = (usize::from(at.row), usize::from(at.column));
        let symbol = b"#.ORB"[rng.usize(..5)];
        let tile = Tile::from_symbol(symbol.into()).unwrap();

        grid[row][column] = symbol;
        assert_eq!(from_grid(&grid).ok(), parsed(&grid), "{text}{at} {tile}");

        // `with_tile` moves a piece and never duplicates it, so the old one is taken off the grid.
        let old = grid.iter_mut().flatten().filter(|cell| **cell == symbol);
        old.filter(|_| tile.piece().is_some())
            .for_each(|cell| *cell = b'.');
        grid[row][column] = symbol;
        assert_eq!(
            board.with_tile(at, tile).ok(),
            parsed(&grid),
            "{text}{at} {tile}"
        );
        valid += usize::from(parsed(&grid).is_some());
    }
    assert!((3000..7000).contains(&valid), "{valid}");
}

#[test]
fn each_error_names_its_place() {
    let refusal = |from, to| from_grid(&Puzzle::new(&EASY.replace(from, to)).grid).unwrap_err();
    let board: Board = EASY.parse().unwrap();
    let edit = |row, column, tile| {
        board
            .with_tile(Position::new(row, column), tile)
            .unwrap_err()
    };
    for (error, place, words) in [
        (
            refusal("#B", ".B"),
            Some((2, 0)),
            "(2, 0) is not inside the border, so it is wall",
        ),
        (
            refusal("B..", "B.R"),
            Some((2, 3)),
            "(2, 3) holds a second red marble (R)",
        ),
        (refusal("O", "."), None, "the board has no hole (O)"),
        (
            edit(1, 3, Tile::Blue),
            Some((1, 3)),
            "(1, 3) holds the hole (O); move that first",
        ),
        (
            edit(255, 9, Tile::Hole),
            Some((255, 9)),
            "(255, 9) is not inside the border, so it is wall",
        ),
    ] {
        assert_eq!(error.position().map(|at| (at.row, at.column)), place);
        assert_eq!(error.to_string(), words);
    }
    assert!(matches!(
        refusal("B", "#"),
        BoardError::MissingPiece {
            piece: Piece::Blue,
            ..
        }
    ));
    for (rows, columns) in [(2, 5), (5, 11), (0, 0), (255, 255)] {
        assert_eq!(
            Board::from_fn(rows, columns, |_| Tile::Wall),
            Err(BoardError::BadSize)
        );
    }
}

#[test]
fn a_value_that_displays_as_a_word_is_padded_and_a_board_is_not() {
    use marble_core::{Cell, Direction, Limit, Problem};

    let words: [&dyn std::fmt::Display; 6] = [
        &Direction::Up,
        &Tile::from(Piece::Red),
        &Cell::Hole,
        &Limit::Tilts(10),
        &Limit::None,
        &Problem::Solvable,
    ];
    let padded = words.map(|word| format!("{word:>6}")).concat();
    assert_eq!(padded, "     U     R     O    10  none 13459");
    assert_eq!(format!("{:>6}", EASY.parse::<Board>().unwrap()), EASY);
}
