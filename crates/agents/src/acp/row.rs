//! The ways in which ACP agents can differ, and the command that follows from them.

use std::ffi::OsStr;

use flowsmith_protocol::{Grant, Tier, ToolKind};
use serde_json::{Value, json};

use crate::{Command, Setup, mcp::CALL_LIMIT_SECONDS};

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Row {
    /// They follow the layers' arguments, which are global options.
    pub args: &'static [&'static str],
    pub read_only: Layer,
    pub workspace_write: Layer,
    pub full_access: Layer,
    /// Laid over the tier inside our sandbox.
    pub confined: Layer,
    /// Laid over that at workspace-write.
    pub confined_write: Layer,
    pub unasked: Layer,
    pub mcp: Layer,
    pub no_sub_agents: Layer,
    /// Laid over all those for an agent with a list of tools: takes away its skills, and what no list grants.
    pub listed: Layer,
    /// Takes away each thing that the list leaves out.
    pub without: &'static [(Grant, Layer)],
    /// Lets its tools into another folder, for a CLI that would not ask.
    pub folder_flag: Option<&'static str>,
    /// Without these, the model and the effort are set in the session.
    pub model_flag: Option<&'static str>,
    pub effort_flag: Option<&'static str>,
    /// A variable that holds the CLI's settings as JSON, and where in them the layers' rules go.
    pub settings: Option<(&'static str, &'static [&'static [&'static str]])>,
    /// A variable that sets the password of a server which the CLI opens.
    pub password: Option<&'static str>,
    /// A variable whose value at a session's creation stays in force when the session resumes.
    pub fixed_by: Option<&'static str>,
    /// The method to authenticate with before a session opens.
    pub authenticate: Option<&'static str>,
    /// Whether read-only holds against allow rules without our sandbox.
    pub holds_read_only: bool,
    /// Whether to offer it our MCP server. If it then declares no HTTP, it gets the text form.
    pub has_mcp: bool,
    /// Whether the `mcp` layer adds our server, so that the session need not.
    pub adds_server: bool,
    /// How to call our tools, for a model that is not shown them.
    pub mcp_guide: Option<&'static str>,
    /// Whether `session/new` fails when nobody is signed in.
    pub checks_sign_in: bool,
    /// Its words for that, where they do not say so.
    pub signed_out: Option<&'static str>,
    /// Whether it reads a file outside the folder only when the prompt links to it. That covers images.
    pub links_files: bool,
    /// Whether it reports its fill just after the turn's end.
    pub reports_late: bool,
    /// Whether it ends a turn that failed as if all were well, and says nothing.
    pub fails_silently: bool,
    /// The kinds, by title, of tools that it calls `other`.
    pub kinds: &'static [(&'static str, ToolKind)],
    /// Requests of its own that block until they get an outcome, and the one that we give.
    pub outcomes: &'static [(&'static str, &'static str)],
    /// How a message begins that is the CLI's status and not the model's reply.
    pub status_prefixes: &'static [&'static str],
    /// How a last message begins that reports a failure, in a turn that ends as if all were well.
    pub error_prefix: Option<&'static str>,
    /// How a thought begins that only reports a retry.
    pub retry_prefix: Option<&'static str>,
}

/// Part of what starts a process. Where two layers set the same thing, the later wins. In arguments
/// and variables, `{scratch}` is the folder of `files`, `{limit}` an MCP call's in milliseconds, and
/// `{url}` and `{bearer}` are our server's.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Layer {
    pub args: &'static [&'static str],
    pub env: &'static [(&'static str, &'static str)],
    pub files: &'static [(&'static str, &'static str)],
    /// For `session/set_mode`.
    pub mode: Option<&'static str>,
    /// For `session/set_config_option`.
    pub option: Option<(&'static str, &'static str)>,
    pub rules: &'static [(&'static str, &'static str)],
    /// Whether the rules of earlier layers go.
    pub drops_rules: bool,
    /// Where in the settings an MCP call's limit goes.
    pub limit_at: Option<&'static [&'static str]>,
}

pub(super) const UNSET: Layer = Layer {
    args: &[],
    env: &[],
    files: &[],
    mode: None,
    option: None,
    rules: &[],
    drops_rules: false,
    limit_at: None,
};

/// An agent that the user added. They vouch that it asks before it writes.
pub(crate) const PLAIN: Row = Row {
    args: &[],
    read_only: UNSET,
    workspace_write: UNSET,
    full_access: UNSET,
    confined: UNSET,
    confined_write: UNSET,
    unasked: UNSET,
    mcp: UNSET,
    no_sub_agents: UNSET,
    listed: UNSET,
    without: &[],
    folder_flag: None,
    model_flag: None,
    effort_flag: None,
    settings: None,
    password: None,
    fixed_by: None,
    authenticate: None,
    holds_read_only: true,
    has_mcp: true,
    adds_server: false,
    mcp_guide: None,
    checks_sign_in: false,
    signed_out: None,
    links_files: false,
    reports_late: false,
    fails_silently: false,
    kinds: &[],
    outcomes: &[],
    status_prefixes: &[],
    error_prefix: None,
    retry_prefix: None,
};

impl Row {
    pub fn layers(&self, setup: Setup<'_>) -> Vec<&Layer> {
        let is_confined = setup.walls.is_some();
        let all = [
            (setup.tier == Tier::ReadOnly, &self.read_only),
            (setup.tier == Tier::WorkspaceWrite, &self.workspace_write),
            (setup.tier == Tier::FullAccess, &self.full_access),
            (is_confined, &self.confined),
            (is_confined && setup.tier == Tier::WorkspaceWrite, &self.confined_write),
            (setup.is_unasked(), &self.unasked),
            (setup.mcp.is_some(), &self.mcp),
            (!setup.sub_agents, &self.no_sub_agents),
            (setup.granted.is_some(), &self.listed),
        ];
        let without = self.without.iter().map(|(grant, layer)| (setup.lacks(*grant), layer));
        all.into_iter()
            .chain(without)
            .filter_map(|(applies, layer)| applies.then_some(layer))
            .collect()
    }

    /// Fails when the user's own settings variable cannot take our rules.
    pub fn command(&self, setup: Setup<'_>) -> Result<Command, String> {
        let limit = CALL_LIMIT_SECONDS * 1000;
        let fill = |text: &str| {
            let text = text.replace("{limit}", &limit.to_string());
            let text = setup.mcp.iter().fold(text, |text, mcp| {
                text.replace("{url}", &mcp.url).replace("{bearer}", &mcp.bearer())
            });
            text.replace("{scratch}", &setup.scratch.to_string_lossy())
        };
        let (layers, mut command, mut rules) =
            (self.layers(setup), Command::default(), Vec::<&(&str, &str)>::new());
        for layer in &layers {
            command.args.extend(layer.args.iter().map(|arg| fill(arg)));
            command.env.extend(layer.env.iter().map(|(name, value)| ((*name).into(), fill(value))));
            command.files.extend(layer.files.iter().map(|(name, text)| (*name, (*text).into())));
            rules.retain(|_| !layer.drops_rules);
            rules.extend(layer.rules);
        }
        command.args.extend(self.args.iter().map(|arg| (*arg).into()));
        let flags = [self.model_flag.zip(setup.model), self.effort_flag.zip(setup.effort)];
        command.args.extend(flags.iter().flatten().map(|(flag, value)| format!("{flag}={value}")));
        if let Some(flag) = self.folder_flag {
            command.args.extend(setup.readable.iter().map(|it| format!("{flag}={}", it.display())));
        }
        command.env.extend(self.password.map(|name| (name.into(), setup.secret.into())));
        if let Some((name, places)) = self.settings {
            let own = setup.env.get(OsStr::new(name)).filter(|own| !own.is_empty());
            let mut settings = own
                .map_or(Ok(json!({})), |own| serde_json::from_slice(own.as_encoded_bytes()))
                .map_err(|error| format!("{name} is not plain JSON: {error}"))?;
            for place in places {
                for &&(tool, rule) in &rules {
                    *make_path(&mut settings, place.iter().chain([&tool])) = rule.into();
                }
            }
            for place in layers.iter().filter_map(|layer| layer.limit_at) {
                *make_path(&mut settings, place.iter()) = limit.into();
            }
            command.env.push((name.into(), settings.to_string()));
        }
        Ok(command)
    }
}

fn make_path<'a, 'b>(
    root: &'a mut Value,
    path: impl Iterator<Item = &'b &'b str>,
) -> &'a mut Value {
    path.fold(root, |value, key| {
        if !value.is_object() {
            *value = json!({});
        }
        &mut value[key]
    })
}
