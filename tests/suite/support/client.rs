//! Drives the client as `marble send` does.

use std::collections::VecDeque;

use marble_core::{Board, Question, Solver};
use marble_host::__private::{Client, Encoding, LinkError, Wire};

/// Asks every question, with the client's window kept full, and asserts that each answer is right
/// and comes in order.
pub fn ask_all(
    client: &mut Client<impl Wire>,
    mut asked: impl Iterator<Item = (Question, Board)>,
    encoding: Encoding,
) -> Result<(), LinkError> {
    let (mut expected, solver) = (VecDeque::new(), &mut Solver::new());
    loop {
        while let Some((question, board)) = (!client.is_full()).then(|| asked.next()).flatten() {
            let mut answer = String::new();
            question
                .solve(&board, solver)
                .write(" ", &mut answer)
                .unwrap();
            expected.push_back(answer);
            client.submit(question, &board, encoding);
        }
        let answer = client.next_answer().transpose()?;
        assert_eq!(answer, expected.pop_front());
        if answer.is_none() {
            return Ok(());
        }
    }
}
