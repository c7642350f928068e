//! The arguments of `memory` and `meditate`. Doc comments here are the help text.
//!
//! The hidden flags are MoFlo's. They are taken so that its users' scripts go on working.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Subcommand, ValueHint};
use flowsmith_protocol::SessionId;
use serde_json::Value;

use super::search::positive;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum MemoryCommand {
    /// Keep a learning, or replace the one with its key
    Store(StoreArgs),
    /// Show a learning
    #[command(visible_alias = "retrieve")]
    Get(LearningName),
    /// Find learnings by words and by meaning
    Search(RecallArgs),
    /// List learnings, newest first
    #[command(alias = "ls")]
    List(ListArgs),
    /// Change a learning; with no flag, in your editor
    Edit(EditArgs),
    /// Delete a learning
    #[command(alias = "rm")]
    Delete {
        #[command(flatten)]
        which: LearningName,
        #[arg(short, long, hide = true)]
        force: bool,
    },
    /// Count the learnings
    Stats,
    /// List the corrections and mended failures that wait to be distilled
    Queue {
        /// Drop these first
        #[arg(long, value_name = "ID,...", value_delimiter = ',')]
        dismiss: Vec<u64>,
    },
    /// Have an agent distil lessons, as `flowsmith meditate` does
    Meditate(MeditateArgs),
    #[command(flatten)]
    Share(ShareCommand),
    /// Bring the index and its vectors up to date, and check the learnings against git
    Refresh {
        #[command(flatten)]
        how: ReindexArgs,
        #[arg(long, hide = true)]
        skip_guidance: bool,
        #[arg(long, hide = true)]
        skip_code_map: bool,
        #[arg(long, hide = true)]
        skip_cleanup: bool,
    },
    /// MoFlo's name for `flowsmith index --wait`
    IndexGuidance {
        #[command(flatten)]
        how: ReindexArgs,
        #[arg(long, hide = true)]
        file: Option<PathBuf>,
        #[arg(long, hide = true)]
        overlap: Option<f32>,
    },
    /// MoFlo's name for `flowsmith index --wait`
    CodeMap {
        #[command(flatten)]
        how: ReindexArgs,
        /// Only report, and start nothing
        #[arg(long)]
        stats: bool,
    },
    /// MoFlo's name for `flowsmith index --wait`
    RebuildIndex {
        #[command(flatten)]
        how: ReindexArgs,
        #[arg(short, long, hide = true)]
        namespace: Option<String>,
    },
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum ShareCommand {
    /// Carry learnings between your machines through a file
    #[command(group = ArgGroup::new("way").required(true))]
    Sync {
        /// Merge the learnings into this file
        #[arg(short, long, group = "way", value_name = "FILE", value_hint = ValueHint::FilePath)]
        to: Option<PathBuf>,
        /// Merge this file into the learnings
        #[arg(short, long, group = "way", value_name = "FILE", value_hint = ValueHint::FilePath)]
        from: Option<PathBuf>,
    },
    /// Merge the learnings into the team's file, for you to commit
    TeamExport {
        /// Another file [default: the repository's team file]
        #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        to: Option<PathBuf>,
    },
    /// Merge the team's file into the learnings now
    TeamImport {
        /// Another file [default: the repository's team file]
        #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        from: Option<PathBuf>,
        /// Count what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Save all learnings for `restore`, by default in Flowsmith's home
    Backup(Destination),
    /// Replace all learnings with a backup's, after backing up the present ones
    Restore {
        /// A backup, or a full export
        #[arg(required_unless_present = "from", value_hint = ValueHint::FilePath)]
        file: Option<PathBuf>,
        /// The same as FILE
        #[arg(short, long, value_name = "FILE", conflicts_with = "file", value_hint = ValueHint::FilePath)]
        from: Option<PathBuf>,
        /// Do not ask
        #[arg(short, long, alias = "force")]
        yes: bool,
        /// Count what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Write all that is stored to a JSON file
    Export(Destination),
    /// Merge in a file of ours, MoFlo's learnings or Claude Code's notes
    Import {
        /// With --moflo or --claude, it is found for you
        #[arg(required_unless_present_any = ["moflo", "claude"], value_hint = ValueHint::AnyPath)]
        path: Option<PathBuf>,
        /// All that MoFlo has in this repository, with its settings
        #[arg(long, conflicts_with = "claude")]
        moflo: bool,
        /// Claude Code's memory notes for this project
        #[arg(long)]
        claude: bool,
        /// Count what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(Debug, Args)]
pub struct Destination {
    /// The file to write
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// The same as FILE
    #[arg(short, long, alias = "output", short_alias = 'o', value_name = "FILE", conflicts_with = "file", value_hint = ValueHint::FilePath)]
    pub to: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct StoreArgs {
    /// A short name for it
    #[arg(short, long)]
    pub key: String,
    /// The lesson, or - to read it from standard input, as happens when that is no terminal
    #[arg(long, short_alias = 'v', value_name = "TEXT", allow_hyphen_values = true)]
    pub value: Option<String>,
    #[arg(hide = true, conflicts_with = "value")]
    pub text: Option<String>,
    /// The group that it belongs to [default: default]
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// Labels to find it by
    #[arg(long, value_name = "TAG,...", value_delimiter = ',')]
    pub tags: Vec<String>,
    /// When it expires: seconds, or a time such as 12h or 30d
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    pub ttl: Option<u64>,
    /// Files whose change makes it stale, beside those that it names
    #[arg(long, value_name = "FILE,...", value_delimiter = ',', value_hint = ValueHint::FilePath)]
    pub cites: Vec<String>,
    /// For every branch at once, although this one has not landed
    #[arg(long)]
    pub everyone: bool,
    /// JSON to keep with it
    #[arg(long, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    pub metadata: Option<Value>,
    /// Refuse a key that is taken
    #[arg(long, overrides_with = "upsert")]
    pub no_upsert: bool,
    #[arg(short, long, hide = true)]
    upsert: bool,
    #[arg(long, hide = true)]
    vector: bool,
}

#[derive(Debug, Args)]
pub struct LearningName {
    /// Its key
    #[arg(value_name = "KEY", required_unless_present_any = ["key", "id"], conflicts_with_all = ["key", "id"])]
    pub name: Option<String>,
    /// The same as KEY
    #[arg(short, long, conflicts_with = "id")]
    pub key: Option<String>,
    /// Its namespace [default: default]
    #[arg(short, long, conflicts_with = "id")]
    pub namespace: Option<String>,
    /// Its id from `list --all`, which also reaches one that is not seen from here
    #[arg(long)]
    pub id: Option<String>,
}

#[derive(Debug, Args)]
pub struct RecallArgs {
    /// A question or some words
    #[arg(value_name = "QUERY", required_unless_present = "query", conflicts_with = "query")]
    pub words: Vec<String>,
    /// The same as QUERY
    #[arg(short, long, allow_hyphen_values = true)]
    pub query: Option<String>,
    /// Only this namespace; guidance, code-map and tests also search this folder's docs, code and tests
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// Only learnings with these tags
    #[arg(long, value_name = "TAG,...", value_delimiter = ',')]
    pub tags: Vec<String>,
    /// The most to find
    #[arg(short, long, default_value_t = 10, value_name = "N", value_parser = positive())]
    pub limit: usize,
    /// A learning's least score, from 0 to 1
    #[arg(long, value_name = "SCORE", value_parser = score)]
    pub threshold: Option<f32>,
    #[arg(short, long, hide = true, ignore_case = true, value_parser = ["semantic", "keyword", "hybrid"])]
    r#type: Option<String>,
    #[arg(long, hide = true)]
    build_hnsw: bool,
}

#[derive(Debug, Args)]
pub struct ListArgs {
    /// Only this namespace
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// Only those with these tags
    #[arg(short, long, value_name = "TAG,...", value_delimiter = ',')]
    pub tags: Vec<String>,
    /// Also other branches', hidden and expired ones, and each one's id
    #[arg(short, long)]
    pub all: bool,
    /// Only those whose files have changed
    #[arg(long)]
    pub stale: bool,
    /// How many to list
    #[arg(short, long, default_value_t = LISTED, value_name = "N", value_parser = positive())]
    pub limit: usize,
    /// How many to pass over first
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub offset: usize,
}

const LISTED: usize = 50;

impl Default for ListArgs {
    fn default() -> Self {
        Self { namespace: None, tags: vec![], all: false, stale: false, limit: LISTED, offset: 0 }
    }
}

#[derive(Debug, Args)]
pub struct EditArgs {
    #[command(flatten)]
    pub which: LearningName,
    /// The new text, or - to read it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub value: Option<String>,
    /// In place of its tags; "" for none
    #[arg(long, value_name = "TAG,...", value_delimiter = ',')]
    pub tags: Option<Vec<String>>,
    /// In place of the files that it cites; "" for none
    #[arg(long, value_name = "FILE,...", value_delimiter = ',', value_hint = ValueHint::FilePath)]
    pub cites: Option<Vec<String>>,
    /// When it expires, from now: seconds, a time such as 30d, or 0 for never
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    pub ttl: Option<u64>,
    /// Give a private or hidden one to every branch
    #[arg(long)]
    pub everyone: bool,
    /// Say that a stale one still holds, as any edit does
    #[arg(long)]
    pub confirm: bool,
}

#[derive(Debug, Args)]
pub struct ReindexArgs {
    /// Forget the index first, vectors too; learnings stay
    #[arg(short, long)]
    pub force: bool,
    /// Do not wait for vectors
    #[arg(long)]
    pub no_embeddings: bool,
    #[arg(short, long, hide = true)]
    verbose: bool,
}

#[derive(Debug, Args)]
pub struct MeditateArgs {
    /// The session to learn from [default: the queue, or if that is empty this folder's latest chat]
    pub session: Option<SessionId>,
    /// The agent to use; `flowsmith agents` lists them
    #[arg(long)]
    pub agent: Option<String>,
    /// The model, by the agent's own name for it
    #[arg(long)]
    pub model: Option<String>,
    /// Print what the agent would be sent, and start none
    #[arg(long)]
    pub dry_run: bool,
}

fn seconds(text: &str) -> Result<u64, &'static str> {
    let timed = || humantime::parse_duration(text).ok().filter(|it| it.subsec_nanos() == 0);
    let seconds = text.trim().parse().ok().or_else(|| Some(timed()?.as_secs()));
    seconds.ok_or("write whole seconds, or a time such as 12h or 30d")
}

fn score(text: &str) -> Result<f32, &'static str> {
    let score = text.trim().parse().ok().filter(|score| (0.0..=1.0).contains(score));
    score.ok_or("write a number from 0 to 1")
}
