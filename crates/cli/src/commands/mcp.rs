//! `mcp`: our tools over standard input and output. Each request goes on to the daemon.

use flowsmith_daemon::{Paths, Tools};
use flowsmith_protocol::method::{ToolCall, ToolList, ToolView};
use serde_json::Value;

use crate::{Exit, Result, client::Daemon, context::paths};

type Reply<'a, T> = std::pin::Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

/// A connection for each request, so that one which waits for a person holds up no other.
struct Remote(Paths);

impl Tools for Remote {
    fn list(&self) -> Reply<'_, Vec<ToolView>> {
        Box::pin(async { Daemon::new(self.0.clone()).call(&ToolList {}).await })
    }

    fn call(&self, name: String, arguments: Value) -> Reply<'_, String> {
        Box::pin(async { Daemon::new(self.0.clone()).call(&ToolCall { name, arguments }).await })
    }
}

pub async fn mcp() -> Result<Exit> {
    flowsmith_daemon::serve_mcp(Remote(paths()?)).await.map(|()| Exit::DONE)
}
