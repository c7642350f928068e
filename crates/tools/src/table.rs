//! The tools that agents have of us, and their arguments. Every model request carries this list, so it is kept short.

use flowsmith_engine::session::Session;
use flowsmith_protocol::{Grant, Tier};
use rmcp::schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::Value;

use crate::{arguments::*, turn::*};

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: fn() -> Value,
}

macro_rules! tools {
    ($($name:literal => $args:ident, $description:literal;)+) => {
        pub const ALL: &[Tool] = &[$(Tool { name: $name, description: $description, schema: schema::<$args> }),+];

        pub enum Call { $($args($args)),+ }

        impl Call {
            pub fn parse(name: &str, arguments: Value) -> Option<Result<Self, serde_path_to_error::Error<serde_json::Error>>> {
                match name {
                    $($name => Some(serde_path_to_error::deserialize(arguments).map(Self::$args)),)+
                    _ => None,
                }
            }
        }
    };
}

tools! {
    "read_context" => ReadContext, "Read what Flowsmith knows of this work. With no key, list the keys.";
    "write_artifact" => WriteArtifact, "Save a report or other text outside the repository, for the user and later agents.";
    "ask" => Ask, "Ask the user a question that you cannot settle yourself, and wait for the answer.";
    "handoff" => Handoff, "Record where the work stands, for whoever has it next. Replaces your earlier notes.";
    "heartbeat" => Heartbeat, "Show that you are still at work during a long task.";
    "commit" => Commit, "Commit your changes. Use this in place of git, whose files you cannot write.";
    "delegate" => Delegate, "Have other agents do tasks at once, and get their replies. Each sees only its task.";
    "propose_plan" => ProposePlan, "Propose a checked run for a whole task, such as a feature. The user starts it or \
        sends feedback. Not for a question or a small edit: handle those yourself.";
    "search_code" => SearchCode, "Find code and docs by meaning or by name. Gives paths, lines and text.";
    "find_definition" => FindDefinition, "Find where a symbol, such as Router::nest, is defined.";
    "find_tests" => FindTests, "Find the tests that cover a file or symbol.";
    "outline" => Outline, "List a file's symbols with their lines, or a folder's files with their symbols.";
    "memory_store" => MemoryStore, "Keep a lesson for later agents in this repository.";
    "memory_search" => MemorySearch, "Search lessons, and the namespaces guidance (docs), code-map and tests.";
    "memory_retrieve" => MemoryRetrieve, "Read a lesson or passage by its key.";
    "memory_get_neighbors" => MemoryGetNeighbors, "Read the passages around one.";
    "memory_delete" => MemoryDelete, "Delete a lesson that is wrong.";
    "memory_list" => MemoryList, "List lessons, newest first.";
    "memory_stats" => MemoryStats, "Count lessons.";
    "check" => Check, "Run the project's checks on the files as they are, and record the evidence. Call it before you say that an edit is done.";
    "spell_list" => ListSpells, "List the spells (YAML automations) here, with their arguments.";
    "spell_validate" => ValidateSpell, "Check a spell. Gives its errors and permissions.";
    "spell_cast" => CastSpell, "Run a spell that the user asked for. Gives each step's output.";
}

/// In a turn of ours, checks and other runs are the workflow's to start.
fn starts_runs(name: &str) -> bool {
    name == "check" || name.starts_with("spell_")
}

pub fn of_turns() -> impl Iterator<Item = &'static Tool> {
    ALL.iter().filter(|tool| !starts_runs(tool.name))
}

/// A delegate does not delegate, nor does an agent with a list of tools, and only a chat has a person to propose a run to.
pub fn offered(session: &Session) -> impl Iterator<Item = &'static Tool> {
    let granted = session.message.tools.as_ref();
    of_turns().filter(move |tool| match tool.name {
        _ if session.message.meditates => false,
        "commit" => granted.is_none_or(|granted| granted.contains(&Grant::Git)),
        "delegate" => session.parent.is_none() && granted.is_none(),
        "propose_plan" => session.is_chat(),
        "memory_delete" => session.message.tier != Tier::ReadOnly && !session.message.orchestrates,
        name if OF_FILES.contains(&name) => reads_files(session),
        _ => true,
    })
}

const OF_FILES: [&str; 5] =
    ["search_code", "find_definition", "find_tests", "outline", "memory_get_neighbors"];

pub fn only_looks(name: &str) -> bool {
    OF_FILES.contains(&name)
        || ["memory_search", "memory_retrieve", "memory_list", "memory_stats"].contains(&name)
        || ["spell_list", "spell_validate"].contains(&name)
}

pub fn reads_files(session: &Session) -> bool {
    let reads = |grant: &Grant| matches!(grant, Grant::Read | Grant::Grep | Grant::Bash);
    session.message.tools.as_ref().is_none_or(|granted| granted.iter().any(reads))
}

/// What an agent has that a person runs by themselves.
pub fn offered_outside() -> impl Iterator<Item = &'static Tool> {
    let is_ours =
        |name: &str| OF_FILES.contains(&name) || name.starts_with("memory_") || starts_runs(name);
    ALL.iter().filter(move |tool| is_ours(tool.name))
}

/// Leaves out what some vendor refuses, and what only takes up room.
fn simplify(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get("type") {
        let only = types.iter().find(|name| *name != "null").cloned();
        schema.insert("type".into(), only.into());
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    for keyword in ["format", "minimum", "default"] {
        schema.remove(keyword);
    }
}

/// In the small part of JSON Schema that every vendor takes: no references and no lists of types.
fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None))
        .with_transform(RecursiveTransform(simplify));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.into()
}
