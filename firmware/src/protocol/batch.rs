//! The `packed` request, which asks one question about as many boards as fit its line.

use core::fmt;

use marble_core::{Board, Question};

use super::{Frame, Request, packed};

/// The body of a `packed` request.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// What is asked about each board.
    pub question: Question,
    /// There is at least one.
    pub boards: &'a [Board],
}

impl Batch<'_> {
    pub(crate) const VERB: &'static str = "packed";

    /// The longest line that a device takes, without its ending.
    pub const MAX_LEN: usize = Request::MAX_LEN;

    /// This stands between the answers in the reply. A space can't, because a path follows one.
    pub const SEPARATOR: &'static str = ",";
}

/// The request's line, without its ending.
impl fmt::Display for Frame<Batch<'_>> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Question { problem, limit, .. } = self.body.question;
        self.write_request(Batch::VERB, f, |line| {
            write!(line, " {problem} {limit}")?;
            self.body.boards.iter().try_for_each(|board| {
                line.write_char(' ')?;
                packed::write(board, line)
            })
        })
    }
}
