//! Answers as the host keeps them, whether solved here or read from what another solver printed.

use marble_core::{Board, Direction, Problem, Question, Solver};

use super::replay::parse_tilts;

/// An answer that owns its path.
pub type Answer = marble_core::Answer<Vec<Direction>>;

/// Why some text is not an answer to a problem.
#[derive(Debug, PartialEq, Eq)]
pub enum ReadError {
    /// It is not a number, or more words follow than the problem has.
    Unreadable,
    /// It is a number that the problem never prints.
    ImpossibleNumber,
    /// The number is readable, but the path is not. This holds the number, with `None` for -1, and
    /// what is wrong with the path.
    Path(Option<u16>, String),
}

/// The right answer to `question` for `board`.
pub fn solve(question: Question, board: &Board, solver: &mut Solver) -> Answer {
    question.solve(board, solver).map_path(Vec::from_iter)
}

/// What the problem prints, with `separator` between its lines.
pub fn text(answer: Answer, separator: &str) -> String {
    let mut text = String::new();
    // Writing to a `String` can't fail.
    let _ = answer.write(separator, &mut text);
    text
}

/// The inverse of [`text`]. Like an online judge, it ignores how the words are spaced.
pub fn read(problem: Problem, text: &str) -> Result<Answer, ReadError> {
    let has_path = problem == Problem::ShortestPath;
    let mut words = text.split_whitespace();
    let (count, path) = (words.next().unwrap_or_default(), words.next());
    let number: i64 = count.parse().map_err(|_| ReadError::Unreadable)?;
    if words.next().is_some() || path.is_some() && !has_path {
        return Err(ReadError::Unreadable);
    }
    let tilts = match (problem, number) {
        // A judge compares text, so `+2` and `02` are not 2.
        _ if number.to_string() != count => return Err(ReadError::ImpossibleNumber),
        (Problem::Solvable, 0 | 1) => return Ok(Answer::Solvable(number == 1)),
        (Problem::Solvable, _) => return Err(ReadError::ImpossibleNumber),
        (_, -1) => None,
        _ => Some(u16::try_from(number).map_err(|_| ReadError::ImpossibleNumber)?),
    };
    match (tilts, path) {
        (None, None) => Ok(Answer::NoSolution),
        (None, Some(_)) => Err("nothing may follow -1".into()),
        (Some(tilts), None) if !has_path => Ok(Answer::Tilts(tilts)),
        (Some(_), None) => Err("it is missing".into()),
        (Some(tilts), Some(path)) => read_path(tilts, path),
    }
    .map_err(|reason| ReadError::Path(tilts, reason))
}

fn read_path(tilts: u16, letters: &str) -> Result<Answer, String> {
    let path = parse_tilts(letters).ok();
    match path.filter(|_| letters.bytes().all(|letter| letter.is_ascii_uppercase())) {
        Some(path) if path.len() == usize::from(tilts) => Ok(Answer::Path(tilts, path)),
        Some(path) => Err(format!("its length is {}, not {tilts}", path.len())),
        None => Err("it may hold only L, R, U and D".into()),
    }
}

#[cfg(test)]
mod tests {
    use marble_core::{Limit, board};

    use super::*;

    #[test]
    fn what_is_written_reads_back() {
        let board = board!("5 5\n#####\n#R..#\n#B#.#\n##.O#\n#####");
        for &problem in Problem::ALL {
            for limit in [Limit::Tilts(1), Limit::None] {
                let question = Question::new(problem).with_limit(limit);
                let answer = solve(question, &board, &mut Solver::new());
                assert_eq!(read(problem, &text(answer.clone(), "\r\n")), Ok(answer));
            }
        }
    }

    #[test]
    fn a_number_that_is_never_printed_is_no_answer() {
        for text in ["-2", "+2", "02", "65536"] {
            assert_eq!(
                read(Problem::Unlimited, text),
                Err(ReadError::ImpossibleNumber)
            );
        }
        assert_eq!(
            read(Problem::Solvable, "-1"),
            Err(ReadError::ImpossibleNumber)
        );
    }
}
