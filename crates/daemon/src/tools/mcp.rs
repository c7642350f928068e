//! The tools over HTTP. Each request brings its token.

use std::sync::Arc;

use axum::{
    Router,
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use flowsmith_failure::Result;
use flowsmith_protocol::method::{ToolCall, ToolList, ToolView};
use flowsmith_tools::{
    explain,
    mcp::{Tools, router},
    table::{self, offered},
};
use futures_util::future::BoxFuture;
use serde_json::Value;

use crate::{auth::Principal, daemon::Daemon};

struct Local(Arc<Daemon>, Principal);

impl Tools for Local {
    fn is_in_turn(&self) -> bool {
        true
    }

    fn list(&self) -> BoxFuture<'_, Result<Vec<ToolView>>> {
        Box::pin(async { self.0.list_tools(self.1, ToolList { at: None }) })
    }

    fn call(&self, name: String, arguments: Value) -> BoxFuture<'_, Result<String>> {
        Box::pin(self.0.call_tool(self.1, ToolCall { name, arguments, at: None }))
    }
}

impl Daemon {
    pub(crate) fn list_tools(
        &self,
        principal: Principal,
        params: ToolList,
    ) -> Result<Vec<ToolView>> {
        let view = |tool: &table::Tool| ToolView {
            name: tool.name.into(),
            description: tool.description.into(),
            schema: (tool.schema)(),
        };
        Ok(match (principal, params.at) {
            (Principal::Agent { session: Some(id), .. }, _) => {
                offered(&self.core.lock().session(id)?.session).map(view).collect()
            }
            (Principal::Person, Some(_)) => table::offered_outside().map(view).collect(),
            _ => table::of_turns().map(view).collect(),
        })
    }
}

pub(crate) fn route(daemon: Arc<Daemon>) -> Router {
    router().route_layer(middleware::from_fn_with_state(daemon, authenticate))
}

async fn authenticate(
    State(daemon): State<Arc<Daemon>>,
    mut request: Request,
    next: Next,
) -> Response {
    let token = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = token
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim());
    match daemon.tokens.principal(token.unwrap_or_default()) {
        Ok(principal) => {
            request.extensions_mut().insert::<Arc<dyn Tools>>(Arc::new(Local(daemon, principal)));
            next.run(request).await
        }
        Err(error) => {
            (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], explain(&error))
                .into_response()
        }
    }
}
