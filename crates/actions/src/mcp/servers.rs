//! Which MCP servers a step can name, and how each is reached.

use std::{collections::BTreeMap, ffi::OsStr};

use flowsmith_protocol::rpc::Error;
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use crate::{Reach, Result, child::failed, given::plain};

/// Where a project lists its own.
pub const FILE: &str = ".mcp.json";
const SHAPE: &str =
    "A server has `command`, with `args`, `env` and `cwd`; or `url`, with `headers`.";

type Pairs = Vec<(String, String)>;

pub(super) enum Server {
    Program { command: String, args: Vec<String>, env: Pairs, cwd: Option<String> },
    Web { url: Url, headers: Pairs },
}

/// Other clients keep fields of their own beside these.
#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "type")]
    kind: Option<String>,
    command: Option<String>,
    args: Option<Vec<Value>>,
    env: Option<BTreeMap<String, Value>>,
    cwd: Option<String>,
    url: Option<String>,
    headers: Option<BTreeMap<String, Value>>,
}

pub(super) fn names(given: Option<Map<String, Value>>, reach: &Reach) -> Result<Vec<String>> {
    Ok(sorted(&given.map_or_else(|| of_project(reach), Ok)?))
}

fn sorted(servers: &Map<String, Value>) -> Vec<String> {
    let mut names: Vec<_> = servers.keys().cloned().collect();
    names.sort();
    names
}

fn of_project(reach: &Reach) -> Result<Map<String, Value>> {
    flowsmith_inventory::assets::servers_in(&reach.project.join(FILE))
        .map_err(|error| failed(error).hint("Correct the file, or give the step `servers`."))
}

pub(super) fn find(name: &str, given: Option<Map<String, Value>>, reach: &Reach) -> Result<Server> {
    let is_file = given.is_none();
    let place = if is_file { FILE } else { "`servers`" };
    let servers = given.map_or_else(|| of_project(reach), Ok)?;
    let entry = servers.get(name).ok_or_else(|| {
        let hint = match sorted(&servers).join(", ") {
            names if names.is_empty() => {
                format!("Add it to the project's {FILE}, or to `servers`.")
            }
            names => format!("It has: {names}."),
        };
        Error::invalid(format!("{place} has no MCP server {name:?}")).hint(hint)
    })?;
    let bad =
        |problem: &str| Error::invalid(format!("the MCP server `{name}` in {place} {problem}"));
    let entry: Entry = serde_path_to_error::deserialize(entry)
        .map_err(|error| bad(&format!("cannot be read: {error}")).hint(SHAPE))?;

    // What a step gives has been through its templates, and a value from those stays text.
    let fill = |text: String| {
        match is_file {
        false => Ok(text),
        true => expand(&text, |name| variable(name, reach)).map_err(|name| {
            bad(&format!("needs the variable {name}, which is not set")).hint(format!(
                "Set it, write `${{{name}:-default}}`, or give the step `needs: {{credentials: [{name}]}}`."
            ))
        }),
    }
    };
    let word =
        |value: Value| {
            fill(plain(&value).ok_or_else(|| {
                bad("has something other than text in `args`, `env` or `headers`")
            })?)
        };
    let pairs = |map: Option<BTreeMap<String, Value>>| -> Result<Pairs> {
        let present = map.into_iter().flatten().filter(|(_, value)| !value.is_null());
        present.map(|(name, value)| Ok((name, word(value)?))).collect()
    };
    match (entry.kind.map(|it| it.to_lowercase()).as_deref(), entry.command, entry.url) {
        (Some(old @ ("sse" | "ws")), ..) => Err(bad(&format!("uses the transport `{old}`"))
            .hint("Give its streamable HTTP address, which often ends in /mcp, with `\"type\": \"http\"`.")),
        (_, Some(command), None) => Ok(Server::Program {
            command: fill(command)?,
            args: entry.args.into_iter().flatten().map(word).collect::<Result<_>>()?,
            env: pairs(entry.env)?,
            cwd: entry.cwd.map(fill).transpose()?,
        }),
        (_, None, Some(url)) => {
            let url = Url::parse(&fill(url)?).ok().filter(|it| ["http", "https"].contains(&it.scheme()));
            let url = url.ok_or_else(|| bad("has a `url` that is no http or https address"))?;
            Ok(Server::Web { url, headers: pairs(entry.headers)? })
        }
        _ => Err(bad("needs either `command` or `url`").hint(SHAPE)),
    }
}

/// As the server's process would have it.
pub(super) fn variable(name: &str, reach: &Reach) -> Option<String> {
    let own = reach.variables.iter().rev().find(|(own, _)| own == name).map(|(_, value)| value);
    let value = own.or_else(|| reach.env.get(OsStr::new(name)))?;
    Some(value.to_string_lossy().into_owned())
}

/// Replaces `${NAME}` and `${NAME:-default}`, once. The error is a name that has no value.
fn expand(text: &str, value: impl Fn(&str) -> Option<String>) -> Result<String, String> {
    let (mut done, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        let Some((inside, after)) = after.split_once('}') else { break };
        let (name, default) =
            inside.split_once(":-").map_or((inside, None), |(name, it)| (name, Some(it)));
        done += before;
        done += &value(name).or(default.map(String::from)).ok_or(name)?;
        rest = after;
    }
    Ok(done + rest)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::expand;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_value_is_put_in_once_and_other_text_stays(plain in "[a}é$:-]{0,8}", value in "[A${}é:-]{0,8}") {
            let known = |name: &str| (name == "A").then(|| value.clone());
            let text = format!("{plain}${{A}}{plain}${{A:-no}}${{B:-b:-c}}${{");
            prop_assert_eq!(expand(&text, known), Ok(format!("{plain}{value}{plain}{value}b:-c${{")));
            prop_assert_eq!(expand(&format!("{plain}${{B}}"), known), Err("B".into()));
        }
    }
}
