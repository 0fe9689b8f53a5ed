//! Drives the client as `marble send` does.

use std::collections::VecDeque;

use marble_core::{Board, Question, Solver};
use marble_host::__private::{Batcher, LinkError, Wire};

/// The default question about each board of the `random` set.
#[cfg(unix)]
pub fn random_boards() -> Vec<(Question, Board)> {
    let ask = |(text, _): (String, _)| (Question::default(), text.parse().unwrap());
    marble_tests::boards::set("random")
        .into_iter()
        .map(ask)
        .collect()
}

/// Asks every question, with the client's window kept full, and asserts that each answer is right
/// and comes in order.
pub fn ask_all(
    client: &mut Batcher<impl Wire>,
    asked: impl IntoIterator<Item = (Question, Board)>,
) -> Result<(), LinkError> {
    let (mut expected, solver) = (VecDeque::new(), &mut Solver::new());
    let mut asked = asked.into_iter();
    loop {
        while let Some((question, board)) = (!client.is_full()).then(|| asked.next()).flatten() {
            let mut answer = String::new();
            question
                .solve(&board, solver)
                .write(" ", &mut answer)
                .unwrap();
            expected.push_back(answer);
            client.submit(question, &board);
        }
        let answer = client.next_answer().transpose()?;
        assert_eq!(answer, expected.pop_front());
        if answer.is_none() {
            return Ok(());
        }
    }
}
