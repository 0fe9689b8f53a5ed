//! `marble show`.

use std::fs;

use marble_tests::boards::{self, EASY, TWO_TILTS};

use crate::support::marble::{command, marble_on, run};

#[test]
fn a_solution_is_drawn_side_by_side() {
    let expected = "\
<stdin>:1: 2 tilts: RD
start       1 R         2 D
# # # # #   # # # # #   # # # # #
# R . . #   # . . R #   # . . . #
# B # . #   # B # . #   # B # . #
# # . O #   # # . O #   # # . O #
# # # # #   # # # # #   # # # # #

";
    assert_eq!(marble_on(TWO_TILTS, &["show"]).success(), expected);
}

#[test]
fn the_drawing_wraps_to_the_width() {
    for (width, widest) in [(62, 41), (63, 63), (100, 85)] {
        let out = run(
            command(&["show"]).env("COLUMNS", width.to_string()),
            &boards::needing(12),
        )
        .success();
        assert_eq!(out.lines().map(str::len).max(), Some(widest));
        assert_eq!(out.matches(" B ").count(), 13);
    }
}

#[test]
fn colour_adds_nothing_but_colour() {
    let coloured = run(command(&["show"]).env("CLICOLOR_FORCE", "1"), EASY).success();
    assert!(coloured.contains("\x1b[91mR"));
    let mut parts = coloured.split('\x1b');
    let plain: String = parts
        .next()
        .into_iter()
        .chain(parts.map(|part| part.split_once('m').unwrap().1))
        .collect();
    assert_eq!(plain, marble_on(EASY, &["show"]).success());
}

#[test]
fn own_moves_are_replayed_to_their_end() {
    for (board, moves, summary) in [
        (EASY, "r", "R: red falls on tilt 1, which wins"),
        (EASY, "LD", "LD: neither marble falls, so the game goes on"),
        (
            EASY,
            "LRUU",
            "LR: red falls on tilt 2, which wins; 2 more tilts not played",
        ),
        (
            "3 5\n#####\n#BRO#\n#####",
            "R",
            "R: both marbles fall on tilt 1, which loses",
        ),
        (
            "3 5\n#####\n#ROB#\n#####",
            "L",
            "L: blue falls on tilt 1, which loses",
        ),
    ] {
        let out = marble_on(board, &["show", "--moves", moves]).success();
        assert_eq!(out.lines().next().unwrap(), format!("<stdin>:1: {summary}"));
    }
    let ran = marble_on(EASY, &["show", "--moves", "L<"]);
    assert!(
        ran.code == Some(2) && ran.err.contains("found '<'"),
        "{ran:#?}"
    );
}

#[test]
fn the_svg_is_whole_and_rolls_red_into_the_hole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.svg");
    marble_on(
        &boards::needing(25),
        &["show", "--svg", path.to_str().unwrap()],
    )
    .success();
    let text = fs::read_to_string(path).unwrap();
    assert!(!text.contains("href") && !text.contains("<script"));

    let svg = roxmltree::Document::parse(&text).unwrap();
    let list = |node: roxmltree::Node<'_, '_>, name| -> Vec<String> {
        node.attribute(name)
            .unwrap()
            .split(';')
            .map(str::to_owned)
            .collect()
    };
    // A browser ignores an animation unless it has one time for each value, rising from 0 to 1.
    for animation in svg
        .descendants()
        .filter(|node| node.has_attribute("keyTimes"))
    {
        let times: Vec<f64> = list(animation, "keyTimes")
            .iter()
            .map(|time| time.parse().unwrap())
            .collect();
        assert_eq!(times.len(), list(animation, "values").len());
        assert!(times.is_sorted() && times[0] == 0.0 && times.last() == Some(&1.0));
    }
    let hole = svg
        .descendants()
        .find(|node| node.has_attribute("cx"))
        .unwrap();
    let red = svg
        .descendants()
        .find(|node| node.attribute("type") == Some("translate"))
        .unwrap();
    assert_eq!(
        list(red, "values").pop(),
        Some([list(hole, "cx"), list(hole, "cy")].concat().join(" "))
    );
}

#[test]
fn another_picture_replaces_the_svg_only_with_force() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.svg");
    let show = |tilts, options: &[&str]| {
        let arguments = [&["show", "--svg", path.to_str().unwrap()], options].concat();
        let ran = marble_on(&boards::needing(tilts), &arguments);
        (ran, fs::read(&path).unwrap())
    };
    let (_, first) = show(1, &[]);
    show(1, &[]).0.success();
    let (refused, kept) = show(2, &[]);
    refused.assert_fails(2, "--force");
    assert_eq!(kept, first);
    assert_ne!(show(2, &["--force"]).1, first);
}
