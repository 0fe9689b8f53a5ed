//! `marble solve`.

use marble_core::Solver;

use super::options::AnswerOptions;
use crate::answers;
use crate::failure::Result;
use crate::inputs::Inputs;

#[derive(clap::Args)]
pub struct Solve {
    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    answer: AnswerOptions,
}

impl Solve {
    pub fn run(self) -> Result {
        answers::print(
            &self.inputs,
            self.answer.question(),
            self.answer.json,
            &mut Solver::new(),
            None,
        )
    }
}
