//! `mcp.call`, `mcp.tools` and `mcp.servers`. A server is started or joined for one step, and left with it.

mod servers;
mod session;

use flowsmith_protocol::rpc::Error;
use rmcp::model::CallToolRequestParams;
use serde::Deserialize;
use serde_json::{Map, Value, json};

pub use self::servers::FILE;
use self::session::Session;
use crate::{Done, Reach, Result, child::opening};

/// A list that has not ended by then never will.
const MAX_PAGES: usize = 200;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    server: Option<String>,
    tool: Option<String>,
    arguments: Option<Map<String, Value>>,
    servers: Option<Map<String, Value>>,
}

pub async fn call(with: Params, reach: &Reach) -> Result<Done> {
    let (server, tool) = (required(with.server, "server")?, required(with.tool, "tool")?);
    let session =
        Session::open(&server, &servers::find(&server, with.servers, reach)?, reach).await?;
    let request =
        CallToolRequestParams::new(tool.clone()).with_arguments(with.arguments.unwrap_or_default());
    let result = session.client.call_tool(request).await;
    let result = session.close(result, &format!("did not run `{tool}`")).await?;

    let content = snake_case(json!(result.content));
    let parts = content.as_array().into_iter().flatten().map(|part| {
        let text = part["text"].as_str().or(part["resource"]["text"].as_str());
        text.map_or_else(
            || format!("[{}]", part["type"].as_str().unwrap_or_default()),
            String::from,
        )
    });
    let output = match (parts.collect::<Vec<_>>().join("\n"), &result.structured_content) {
        (text, Some(structured)) if text.is_empty() => json!(structured).to_string(),
        (text, _) => text,
    };
    let is_error = result.is_error == Some(true);
    let failure = is_error.then(|| {
        let said = opening(&output);
        format!("the tool `{tool}` of the MCP server `{server}` failed: {said}")
    });
    let data = json!({
        "server": server, "tool_name": tool, "content": content,
        "is_error": is_error, "structured_content": result.structured_content,
    });
    Ok(Done { output, data, failure })
}

pub async fn tools(with: Params, reach: &Reach) -> Result<Done> {
    let server = required(with.server, "server")?;
    let session =
        Session::open(&server, &servers::find(&server, with.servers, reach)?, reach).await?;
    let tools = session.client.list_all_tools_with_max_pages(MAX_PAGES).await;
    let tools = session.close(tools, "did not list its tools").await?.items;
    let names: Vec<_> = tools.iter().map(|tool| &*tool.name).collect();
    let views = tools.iter().map(|tool| {
        json!({"name": tool.name, "description": tool.description, "input_schema": tool.input_schema})
    });
    Ok(Done::new(names.join("\n"), json!({"server": server, "tools": Value::from_iter(views)})))
}

/// Starts none of them.
pub async fn servers(with: Params, reach: &Reach) -> Result<Done> {
    let names = servers::names(with.servers, reach)?;
    Ok(Done::new(names.join("\n"), json!({"servers": names})))
}

fn required(value: Option<String>, field: &str) -> Result<String> {
    value.filter(|it| !it.is_empty()).ok_or_else(|| {
        Error::invalid(format!("the step needs `{field}`"))
            .hint("`mcp.servers` lists the servers, and `mcp.tools` the tools of one.")
    })
}

/// Renames the protocol's fields, such as `mimeType`. What is under `_meta` is the server's own.
fn snake_case(value: Value) -> Value {
    let field = |(name, value): (String, Value)| {
        let value = if name == "_meta" { value } else { snake_case(value) };
        let letters = name
            .chars()
            .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
        (letters.collect::<String>(), value)
    };
    match value {
        Value::Array(items) => items.into_iter().map(snake_case).collect(),
        Value::Object(fields) => fields.into_iter().map(field).collect(),
        other => other,
    }
}
