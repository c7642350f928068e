//! How the ACP agents differ, as data.

use std::ffi::OsStr;

use flowsmith_protocol::Tier;
use serde_json::{Value, json};

use crate::{Command, Setup};

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Row {
    args: &'static [&'static str],
    read_only: Rights,
    workspace_write: Rights,
    full_access: Rights,
    /// A variable that holds the CLI's settings as JSON, and where in them the tier's rules go.
    settings: Option<(&'static str, &'static [&'static [&'static str]])>,
    /// A variable that sets the password of a server which the CLI opens.
    password: Option<&'static str>,
    /// How a message begins that is the CLI's status and not the model's reply.
    pub status_prefix: Option<&'static str>,
    /// How a thought begins that only reports a retry.
    pub retry_prefix: Option<&'static str>,
}

/// What sets one tier.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Rights {
    args: &'static [&'static str],
    /// For `session/set_mode`.
    pub mode: Option<&'static str>,
    env: &'static [(&'static str, &'static str)],
    rules: &'static [(&'static str, &'static str)],
}

const UNSET: Rights = Rights { args: &[], mode: None, env: &[], rules: &[] };

pub(crate) const PLAIN: Row = Row {
    args: &[],
    read_only: UNSET,
    workspace_write: UNSET,
    full_access: UNSET,
    settings: None,
    password: None,
    status_prefix: None,
    retry_prefix: None,
};

/// The modes that write need a trusted folder. `--skip-trust` grants that for one process, and also
/// loads the repository's own allow rules, so a read-only turn trusts no folder.
pub(crate) const GEMINI: Row = Row {
    args: &["--acp"],
    read_only: Rights {
        mode: Some("default"),
        env: &[("GEMINI_CLI_TRUST_WORKSPACE", "false")],
        ..UNSET
    },
    workspace_write: Rights { args: &["--skip-trust"], mode: Some("autoEdit"), ..UNSET },
    full_access: Rights { args: &["--skip-trust"], mode: Some("yolo"), ..UNSET },
    status_prefix: Some("[MODE_UPDATE]"),
    retry_prefix: Some("[Retry "),
    ..PLAIN
};

/// A repository's settings can give an agent rules of its own, which beat the general ones. Ours are
/// set at both levels, in the source that is read last.
pub(crate) const OPENCODE: Row = Row {
    args: &["acp"],
    read_only: Rights { rules: &[("edit", "deny"), ("bash", "deny"), ("task", "deny")], ..UNSET },
    workspace_write: Rights {
        rules: &[("edit", "allow"), ("bash", "ask"), ("external_directory", "ask")],
        ..UNSET
    },
    full_access: Rights {
        rules: &[("edit", "allow"), ("bash", "allow"), ("external_directory", "allow")],
        ..UNSET
    },
    settings: Some((
        "OPENCODE_CONFIG_CONTENT",
        &[&["permission"], &["agent", "build", "permission"]],
    )),
    password: Some("OPENCODE_SERVER_PASSWORD"),
    ..PLAIN
};

impl Row {
    pub fn rights(&self, tier: Tier) -> &Rights {
        match tier {
            Tier::ReadOnly => &self.read_only,
            Tier::WorkspaceWrite => &self.workspace_write,
            Tier::FullAccess => &self.full_access,
        }
    }

    /// Fails when the user's own settings variable cannot take our rules.
    pub fn command(&self, setup: Setup<'_>) -> Result<Command, String> {
        let rights = self.rights(setup.tier);
        let args = self.args.iter().chain(rights.args).map(|arg| (*arg).into()).collect();
        let fixed =
            rights.env.iter().copied().chain(self.password.map(|name| (name, setup.secret)));
        let mut env: Vec<_> = fixed.map(|(name, value)| (name.into(), value.into())).collect();
        if let Some((name, places)) = self.settings {
            let own = setup.env.get(OsStr::new(name)).filter(|own| !own.is_empty());
            let mut settings = own
                .map_or(Ok(json!({})), |own| serde_json::from_slice(own.as_encoded_bytes()))
                .map_err(|error| format!("{name} is not plain JSON: {error}"))?;
            for place in places {
                for (tool, rule) in rights.rules {
                    *make_path(&mut settings, place.iter().chain([tool])) = (*rule).into();
                }
            }
            env.push((name.into(), settings.to_string()));
        }
        Ok(Command { args, env })
    }
}

fn make_path<'a>(root: &mut Value, path: impl Iterator<Item = &'a &'a str>) -> &mut Value {
    path.fold(root, |value, key| {
        if !value.is_object() {
            *value = json!({});
        }
        &mut value[key]
    })
}
