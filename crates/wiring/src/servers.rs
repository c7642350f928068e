//! Our MCP server in the JSON files that agents take theirs from.

use serde_json::{Map, Value, json};

use crate::{
    Edited,
    json::{self, Document},
    part::{Job, Said},
    rivals::is_rival_server,
    site::{NAME, Program},
};

/// What tells `flowsmith mcp` where its daemon and its model are.
pub(crate) const VARIABLES: [&str; 4] =
    ["FLOWSMITH_HOME", "FLOWSMITH_MODEL_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// `.mcp.json`. Without `alwaysLoad`, Claude Code's model has to search for a tool before it can call it.
    Shared,
    Plain,
    /// Without `exposure`, its model is not shown the tools.
    Pi,
    /// It passes on only the variables that are named.
    Cursor,
    Opencode,
}

impl Dialect {
    fn key(self) -> &'static str {
        if self == Self::Opencode { "mcp" } else { "mcpServers" }
    }

    fn entry(self, job: &Job) -> Value {
        let program = &job.program.path;
        let mut entry = json!({"command": program, "args": ["mcp"]});
        match self {
            Self::Shared => entry["alwaysLoad"] = true.into(),
            Self::Plain => {}
            Self::Pi => entry["exposure"] = "direct".into(),
            Self::Cursor => {
                let set = VARIABLES.iter().filter(|name| job.site.variable(name).is_some());
                let env = set.map(|name| ((*name).into(), format!("${{env:{name}}}").into()));
                entry["env"] = env.collect::<Map<_, _>>().into();
            }
            Self::Opencode => entry = json!({"type": "local", "command": [program, "mcp"]}),
        }
        entry
    }

    /// The Flowsmith that the file starts, if its server of our name is ours.
    pub(crate) fn program(self, program: &Program, file: &Value) -> Option<String> {
        let entry = &file[self.key()][NAME];
        let (named, is_server) = match &entry["command"] {
            Value::Array(words) => (words.first()?, words[1..] == ["mcp"]),
            named => (named, entry["args"] == json!(["mcp"])),
        };
        named.as_str().filter(|it| is_server && program.is_like(it)).map(Into::into)
    }

    pub(crate) fn wire(self, job: &Job, text: &str, said: &mut Said) -> Edited<String> {
        let file = Document::parse(text)?;
        if self == Self::Opencode && text.is_empty() {
            // Or else opencode adds it, and so changes the file in every worktree.
            json::set(&file.top, "$schema", &"https://opencode.ai/config.json".into())?;
        }
        let servers = json::object(&file.top, self.key())?;
        for server in servers.properties() {
            if let Some(name) = server.decoded_name().filter(|name| is_rival_server(name)) {
                server.remove();
                said.replaces(job, &format!("MCP server `{name}`"));
            }
        }
        let entry = self.entry(job);
        if self.program(&job.program, &json::value(text)).is_some() {
            // The rest of the entry may be the person's.
            let there = json::object(&servers, NAME)?;
            let mut changed = json::set(&there, "command", &entry["command"])?;
            for (name, value) in entry["env"].as_object().into_iter().flatten() {
                let env = json::object(&there, "env")?;
                changed |= env.get(name).is_none() && json::set(&env, name, value)?;
            }
            said.part_if(changed, "MCP server");
        } else if servers.get(NAME).is_some() {
            said.keeps(&format!("its own MCP server `{NAME}`"));
        } else {
            said.part_if(json::set(&servers, NAME, &entry)?, "MCP server");
        }
        Ok(file.text())
    }

    /// Takes ours out, and puts back what `original` had in its place.
    pub(crate) fn strip(self, job: &Job, text: &str, original: &str) -> Edited<String> {
        let (file, original) = (Document::parse(text)?, json::value(original));
        if self.program(&job.program, &json::value(text)).is_none() {
            return Ok(text.into());
        }
        let servers = json::object(&file.top, self.key())?;
        if original[self.key()][NAME].is_null() {
            json::property(&servers, NAME)?.into_iter().for_each(|it| it.remove());
        }
        for (name, entry) in original[self.key()].as_object().into_iter().flatten() {
            if is_rival_server(name) && servers.get(name).is_none() {
                json::set(&servers, name, entry)?;
            }
        }
        json::prune(&file.top, self.key(), &original);
        Ok(file.rest())
    }
}
