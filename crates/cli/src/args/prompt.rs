//! The arguments of `prompt`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum PromptCommand {
    /// Score a prompt out of 10 from its text; no agent runs unless you ask for one
    Score(ScoreArgs),
}

#[derive(Debug, Args)]
pub struct ScoreArgs {
    /// The prompt in quotes, or - to read it from standard input
    #[arg(allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Read the prompt from this file
    #[arg(short, long, conflicts_with = "text", value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// Have an agent judge and rewrite it, which spends its tokens [default: the one that a run would use]
    #[arg(long, num_args = 0..=1)]
    pub agent: Option<Option<String>>,
    /// The model, by the agent's own name for it
    #[arg(long, requires = "agent")]
    pub model: Option<String>,
    /// Use a judgement that your own agent made, from this file or - for standard input
    #[arg(long, alias = "judgment", value_name = "FILE", conflicts_with = "agent", value_hint = ValueHint::FilePath)]
    pub judgement: Option<PathBuf>,
    /// Print the JSON Schema of a judgement
    #[arg(long, conflicts_with_all = ["text", "file", "agent", "judgement"])]
    pub schema: bool,
}
