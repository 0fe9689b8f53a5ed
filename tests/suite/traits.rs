//! What the libraries' public types do through the standard traits.

use marble_core::{Board, Direction, Limit, Question, Solver, board};
use marble_firmware::{Server, Service};
use marble_tests::boards::needing;
use marble_tests::mock::{Led, Tx};

#[test]
fn a_path_knows_how_many_tilts_are_left() {
    let (board, mut solver) = (needing(12).parse().unwrap(), Solver::new());
    let mut path = solver.shortest_path(&board, Limit::None).unwrap();
    for left in (1..=12).rev() {
        assert_eq!((path.len(), path.size_hint()), (left, (left, Some(left))));
        assert!(path.next().is_some());
    }
    // A path is fused, so asking beyond its end changes nothing.
    for _ in 0..2 {
        assert_eq!((path.len(), path.size_hint()), (0, (0, Some(0))));
        assert_eq!(path.next(), None);
    }
}

#[test]
fn an_outcome_says_which_marbles_fall() {
    const APART: Board = board!("3 5\n#####\n#ROB#\n#####");
    const IN_LINE: Board = board!("3 5\n#####\n#RBO#\n#####");

    for (outcome, words) in [
        (APART.tilt(Direction::Up), "neither marble falls"),
        (APART.tilt(Direction::Right), "red falls"),
        (APART.tilt(Direction::Left), "blue falls"),
        (IN_LINE.tilt(Direction::Right), "both marbles fall"),
    ] {
        assert_eq!(outcome.to_string(), words);
        assert_eq!(format!("{outcome:>24}"), format!("{words:>24}"));
    }
}

#[test]
fn debug_shows_the_settings_and_leaves_out_the_working_memory() {
    // The smallest working memory is a line of 256 bytes, whose numbers alone would be longer than this.
    const SHORT: usize = 256;

    let mut solver = Solver::new();
    assert!(format!("{solver:?}").len() < SHORT);

    let service = Service::new("my-board");
    let server = Server::new("my-board", &mut solver, Tx::default(), Led::default());
    for text in [format!("{service:?}"), format!("{server:?}")] {
        let question = format!("{:?}", Question::default());
        assert!(
            text.contains("my-board") && text.contains(&question),
            "{text}"
        );
        assert!(text.len() < SHORT, "{text}");
    }
}
