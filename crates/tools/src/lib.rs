//! The tools that agents have of us: their table, their arguments and the MCP server. The daemon performs them.

pub mod arguments;
pub mod mcp;
pub mod passages;
pub mod table;
pub mod turn;

use flowsmith_failure::Result;
use flowsmith_protocol::{Grant, rpc::Error};
use serde_json::Value;

use self::table::{Call, Tool};

pub const ORCHESTRATOR: &str = "You orchestrate: you can read, and cannot edit. Have all work done with Flowsmith's `delegate` tool, \
    giving a task that edits the tier workspace-write. For a whole task that should be checked and reviewed, use \
    `propose_plan`. Answer questions yourself.";

pub const WHEN_TO_REMEMBER: &str = "Use search_code to find code that you cannot name exactly, and memory_store when you learn \
    something that the code does not show and a later agent would need.";

/// Arguments other than an artifact's content or a learning, which have their own limits.
const MAX_ARGUMENT_BYTES: usize = 256 << 10;

/// Some CLIs go on offering tools that a list leaves out.
pub fn grant_guide(granted: &[Grant]) -> String {
    let words = granted.iter().map(|grant| match grant {
        Grant::Read => "read files",
        Grant::Grep => "search files",
        Grant::Edit => "edit files",
        Grant::Bash => "run commands",
        Grant::Git => "commit",
        Grant::Web => "use the web",
        Grant::Mcp => "call the user's MCP servers",
    });
    let words: Vec<_> = ["call Flowsmith's tools"].into_iter().chain(words).collect();
    format!("You may only: {}. Using a tool for anything else fails your work.", words.join(", "))
}

/// A message that is JSON stays so.
pub fn explain(error: &Error) -> String {
    match &error.data.hint {
        None if error.message.starts_with('{') => error.message.clone(),
        hint => format!("{error}. {}", hint.as_deref().unwrap_or_default()).trim_end().into(),
    }
}

pub fn parse(
    offered: impl Iterator<Item = &'static Tool>,
    name: &str,
    arguments: Value,
) -> Result<Call> {
    let names: Vec<_> = offered.map(|tool| tool.name).collect();
    let may_be_long = ["write_artifact", "memory_store"].contains(&name);
    if !may_be_long && arguments.to_string().len() > MAX_ARGUMENT_BYTES {
        return Err(Error::invalid("the arguments are larger than 256 KiB")
            .hint("Save long text with write_artifact."));
    }
    let arguments = if arguments.is_null() { Value::Object(Default::default()) } else { arguments };
    let call = Call::parse(name, arguments).filter(|_| names.contains(&name));
    let call = call.ok_or_else(|| {
        Error::invalid(format!("you have no tool `{name}`; you have: {}", names.join(", ")))
    })?;
    call.map_err(|error| Error::invalid(format!("bad arguments: {error}")))
}
