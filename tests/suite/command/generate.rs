//! `marble generate`.

use std::collections::HashSet;
use std::fs;

use marble_tests::boards;
use marble_tests::reference::Puzzle;

use crate::support::marble::{built_in_boards, command, marble, marble_on, run};

fn generate(arguments: &[&str]) -> Vec<String> {
    boards::split(&marble(&[&["generate", "--seed", "1"], arguments].concat()).success())
}

fn assert_distinct_with(tilts: Option<u16>, count: usize, boards: &[String]) {
    assert_eq!(boards.iter().collect::<HashSet<_>>().len(), count);
    for board in boards {
        assert_eq!(Puzzle::new(board).fewest_tilts(None), tilts, "{board}");
    }
}

#[test]
fn random_boards_have_their_size_and_can_be_solved() {
    let boards = generate(&["--count", "200", "--size", "4x9"]);
    assert!(boards.iter().all(|board| board.starts_with("4 9\n")));
    assert_eq!(
        marble_on(&boards.concat(), &["solve"])
            .success()
            .lines()
            .count(),
        200
    );
}

#[test]
fn boards_have_exactly_the_tilts_that_were_asked() {
    for (tilts, count) in [(1, 50), (10, 20), (11, 20), (60, 1)] {
        let boards = generate(&["--tilts", &tilts.to_string(), "--count", &count.to_string()]);
        assert_distinct_with(Some(tilts), count, &boards);
    }
    assert_distinct_with(
        None,
        50,
        &generate(&["--unsolvable", "--count", "50", "--size", "5x5"]),
    );
}

#[test]
fn a_range_is_covered_evenly() {
    for (arguments, expected) in [
        (&["--tilts", "2-4"][..], &[2, 3, 4][..]),
        (&["--tilts", "2-4", "-n", "6"], &[2, 2, 3, 3, 4, 4]),
        (&["--tilts", "1-11", "-n", "3"], &[1, 6, 11]),
        (&["--tilts", "5-9", "-n", "1"], &[5]),
    ] {
        let tilts = |board: &String| Puzzle::new(board).fewest_tilts(None).unwrap();
        assert_eq!(
            Vec::from_iter(generate(arguments).iter().map(tilts)),
            expected
        );
    }
    for bad in ["0-3", "4-2", "1-", "1-2-3", "1-65536"] {
        assert_eq!(marble(&["generate", "--tilts", bad]).code, Some(2));
    }
}

#[test]
fn test_data_comes_in_pairs_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let write = |problem: &str| {
        let out = folder.path().join(problem);
        let out = out.to_str().unwrap();
        marble(&[
            "generate", "--tilts", "1-12", "-n", "12", "-p", problem, "--out", out,
        ])
    };
    let read = |name: String| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(write("13460").success() + &write("15644").success(), "");
    for tilts in 1..=12 {
        let puzzle = |problem| Puzzle::new(&read(format!("{problem}/{tilts}.in")));
        let answer = |problem| read(format!("{problem}/{tilts}.out"));
        assert_eq!(puzzle(13460).fewest_tilts(None), Some(tilts));
        if tilts > 10 {
            assert_eq!([answer(13460), answer(15644)], ["-1\n"; 2]);
        } else {
            assert_eq!(answer(13460), format!("{tilts}\n"));
            let answer = answer(15644);
            let path = answer.strip_prefix(&format!("{tilts}\n")).unwrap();
            assert!(puzzle(15644).is_won_by(path.trim_end()));
        }
    }

    let taken = folder.path().join("13459");
    fs::create_dir(&taken).unwrap();
    fs::write(taken.join("12.out"), "mine").unwrap();
    write("13459").assert_fails(2, "12.out is there already");
    assert_eq!(fs::read_dir(taken).unwrap().count(), 1);
    assert_eq!(read("13459/12.out".into()), "mine");
    assert_eq!(marble(&["generate", "--problem", "13459"]).code, Some(2));
}

#[test]
fn the_built_in_boards_can_be_written_as_test_data() {
    let folder = tempfile::tempdir().unwrap();
    let mut generate = command(&["generate", "--built-in", "--out=.", "--problem=13459"]);
    run(generate.current_dir(&folder), "").success();

    let boards = built_in_boards();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2 * boards.len());
    let read = |name: String| fs::read_to_string(folder.path().join(name)).unwrap();
    for (number, board) in (1..).zip(&boards) {
        let is_solvable = Puzzle::new(board).fewest_tilts(Some(10)).is_some();
        assert_eq!(read(format!("{number}.in")), *board);
        assert_eq!(
            read(format!("{number}.out")),
            format!("{}\n", u8::from(is_solvable))
        );
    }
    for option in [
        "--count=3",
        "--size=5x5",
        "--seed=1",
        "--tilts=2",
        "--seconds=1",
    ] {
        assert_eq!(marble(&["generate", "--built-in", option]).code, Some(2));
    }
}

#[test]
fn the_seed_alone_decides_the_boards() {
    for goal in [&["--tilts", "15"][..], &["--unsolvable"], &[]] {
        let with = |threads, seed| {
            let arguments = [&["generate", "--count", "30", "--seed", seed], goal].concat();
            run(command(&arguments).env("RAYON_NUM_THREADS", threads), "").success()
        };
        assert_eq!(with("1", "5"), with("7", "5"));
        assert_ne!(with("1", "5"), with("1", "6"));
    }
}

#[test]
fn what_cannot_be_found_ends_with_a_message() {
    // Of the six 3x5 boards, only ROB and BOR can be won.
    let ran = marble(&["generate", "--tilts", "1", "--count", "3", "--size", "3x5"]);
    ran.assert_fails(2, "found 2 of 3 boards");
    assert_distinct_with(Some(1), 2, &boards::split(&ran.out));
    assert_eq!(marble(&["generate", "--size", "3x4"]).code, Some(2));
}

#[test]
fn the_hardest_board_is_as_hard_as_it_is_said_to_be() {
    let ran = marble(&[
        "generate",
        "--hardest",
        "--seconds",
        "0.3",
        "--size",
        "7x7",
        "--seed",
        "1",
    ]);
    let tilts = Puzzle::new(&ran.out).fewest_tilts(None).unwrap();
    assert_eq!(
        ran.err,
        format!("its shortest solution has {tilts} tilts\n")
    );
}
