//! Drives the client as `marble send` does.

use std::collections::VecDeque;

use marble_core::{Board, Question, Solver};
use marble_host::__private::{Client, LinkError, Wire};

/// How the requests spell their boards.
#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    /// Packed, if the device offers that.
    Shortest,
    Text,
}

/// Asks every question, with the client's window kept full, and asserts that each answer is right
/// and comes in order.
pub fn ask_all(
    client: &mut Client<impl Wire>,
    asked: impl Iterator<Item = (Question, Board)>,
) -> Result<(), LinkError> {
    ask_all_as(client, asked, Encoding::Shortest)
}

/// Like [`ask_all`], with the boards in the given encoding.
pub fn ask_all_as(
    client: &mut Client<impl Wire>,
    mut asked: impl Iterator<Item = (Question, Board)>,
    encoding: Encoding,
) -> Result<(), LinkError> {
    let (mut expected, solver) = (VecDeque::new(), &mut Solver::new());
    loop {
        while let Some((question, board)) = (!client.is_full()).then(|| asked.next()).flatten() {
            let mut answer = String::new();
            question.answer(&board, solver, " ", &mut answer).unwrap();
            expected.push_back(answer);
            match encoding {
                Encoding::Shortest => client.submit(question, &board),
                Encoding::Text => client.submit_as_text(question, &board),
            }
        }
        let answer = client.next_answer().transpose()?;
        assert_eq!(answer, expected.pop_front());
        if answer.is_none() {
            return Ok(());
        }
    }
}
