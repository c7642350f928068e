//! The tools for an agent without MCP: it ends its reply with fenced blocks, and hears the results in the next leg.

use std::sync::Arc;

use flowsmith_engine::session::Session;
use flowsmith_protocol::{Item, SessionId, ToolCall, ToolKind, ToolStatus, rpc::Error};
use flowsmith_tools::{WHEN_TO_REMEMBER, explain, table::offered};
use serde_json::Value;

use super::Errands;
use crate::{auth::new_token, daemon::Daemon};

const FENCE: &str = "```flowsmith:";

pub(crate) fn text_guide(session: &Session) -> String {
    let tools: String = offered(session)
        .map(|tool| {
            format!("- {}: {} {}\n", tool.name, tool.description, (tool.schema)()["properties"])
        })
        .collect();
    format!(
        "Flowsmith gives you these tools, with their arguments. To call one, end your reply with a block like the one \
         below; its result comes as the next message. Most tasks need none. {WHEN_TO_REMEMBER}\n\n{tools}\n{FENCE}ask\n{{\"question\": \"Which one?\"}}\n```"
    )
}

/// Takes the blocks off the end of `reply`, in order. One that other text follows is only quoted.
fn take_calls(reply: &mut String) -> Vec<(String, String)> {
    let mut calls = Vec::new();
    while let Some(body) = reply.trim_end().strip_suffix("```")
        && let Some(start) = body
            .rmatch_indices("```")
            .map(|(at, _)| at)
            .find(|&at| at == 0 || body[..at].ends_with('\n'))
        && let Some((name, arguments)) =
            body[start..].strip_prefix(FENCE).and_then(|block| block.split_once('\n'))
    {
        calls.push((name.trim().to_lowercase(), arguments.trim().to_owned()));
        reply.truncate(reply[..start].trim_end().len());
    }
    calls.reverse();
    calls
}

pub(crate) fn call_by_text(
    daemon: &Arc<Daemon>,
    id: SessionId,
    errands: &Arc<Errands>,
    reply: &mut String,
) {
    // Each call waits for the one before, as an agent's own tool calls do.
    let mut before = None;
    for (name, input) in take_calls(reply) {
        let is_telling = !["handoff", "heartbeat", "write_artifact", "commit", "memory_store"]
            .contains(&name.as_str());
        let (daemon, own, title, earlier) =
            (daemon.clone(), errands.clone(), name.clone(), before.take());
        let work = async move {
            if let Some(earlier) = earlier {
                let _ = earlier.await;
            }
            let result = match serde_json::from_str::<Value>(if input.is_empty() {
                "{}"
            } else {
                &input
            }) {
                Ok(arguments) => daemon.clone().use_tool(id, own, name.clone(), arguments).await,
                Err(error) => Err(Error::invalid(format!("the arguments are not JSON: {error}"))),
            };
            let (status, output) = result.as_ref().map_or_else(
                |error| (ToolStatus::Failed, explain(error)),
                |text| (ToolStatus::Done, text.clone()),
            );
            let call = ToolCall {
                id: new_token(),
                kind: ToolKind::Other,
                title: format!("flowsmith {name}"),
                status,
                input,
                output,
                paths: Vec::new(),
                parent: None,
            };
            daemon.transcript(id)?.items(&[Item::Tool(call)]).and(result)
        };
        // Past the limit of open calls, the rest are dropped, and the results show which ran.
        before = errands.start(title, is_telling, work).ok();
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn only_blocks_at_the_very_end_are_calls() {
        let mut reply = "See:\n```flowsmith:ask\n{}\n```\nSo.\r\n\r\n```flowsmith:Commit\r\n{\"message\": \"a ``` b\"}\r\n```\r\n```flowsmith:heartbeat\n```\n".to_owned();
        let calls = take_calls(&mut reply);
        assert_eq!(
            calls,
            [
                ("commit".into(), r#"{"message": "a ``` b"}"#.into()),
                ("heartbeat".into(), String::new())
            ]
        );
        assert!(reply.ends_with("So."));
        assert_eq!(take_calls(&mut "```flowsmith:ask\n{}\n```\n```sh\nls\n```".into()), []);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_is_left_is_the_start_of_the_reply(parts in prop::collection::vec("```|```flowsmith:|\n|\r\n|ask|项| ", 0..14)) {
            let mut reply = parts.concat();
            let calls = take_calls(&mut reply);
            prop_assert!(parts.concat().starts_with(&reply) && (reply == parts.concat()) == calls.is_empty());
        }
    }
}
