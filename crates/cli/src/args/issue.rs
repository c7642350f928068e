//! The arguments of `issue` and `epic`. Doc comments here are the help text.

use clap::{Args, Subcommand, ValueEnum};

use super::AgentArgs;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum IssueCommand {
    /// Carry a GitHub issue to a pull request; run it again for new review comments
    Issue(Box<IssueArgs>),
    /// Carry the stories of a GitHub epic to pull requests; run it again to go on
    #[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
    Epic(Box<EpicArgs>),
}

#[derive(Debug, Args)]
pub struct IssueArgs {
    /// Its number, or its web address
    #[arg(value_parser = named)]
    pub issue: Named,
    /// Stop after the research, and change nothing
    #[arg(short, long, conflicts_with_all = ONLY_FOR_CODE)]
    pub research: bool,
    /// Stop after improving the ticket
    #[arg(short, long, conflicts_with = "research", conflicts_with_all = ONLY_FOR_CODE)]
    pub ticket: bool,
    /// A workflow of your own in place of the shipped one; its task is `#N`
    #[arg(short, long, value_name = "NAME|FILE")]
    pub workflow: Option<String>,
    /// The branch to start from and propose to [default: the current one]
    #[arg(long, value_name = "BRANCH")]
    pub base: Option<String>,
    #[command(flatten)]
    pub work: WorkArgs,
}

const ONLY_FOR_CODE: [&str; 8] =
    ["swarm", "hive", "agents", "seats", "rounds", "no_ticket", "base", "workflow"];

#[derive(Debug, Args)]
pub struct EpicArgs {
    #[command(subcommand)]
    pub command: Option<EpicCommand>,
    /// Its number, or its web address
    #[arg(value_parser = named, required = true)]
    pub epic: Option<Named>,
    /// How the stories land
    #[arg(long, value_enum, ignore_case = true, default_value = "single-branch")]
    pub strategy: Strategy,
    /// The remote's branch to build on [default: its default branch]
    #[arg(long, value_name = "BRANCH")]
    pub base: Option<String>,
    /// How auto-merge merges [default: squash]
    #[arg(long, value_parser = ["squash", "merge", "rebase"])]
    pub method: Option<String>,
    /// With auto-merge, merge past branch protection
    #[arg(long)]
    pub admin: bool,
    #[command(flatten)]
    pub work: WorkArgs,
}

#[derive(Debug, Subcommand)]
pub enum EpicCommand {
    /// Show each story, and how far it is
    Status {
        /// Its number, or its web address
        #[arg(value_parser = named)]
        epic: Named,
    },
    /// Stop the epic, and discard the work of stories that have not landed and have no pull request
    Reset {
        /// Its number, or its web address
        #[arg(value_parser = named)]
        epic: Named,
        /// Show what would happen and change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Strategy {
    /// One branch and one pull request for all stories
    SingleBranch,
    /// A pull request for each story, merged before the next begins
    AutoMerge,
}

#[derive(Debug, Args)]
pub struct WorkArgs {
    /// Have a coordinator split the work over agents that run side by side
    #[arg(short, long)]
    pub swarm: bool,
    /// Have several agents propose a way independently, and vote
    #[arg(long)]
    pub hive: bool,
    /// The agents that take the seats of a swarm or hive in turn
    #[arg(long, value_name = "AGENT,...")]
    pub agents: Option<String>,
    /// How many agents propose and vote, or work at once [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=9))]
    pub seats: Option<u32>,
    /// How often failed CI and review comments go back to the agent [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=20))]
    pub rounds: Option<u32>,
    /// Leave the issue's text as it is
    #[arg(long)]
    pub no_ticket: bool,
    /// Return once the run has started
    #[arg(long)]
    pub detach: bool,
    /// Show what would happen and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub who: AgentArgs,
}

#[derive(Clone, Debug)]
pub struct Named {
    pub number: u64,
    /// Its repository's address, if one was given.
    pub repo: Option<String>,
}

fn named(text: &str) -> Result<Named, &'static str> {
    let (repo, number) = match text.trim().split_once("/issues/") {
        Some((repo, rest)) => (Some(repo.into()), rest.split(['/', '#', '?']).next()),
        None => (None, Some(text.trim().trim_start_matches('#'))),
    };
    let number = number.and_then(|it| it.parse().ok()).filter(|number| *number > 0);
    Ok(Named { number: number.ok_or("give an issue's number, such as 42, or its address")?, repo })
}
