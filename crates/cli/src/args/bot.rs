//! The arguments of `bot`. Doc comments here are the help text.

use clap::Subcommand;
use flowsmith_protocol::method::{BotPlatform, Rights};

use super::word;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum BotCommand {
    /// List the bots, and who is bound to each
    List,
    /// Try a bot's secret and store it, from a hidden prompt or from standard input
    Add {
        /// The bot's platform
        #[arg(ignore_case = true, value_parser = word::<BotPlatform>(BotPlatform::WORDS))]
        platform: BotPlatform,
        /// DingTalk's client id, or Feishu's app id
        #[arg(long)]
        id: Option<String>,
        /// Another address than the platform's own, such as a Bot API server's, or `lark`
        #[arg(long, value_name = "URL")]
        endpoint: Option<String>,
        // Taken only to be refused without being quoted.
        #[arg(hide = true)]
        secret: Option<String>,
    },
    /// Stop a bot, and forget its secret and its people
    Remove {
        /// The bot's platform
        #[arg(ignore_case = true, value_parser = word::<BotPlatform>(BotPlatform::WORDS))]
        platform: BotPlatform,
    },
    /// Make a code with which one person can bind
    Invite {
        /// The bot's platform
        #[arg(ignore_case = true, value_parser = word::<BotPlatform>(BotPlatform::WORDS))]
        platform: BotPlatform,
        /// What they may do: look, also answer gates, or everything
        #[arg(long, default_value = "full", ignore_case = true, value_parser = word::<Rights>(Rights::WORDS))]
        rights: Rights,
    },
    /// Take a person's rights away
    Unbind {
        /// The bot's platform
        #[arg(ignore_case = true, value_parser = word::<BotPlatform>(BotPlatform::WORDS))]
        platform: BotPlatform,
        /// Their id or name
        person: String,
    },
}
