//! `marble solve`.

use crate::base::failure::Result;
use crate::cli::answers;
use crate::cli::options::AnswerOptions;
use crate::input::files::Inputs;

#[derive(clap::Args)]
pub struct Solve {
    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    answer: AnswerOptions,
}

impl Solve {
    pub fn run(self) -> Result {
        answers::solve(&self.inputs, self.answer.question(), self.answer.json)
    }
}
