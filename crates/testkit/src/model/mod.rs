//! A scripted model server on loopback. It speaks the streaming forms of Anthropic Messages, OpenAI
//! Responses, chat completions and the Gemini API, so one script drives any of the real CLIs.

mod anthropic;
mod chat;
mod control;
mod gemini;
mod mcp;
mod responses;
mod script;
mod server;
mod tools;
mod wire;

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    extract::DefaultBodyLimit,
    routing::{get, post},
};
pub use mcp::{MCP_TOKEN, MCP_TOOL};
use parking_lot::{Condvar, Mutex};
pub use script::{Failure, Step, Tool};

use crate::Served;

/// What a reply reports as its input, cached tokens included, unless [`Step::Tokens`] says otherwise.
pub const INPUT_TOKENS: u64 = 3000;
pub const CACHED_TOKENS: u64 = 1000;
pub const OUTPUT_TOKENS: u64 = 20;
/// In milliseconds since the epoch. Only Codex passes it on.
pub const QUOTA_RESETS_AT: u64 = 4_000_000_000_000;

const PATIENCE: Duration = Duration::from_secs(180);

/// A vendor's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// Claude Code and DeepSeek Harness.
    Anthropic,
    /// Codex.
    Responses,
    /// opencode, Qwen, Copilot, Kimi, Reasonix and Pi.
    Chat,
    /// Gemini CLI.
    Gemini,
}

/// What a CLI sent for one step of a turn.
#[derive(Clone, Debug)]
pub struct Request {
    pub api: Api,
    /// The id of the agent that called, as the [rig](crate::real) sets them up.
    pub agent: String,
    pub model: String,
    /// The user's text in this turn, with whatever the CLI put around it.
    pub prompt: String,
    /// What this turn's tool calls have returned so far.
    pub tool_results: Vec<String>,
    /// The whole JSON, with the earlier turns.
    pub body: String,
}

#[derive(Default)]
struct Shared {
    turns: Mutex<Vec<(String, Vec<Step>)>>,
    requests: Mutex<Vec<Request>>,
    arrived: Condvar,
}

/// The server. It has a thread of its own, and stops when dropped.
pub struct Model {
    served: Served,
    shared: Arc<Shared>,
}

impl Model {
    pub fn start() -> Self {
        let shared = Arc::<Shared>::default();
        let app = Router::new()
            .route("/mcp", post(mcp::answer))
            .route("/control", get(control::requests).post(control::script))
            .fallback(server::answer);
        let app = app.layer(DefaultBodyLimit::disable()).with_state(shared.clone());
        Self { served: Served::start(app), shared }
    }

    /// Such as `http://127.0.0.1:4321`.
    pub fn url(&self) -> &str {
        &self.served.url
    }

    /// The address of an MCP server that has [`MCP_TOOL`] and demands [`MCP_TOKEN`].
    pub fn mcp_url(&self) -> String {
        format!("{}/mcp", self.served.url)
    }

    /// Scripts every turn whose prompt contains `text`. Where several scripts fit, the one added last
    /// wins. With no script, or after a last step that is a tool call, the model says "Done."
    pub fn on(&self, text: &str, steps: impl IntoIterator<Item = Step>) -> &Self {
        self.shared.turns.lock().push((text.into(), steps.into_iter().collect()));
        self
    }

    /// The requests so far, oldest first, without those for titles and the like.
    pub fn requests(&self) -> Vec<Request> {
        self.shared.requests.lock().clone()
    }

    /// Blocks until a request that `fits` has come, and gives the first.
    pub fn wait_for(&self, fits: impl Fn(&Request) -> bool) -> Request {
        let mut requests = self.shared.requests.lock();
        let is_missing = |requests: &mut Vec<Request>| !requests.iter().any(&fits);
        self.shared.arrived.wait_while_for(&mut requests, is_missing, PATIENCE);
        requests.iter().find(|request| fits(request)).expect("no such request came").clone()
    }
}
