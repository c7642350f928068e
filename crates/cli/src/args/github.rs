//! The arguments of `github`. Doc comments here are the help text.

use clap::{Args, Subcommand};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum GithubCommand {
    /// Write a CI workflow, and set up the repository on GitHub
    #[command(subcommand)]
    Github(GithubTask),
}

#[derive(Debug, Subcommand)]
pub enum GithubTask {
    /// Do both `ci` and `settings`
    Setup {
        #[command(flatten)]
        common: GithubArgs,
        #[command(flatten)]
        ci: GithubCi,
        #[command(flatten)]
        settings: GithubSettings,
    },
    /// Write a GitHub Actions workflow that runs the project's checks
    Ci {
        #[command(flatten)]
        common: GithubArgs,
        #[command(flatten)]
        ci: GithubCi,
    },
    /// Protect the default branch, and tidy up after merges
    Settings {
        #[command(flatten)]
        common: GithubArgs,
        #[command(flatten)]
        settings: GithubSettings,
    },
}

#[derive(Debug, Args)]
pub struct GithubArgs {
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Change GitHub's settings without asking
    #[arg(long, short)]
    pub yes: bool,
    /// The workflow's file in .github/workflows
    #[arg(long, value_name = "NAME", default_value = "ci.yml")]
    pub file: String,
}

#[derive(Debug, Args)]
pub struct GithubCi {
    /// Replace a different workflow in that file
    #[arg(long)]
    pub force: bool,
}

#[derive(Debug, Args)]
pub struct GithubSettings {
    /// The branch to protect [default: the repository's default branch]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub branch: Option<String>,
    /// A check to require; repeat it for several [default: the workflow's job]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub check: Vec<String>,
    /// The approvals that a pull request needs, at least
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=6))]
    pub reviews: u8,
    /// Allow only squash merges
    #[arg(long)]
    pub squash_only: bool,
    /// Leave branch protection alone
    #[arg(long, conflicts_with_all = ["branch", "check", "reviews"])]
    pub no_protection: bool,
}
