//! What a person might paste at the device, and a short form of its replies.

/// Boards that are wrong in one way each.
pub const BAD_BOARDS: &[&str] = &[
    "4 5\n#####\n#RxO#\n#B..#\n#####\n",
    "4 5\n#####\n#R.O\n#B..#\n#####\n",
    "4 5\n#####\n#R..O#\n#B..#\n#####\n",
    "4 5\n#####\nR..O#\n#B..#\n#####\n",
    "4 5\n#####\n1R.O#\n#B..#\n#####\n",
    "4 5\n#####\n@R.O#\n#B..#\n#####\n",
    "4 5\n#####\n#R.O#\n#B.R#\n#####\n",
    "4 5\n#####\n#R..#\n#B..#\n#####\n",
    "4 5\n#####\n#R.O#\n#B..#\n",
    "5 4\n#####\n#R.O#\n#B..#\n#####\n",
    "3 5\n#####\n#R.O#\n#B..#\n#####\n",
    "3 5\n@@@@@\n@ROB@\n@@@@@\n",
    "3 3\nabc\ndef\nghi\n",
    "3 11\n###########\n#R.O.....B#\n###########\n",
    "0 0\n",
    "4\n#####\n#R.O#\n#B..#\n#####\n",
    "4x5\n#####\n#R.O#\n#B..#\n#####\n",
    "4 5 // rows cols\n#####\n#R.O#\n#B..#\n#####\n",
    "4 5 # rows cols\n#####\n#R.O#\n#B..#\n#####\n",
    "#####\n#R.O#\n#B..#\n#####\n",
];

/// The lines that the device sent, with each error line shortened to `error`.
pub fn outline(replies: &str) -> Vec<&str> {
    let lines = replies.split_terminator("\r\n");
    lines
        .map(|line| {
            if line.starts_with("error: ") {
                "error"
            } else {
                line
            }
        })
        .collect()
}
