//! Our MCP server, as the agents see it.

/// The server's name in every CLI.
pub(crate) const SERVER: &str = "flowsmith";
/// Holds the token for CLIs that take their servers on the command line, which anyone can read.
pub(crate) const TOKEN_VARIABLE: &str = "FLOWSMITH_MCP_TOKEN";
/// A call can wait for a person who has gone home.
pub(crate) const CALL_LIMIT_SECONDS: u64 = 7 * 24 * 60 * 60;

/// Our MCP server, which agents know as `flowsmith`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mcp {
    /// For streamable HTTP.
    pub url: String,
    /// Sent as `Authorization: Bearer`.
    pub token: String,
    /// Its tools' names, for CLIs that do not show them to the model.
    pub tools: Vec<String>,
    /// How to call them by text, for an ACP agent that turns out to take no server over HTTP.
    pub text_guide: String,
}

/// What the CLIs put before and after the name of one of our tools.
const SPELLINGS: &[(&str, &str)] = &[
    ("mcp__flowsmith__", ""),
    ("mcp_flowsmith_", ""),
    ("flowsmith_", ""),
    ("flowsmith-", ""),
    ("mcp-tool:flowsmith/", ""),
    ("", " (flowsmith MCP Server)"),
];

/// Whether a CLI means by `name` a tool of some other server.
pub(crate) fn is_users(name: &str) -> bool {
    let is_ours = |(before, _): &(&str, &str)| !before.is_empty() && name.starts_with(before);
    (name.starts_with("mcp_") || name.starts_with("mcp-tool:")) && !SPELLINGS.iter().any(is_ours)
}

impl Mcp {
    pub(crate) fn bearer(&self) -> String {
        format!("Bearer {}", self.token)
    }

    /// The tool of ours that a CLI means by `name`.
    pub(crate) fn tool(&self, name: &str) -> Option<String> {
        let bare = |(before, after): &(&str, &str)| name.strip_prefix(before)?.strip_suffix(after);
        SPELLINGS.iter().filter_map(bare).map(String::from).find(|tool| self.tools.contains(tool))
    }

    /// Tells a model that is not shown our tools how to call them. `how` stands for a name with NAME.
    pub(crate) fn guide(&self, how: &str) -> String {
        format!("The MCP server `{SERVER}` has these tools: {}. {how}", self.tools.join(", "))
    }
}
