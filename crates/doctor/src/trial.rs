//! Speaks to our hook and our MCP server as an agent would.

use std::path::Path;

use flowsmith_failure::{Explained, Result};
use flowsmith_host::{Host, Launch};
use flowsmith_protocol::rpc::{Error, MAX_REQUEST_BYTES};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::finding::last_words;

/// What an agent tells its hook before it runs `command`.
pub fn tool_event(folder: &Path, command: &str) -> String {
    let event = json!({
        "session_id": "trial",
        "hook_event_name": "PreToolUse",
        "cwd": folder.to_string_lossy(),
        "tool_name": "Bash",
        "tool_input": {"command": command},
    });
    event.to_string()
}

/// Shakes hands with a server, and gives the result of `request`, or else of the handshake. It sets no time limit.
pub async fn ask_mcp(host: &Host, launch: Launch, request: Option<(&str, Value)>) -> Result<Value> {
    let mut server = host.spawn(launch.with_stdin()).explained()?;
    let (Some(mut input), Some(output), Some(errors)) =
        (server.stdin.take(), server.stdout.take(), server.stderr.take())
    else {
        return Err(Error::failed("the server has no pipes"));
    };
    let mut lines = BufReader::new(output.take(MAX_REQUEST_BYTES as u64)).lines();
    let client = json!({"name": "flowsmith", "version": env!("CARGO_PKG_VERSION")});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let mut result = Value::Null;
    for (id, (method, params)) in [("initialize", hello)].into_iter().chain(request).enumerate() {
        let mut text = format!(
            "{}\n",
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        );
        if id > 0 {
            text = format!(
                "{}\n{text}",
                json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
            );
        }
        // A server that has gone shows below, with its last words.
        input.write_all(text.as_bytes()).await.ok();
        let mut reply = Value::Null;
        while reply["id"] != id {
            let Some(line) = lines.next_line().await.explained()? else {
                let mut said = Vec::new();
                errors.take(1 << 16).read_to_end(&mut said).await.explained()?;
                return Err(Error::failed(format!(
                    "it ended before it answered `{method}`: {}",
                    last_words(&said)
                )));
            };
            reply = serde_json::from_str(&line)
                .map_err(|_| Error::failed("it wrote something that is not MCP"))?;
        }
        if let Some(why) = reply["error"]["message"].as_str() {
            return Err(Error::failed(format!("it refused `{method}`: {why}")));
        }
        result = reply["result"].take();
        if id == 0 && result["serverInfo"]["name"] != "flowsmith" {
            return Err(Error::failed("it is not Flowsmith's server"));
        }
    }
    Ok(result)
}
