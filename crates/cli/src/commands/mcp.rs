//! `mcp`: our tools over standard input and output. Each request goes on to the daemon.

use flowsmith_home::Paths;
use flowsmith_protocol::method::{Standpoint, ToolCall, ToolList, ToolView};
use flowsmith_tools::mcp::Tools;
use serde_json::Value;

use crate::{
    Exit, Result,
    client::{Daemon, agent_token},
    context::{paths, standpoint},
};

type Reply<'a, T> = std::pin::Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

/// A connection for each request, so that one which waits for a person holds up no other.
struct Remote {
    paths: Paths,
    /// Without a token it serves an agent that the user has started in this folder.
    at: Option<Standpoint>,
}

impl Tools for Remote {
    fn is_in_turn(&self) -> bool {
        self.at.is_none()
    }

    fn list(&self) -> Reply<'_, Vec<ToolView>> {
        let list = ToolList { at: self.at.clone() };
        Box::pin(async move { Daemon::new(self.paths.clone()).call(&list).await })
    }

    fn call(&self, name: String, arguments: Value) -> Reply<'_, String> {
        let call = ToolCall { name, arguments, at: self.at.clone() };
        Box::pin(async move { Daemon::new(self.paths.clone()).call(&call).await })
    }
}

pub async fn mcp() -> Result<Exit> {
    let at = agent_token().is_none().then(standpoint).transpose()?;
    flowsmith_tools::mcp::serve_mcp(Remote { paths: paths()?, at }).await.map(|()| Exit::DONE)
}
