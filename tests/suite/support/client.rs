//! Drives the client as `marble send` does.

use std::collections::VecDeque;

use marble_core::{Board, Question, Solver};
use marble_host::__private::{Client, LinkError, Wire};

/// Keeps the client full. Every answer that comes is the right one, and in its turn.
pub fn ask_all(
    client: &mut Client<impl Wire>,
    mut asked: impl Iterator<Item = (Question, Board)>,
    solver: &mut Solver,
) -> Result<(), LinkError> {
    let mut expected = VecDeque::new();
    loop {
        while let Some((question, board)) = (!client.is_full()).then(|| asked.next()).flatten() {
            let mut answer = String::new();
            question.answer(&board, solver, " ", &mut answer).unwrap();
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
