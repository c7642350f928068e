//! The arguments of the commands about a folder's index. Doc comments here are the help text.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint, builder::RangedU64ValueParser};
use flowsmith_protocol::{Material, SearchMode};

use super::word;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum IndexCommand {
    /// Index this folder now, and report what was left out
    Index(IndexArgs),
    /// Search this folder's code, docs and tests, by words and by meaning
    Search(SearchArgs),
    /// Show where a symbol is defined
    Define {
        /// Alone or with its parent, as in `Router::nest` or `Flask.run`
        name: String,
    },
    /// List the tests that cover a file or a symbol, as far as their text shows
    Tests {
        /// A source file, or a symbol
        #[arg(value_name = "FILE|NAME", value_hint = ValueHint::FilePath)]
        target: String,
    },
    /// List a file's symbols or headings
    Outline {
        /// A source file or a document
        #[arg(value_hint = ValueHint::FilePath)]
        file: PathBuf,
    },
    /// List the source files with the names that each defines
    Map {
        /// A folder to keep to
        #[arg(value_hint = ValueHint::DirPath)]
        path: Option<PathBuf>,
        /// The most tokens to print [default: 4000]
        #[arg(long, value_name = "TOKENS", value_parser = positive())]
        budget: Option<usize>,
    },
}

#[derive(Debug, Args)]
pub struct IndexArgs {
    /// Return only when the vectors are done too
    #[arg(long)]
    pub wait: bool,
    /// Forget what was stored first, vectors too
    #[arg(long)]
    pub rebuild: bool,
    /// Only report, and start nothing
    #[arg(long, conflicts_with_all = ["wait", "rebuild"])]
    pub status: bool,
}

#[derive(Debug, Args)]
pub struct SearchArgs {
    /// A question, some words or a name; after `--` it may start with a dash
    #[arg(required = true)]
    pub query: Vec<String>,
    /// The most hits [default: 10]
    #[arg(short, long, value_name = "N", value_parser = positive())]
    pub limit: Option<usize>,
    /// The most tokens for all hits' text [default: 2000, or 80 for each hit]
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<usize>,
    /// What to match by
    #[arg(long, default_value = "both", ignore_case = true, value_parser = word::<SearchMode>(SearchMode::WORDS))]
    pub mode: SearchMode,
    /// Only this kind of file
    #[arg(long, value_name = "KIND", ignore_case = true, value_parser = word::<Material>(Material::WORDS))]
    pub only: Option<Material>,
    /// Only this folder or file
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub under: Option<PathBuf>,
}

pub(super) fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}
