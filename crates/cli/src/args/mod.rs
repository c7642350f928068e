//! The command line. Doc comments here are the help text.

mod appearance;
mod bot;
mod chat;
mod credentials;
mod data;
mod github;
mod guard;
mod health;
mod inventory;
mod issue;
mod library;
mod memory;
mod pet;
mod prompt;
mod relay;
mod remote;
mod routing;
mod run;
mod schedule;
mod search;
mod spell;
mod stage;
mod wiring;
mod workspace;

use std::{ffi::OsString, num::NonZeroUsize, path::PathBuf, str::FromStr, time::Duration};

use clap::{
    Args, Parser, Subcommand, ValueEnum, ValueHint,
    builder::{PossibleValuesParser, TypedValueParser},
};
use flowsmith_protocol::{GateId, RunId, SessionId, method::HookAgent};

pub use self::{appearance::*, bot::*, chat::*, spell::*};
pub use self::{
    credentials::*, data::*, github::*, guard::*, health::*, inventory::*, issue::*, library::*,
    memory::*, pet::*, prompt::*, relay::*, remote::*, routing::*, run::*, schedule::*, search::*,
    stage::*, wiring::*, workspace::*,
};

const AFTER_HELP: &str = "\
`flowsmith` alone opens the cockpit in your browser, and `flowsmith COMMAND --help` lists the flags.
Start with `flowsmith demo`, or in a repository with `flowsmith run \"add paging to /users\"`.
Exit status: 0 done, 1 failed or refused, 2 bad usage or an invalid file, 3 waiting for a person.";

#[derive(Debug, Parser)]
#[command(name = "flowsmith", version, about, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print one JSON value, show no progress and ask nothing
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(flatten)]
    pub target: TargetArgs,
}

// Deferred, so that a start builds the arguments of only the command that was named.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Open the cockpit in your browser, as `flowsmith` alone does
    Open(OpenArgs),
    /// Try the main job on a sample repository with a scripted agent
    Demo {
        /// Approve the work without asking
        #[arg(short, long)]
        yes: bool,
    },
    /// Have an agent do a task in a new worktree, check the work and merge it
    #[command(after_help = "A workflow's args are flags too: `--ticket 12` is `--arg ticket=12`.")]
    Run(Box<RunArgs>),
    #[command(flatten)]
    Issue(IssueCommand),
    /// Run the project's checks on this folder and record the evidence
    Check {
        /// Show the checks and run nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Show a run or a session, or list runs, chats and open gates
    Status {
        /// A run such as r1, or a session such as s1
        #[arg(value_name = "RUN|SESSION")]
        subject: Option<Subject>,
        /// How many runs to list, and how many chats
        #[arg(long, default_value_t = 20, value_name = "N")]
        limit: usize,
    },
    /// Follow a run or a session until it ends or waits for a person
    Wait {
        /// A run such as r1, or a session such as s1
        #[arg(value_name = "RUN|SESSION")]
        subject: Subject,
        /// On a terminal, ask gates in place and go on following
        #[arg(long)]
        ask: bool,
        /// Inside tmux, show each lane's agent in a pane of its own
        #[arg(long)]
        panes: bool,
    },
    /// Print what the agents and commands of a run or a session said
    Logs(LogsArgs),
    /// Print a run's work as a unified diff
    Diff {
        /// The run, such as r1
        run: RunId,
        /// Include the contents of binary files, as `git apply` needs them
        #[arg(long)]
        binary: bool,
        /// In a race, one entrant's work, by its name or rank [default: the winner's, or all]
        #[arg(long, value_name = "NAME|RANK")]
        entrant: Option<String>,
    },
    /// Approve the work at a gate, or pick its first choice
    Approve {
        /// The gate, such as g1
        gate: GateId,
        /// Approve although a check fails
        #[arg(long)]
        anyway: bool,
        /// The message of the commit that lands [default: the task]
        #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
        message: Option<String>,
    },
    /// Send the work back with feedback, or deny a permission with a reason
    SendBack {
        /// The gate, such as g1
        gate: GateId,
        /// What the agent is told
        #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
        message: String,
    },
    /// Pick one of a gate's choices, or answer its question
    Answer {
        /// The gate, such as g1
        gate: GateId,
        /// A choice's word or number, or your own words for a question
        #[arg(allow_negative_numbers = true)]
        text: String,
    },
    /// Put a question about the work at a gate to a read-only agent; the gate stays open
    Ask {
        /// The gate, or the run that waits at it
        #[arg(value_name = "GATE|RUN")]
        at: GateOrRun,
        /// Your question, in quotes
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    #[command(flatten)]
    Stage(StageCommand),
    /// Stop a run and keep its branch, or interrupt a session's turn
    Abort {
        /// A run such as r1, or a session such as s1
        #[arg(value_name = "RUN|SESSION")]
        subject: Subject,
    },
    /// Go on after a pause, or from where a failed or aborted run stopped
    Resume {
        /// The run, such as r1
        run: RunId,
    },
    /// Roll back: run a stage or step and all after it again, on the files as they are
    Rewind {
        /// The run, such as r1
        run: RunId,
        /// Its id, as `flowsmith status RUN` shows it
        #[arg(value_name = "STAGE|STEP")]
        step: String,
        /// What the agent is told
        #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
        message: Option<String>,
    },
    /// Stop a run and remove its worktrees and branches
    Discard {
        /// The run, such as r1
        run: RunId,
    },
    /// Take back a run's last merge, discard or clean-up
    Undo {
        /// The run, such as r1
        run: RunId,
    },
    #[command(flatten)]
    Data(DataCommand),
    /// Tell Flowsmith that a repository or folder has moved
    Relink {
        /// Where it was
        from: PathBuf,
        /// Where it is now
        to: PathBuf,
    },
    /// Talk to an agent in this folder
    Chat(ChatArgs),
    /// List chats, or search their titles and messages
    Sessions {
        /// Words that must all be in a title or in one exchange
        query: Vec<String>,
        /// Only the chats of this workspace, by its id or name
        #[arg(long)]
        workspace: Option<String>,
        /// List the sessions that you began in your own terminal, with their tools and files
        #[arg(long, conflicts_with_all = ["query", "workspace"])]
        outside: bool,
        /// How many to list
        #[arg(long, default_value_t = 20, value_name = "N")]
        limit: usize,
    },
    /// Rename or archive a chat, or take back a queued message
    #[command(subcommand)]
    Session(SessionCommand),
    #[command(flatten)]
    Index(IndexCommand),
    /// Keep, find and share what has been learned about this repository
    Memory {
        #[command(subcommand)]
        command: Option<MemoryCommand>,
    },
    /// Have an agent distil lessons from a session, which spends its tokens
    Meditate(MeditateArgs),
    /// List, make and change workspaces
    Workspace {
        #[command(subcommand)]
        command: Option<WorkspaceCommand>,
    },
    /// Cast, list, check and convert spells: small automations in YAML
    Spell {
        #[command(subcommand)]
        command: Option<SpellCommand>,
    },
    /// List the workflows that a run here can name
    Workflows,
    /// List, make and check workflows, stages and hooks, and show the templates
    Library {
        #[command(subcommand)]
        command: Option<LibraryCommand>,
    },
    /// List the agents and which are installed
    Agents {
        /// Also ask npm and PyPI for newer releases
        #[arg(long)]
        updates: bool,
    },
    /// List an agent's models and their efforts
    Models {
        /// The agent [default: the one that a run would use]
        agent: Option<String>,
        /// Ask the agent again
        #[arg(long)]
        refresh: bool,
        /// Add one that the agent takes and does not list
        #[arg(long, value_name = "ID", conflicts_with = "remove")]
        add: Option<String>,
        /// Remove one that you added
        #[arg(long, value_name = "ID")]
        remove: Option<String>,
    },
    /// List, find and install skills, and list commands and rules
    Skills {
        #[command(subcommand)]
        command: Option<SkillsCommand>,
        #[command(flatten)]
        from: CatalogueArgs,
    },
    /// Make a chat of an agent's own session; or, with --from, fill a fresh home from an export
    #[command(override_usage = "flowsmith import [--all] [--limit <N>]\n       \
        flowsmith import <ID>\n       \
        flowsmith import --from <FILE> [--relink <OLD=NEW>]... [--allow-missing]")]
    Import(ImportArgs),
    /// List and manage an agent's own MCP servers and plugins
    Extensions(ExtensionsArgs),
    /// Show how much of each quota is used
    Meters {
        #[command(subcommand)]
        command: Option<MetersCommand>,
        #[command(flatten)]
        from: CatalogueArgs,
    },
    /// Show, hide and choose the pet, which tells what agents are doing
    Pet(PetArgs),
    /// Show tokens and cost
    Usage {
        /// How many days back, today included
        #[arg(long, default_value_t = 7, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
        days: u16,
        /// What to sum them by, beside the agent
        #[arg(long, value_enum, ignore_case = true, default_value = "day")]
        by: UsageBy,
    },
    #[command(flatten)]
    Wiring(WiringCommand),
    #[command(flatten)]
    Github(GithubCommand),
    /// Answer one event of your own agent, from standard input; `init` wires this
    Hook {
        /// The agent that sends the event
        #[arg(ignore_case = true, value_parser = word::<HookAgent>(HookAgent::WORDS))]
        agent: HookAgent,
        #[arg(long = "as", hide = true)]
        posing: Option<String>,
    },
    /// Print Claude Code's status line, from standard input; `init` wires this
    Statusline,
    #[command(flatten)]
    Guard(GuardCommand),
    /// Score a prompt, and find what it lacks
    #[command(subcommand)]
    Prompt(PromptCommand),
    #[command(flatten)]
    Routing(RoutingCommand),
    #[command(flatten)]
    Health(HealthCommand),
    /// Keep the secrets that steps name, in an encrypted store
    Credentials {
        #[command(subcommand)]
        command: Option<CredentialsCommand>,
    },
    /// Serve Flowsmith's tools over MCP on standard input and output
    Mcp,
    /// Run spells and workflows at set times
    Schedule {
        #[command(subcommand)]
        command: Option<ScheduleCommand>,
    },
    /// Allow the set-up command, the sandbox grants and the schedules that a repository brings
    Trust {
        /// The repository [default: the one you stand in]
        #[arg(value_hint = ValueHint::DirPath)]
        path: Option<PathBuf>,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
        /// Take the trust back
        #[arg(long)]
        revoke: bool,
    },
    #[command(flatten)]
    Remote(RemoteCommand),
    #[command(flatten)]
    Relay(RelayCommand),
    /// Show or change the cockpit's skin, accent, wallpaper and fonts
    Appearance {
        #[command(subcommand)]
        command: Option<AppearanceCommand>,
    },
    /// Set up DingTalk, Telegram and Feishu bots, and say who may use them
    Bot {
        #[command(subcommand)]
        command: Option<BotCommand>,
    },
    /// Start, stop or show the background process
    #[command(subcommand)]
    Daemon(DaemonCommand),
    /// Print the JSON Schema of workflow files
    Schema,
    /// Print a completion script for a shell
    Completions {
        /// Your shell; in bash, use `source <(flowsmith completions bash)`
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    #[command(hide = true)]
    ScriptedAgent { script: Option<PathBuf> },
}

#[derive(Debug, Subcommand)]
pub enum DaemonCommand {
    /// Start it unless it is running
    Start,
    /// Stop it and all it started; runs go on at the next start
    Stop,
    /// Show it, without starting it
    Status,
    /// List what it does by itself
    Workers,
    /// Have it start at login, as a service of your own
    Install {
        /// Show the service's file and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Stop and remove that service
    Uninstall {
        /// Show what would go and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Run it in the foreground; if another is running, take over when that one ends
    Run,
    #[command(hide = true)]
    Guard,
    #[command(hide = true)]
    Serve {
        #[arg(long)]
        wait: bool,
    },
    #[command(hide = true)]
    Keep { program: OsString, args: Vec<OsString> },
}

#[derive(Debug, Default, Args)]
pub struct OpenArgs {
    /// Only print the address
    #[arg(long)]
    pub no_browser: bool,
    /// Sign every browser out, and open nothing
    #[arg(long)]
    pub sign_out: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum UsageBy {
    Day,
    Run,
    Session,
}

#[derive(Debug, Args)]
pub struct LogsArgs {
    /// A run such as r1, or a session such as s1
    #[arg(value_name = "RUN|SESSION")]
    pub subject: Subject,
    /// Go on printing until it ends or waits for a person
    #[arg(short, long)]
    pub follow: bool,
    /// Only the logs of this step, stage or hook
    #[arg(long)]
    pub step: Option<String>,
    /// Start each log at its last N lines
    #[arg(short = 'n', long, value_name = "N")]
    pub tail: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Run(RunId),
    Session(SessionId),
}

impl FromStr for Subject {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let subject = text.parse().map(Self::Run).or_else(|_| text.parse().map(Self::Session));
        subject.map_err(|_| "a run id looks like r1, and a session id like s1")
    }
}

fn word<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = String> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.parse::<T>())
}

fn length_of_time(text: &str) -> Result<Duration, &'static str> {
    humantime::parse_duration(text)
        .map_err(|_| "write a number and a unit, such as 90m, 12h or 30d")
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write a name, `=` and a value")?;
    Ok((name.into(), value.into()))
}
