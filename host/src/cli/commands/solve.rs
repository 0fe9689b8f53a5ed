//! `marble solve`.

use crate::base::failure::Result;
use crate::cli::options::AnswerOptions;
use crate::cli::results;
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
        results::solve(&self.inputs, self.answer.question(), self.answer.json)
    }
}
