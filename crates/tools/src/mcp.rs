//! The tools as an MCP server. It keeps no state of its own: each request brings its token.

use std::sync::Arc;

use axum::{Router, http::request::Parts};
use flowsmith_failure::Result;
use flowsmith_protocol::{
    method::ToolView,
    rpc::{Error, MAX_REQUEST_BYTES},
};
use futures_util::future::BoxFuture;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::*,
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde_json::Value;

use crate::{WHEN_TO_REMEMBER, explain, table};

const ON_THE_SANDBOX: &str = "Flowsmith runs you, as a rule inside a sandbox that lets you write only your folder, temporary folders and \
    caches. If it stops something that the task needs, tell the user the path to add to `sandbox.write` in their Flowsmith settings.";

/// What a server over standard streams asks: the daemon, through the protocol.
pub trait Tools: Send + Sync + 'static {
    /// Whether it is Flowsmith that runs the agent.
    fn is_in_turn(&self) -> bool;
    fn list(&self) -> BoxFuture<'_, Result<Vec<ToolView>>>;
    fn call(&self, name: String, arguments: Value) -> BoxFuture<'_, Result<String>>;
}

/// Over HTTP, each request has its own [`Tools`].
struct Server(Option<Arc<dyn Tools>>);

impl Server {
    fn tools(&self, context: &RequestContext<RoleServer>) -> Result<Arc<dyn Tools>, ErrorData> {
        let of_request =
            || context.extensions.get::<Parts>()?.extensions.get::<Arc<dyn Tools>>().cloned();
        self.0
            .clone()
            .or_else(of_request)
            .ok_or_else(|| ErrorData::invalid_request("no token", None))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("flowsmith", env!("CARGO_PKG_VERSION")))
            .with_instructions(if self.0.as_ref().is_none_or(|tools| tools.is_in_turn()) {
                format!("{ON_THE_SANDBOX} {WHEN_TO_REMEMBER}")
            } else {
                WHEN_TO_REMEMBER.into()
            })
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let views = self
            .tools(&context)?
            .list()
            .await
            .map_err(|error| ErrorData::internal_error(explain(&error), None))?;
        let tool = |view: ToolView| {
            let only_looks = table::only_looks(&view.name);
            let schema = view.schema.as_object().cloned().unwrap_or_default();
            let mut tool = Tool::new(view.name, view.description, schema);
            // Codex asks the user about every call of a tool that does not say this.
            tool.annotations = only_looks.then(|| ToolAnnotations::new().read_only(true));
            tool
        };
        Ok(ListToolsResult::with_all_items(views.into_iter().map(tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !table::ALL.iter().any(|tool| tool.name == request.name) {
            return Err(ErrorData::invalid_params(
                format!("there is no tool {}", request.name),
                None,
            ));
        }
        let tools = self.tools(&context)?;
        let call = tools.call(request.name.into(), request.arguments.unwrap_or_default().into());
        // A call that the client gives up goes on, and its result comes as a message.
        let result = context
            .ct
            .run_until_cancelled(call)
            .await
            .unwrap_or_else(|| Err(Error::refused("cancelled")));
        Ok(match result {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(explain(&error))]),
        }
        .into())
    }
}

/// Serves until standard input ends.
pub async fn serve_mcp(tools: impl Tools) -> Result<()> {
    let failed = |error: &dyn std::error::Error| {
        Error::failed(format!("the MCP connection failed: {error}"))
    };
    let running =
        Server(Some(Arc::new(tools))).serve((tokio::io::stdin(), tokio::io::stdout())).await;
    running
        .map_err(|error| failed(&error))?
        .waiting()
        .await
        .map(drop)
        .map_err(|error| failed(&error))
}

/// Serves `/mcp`. A layer around it must give each request its `Arc<dyn Tools>` as an extension.
pub fn router() -> Router {
    let mut config = StreamableHttpServerConfig::default();
    (config.legacy_session_mode, config.max_request_body_bytes) = (false, MAX_REQUEST_BYTES);
    let service = StreamableHttpService::new(
        || Ok(Server(None)),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    Router::new().route_service("/mcp", service)
}
