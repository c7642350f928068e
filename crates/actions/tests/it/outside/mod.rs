//! HTTP, Slack and mail, against servers on loopback. `0.0.0.0` names such a server without being loopback's name.

mod graph;
mod http;
mod imap;
mod slack;

use std::{ffi::OsStr, fs, sync::Arc};

use flowsmith_actions::{
    Done, Reach, Result, graph as outlook, http::request, imap as mailbox, slack as chat,
};
use flowsmith_protocol::Capability;
use serde_json::{Value, from_value};
use tempfile::TempDir;

struct Step {
    reach: Reach,
    _root: TempDir,
}

impl Step {
    fn new() -> Self {
        Self::within(&["127.0.0.1", "0.0.0.0"], &[])
    }

    fn within(net: &[&str], paths: &[&str]) -> Self {
        let root = TempDir::new().unwrap();
        let folder = root.path().canonicalize().unwrap().join("a b 项目");
        fs::create_dir(&folder).unwrap();
        let needs = [(Capability::Net, net), (Capability::FsWrite, paths)];
        Self { reach: Reach::new(&folder, root.path(), &needs), _root: root }
    }

    fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        Arc::make_mut(&mut self.reach.env).insert(name.into(), value.as_ref().into());
        self
    }

    async fn run(&self, action: &str, with: Value) -> Result<Done> {
        let reach = &self.reach;
        match action {
            "http.request" => request(from_value(with).unwrap(), reach).await,
            "slack.webhook" => chat::webhook(from_value(with).unwrap(), reach).await,
            "slack.post" => chat::post(from_value(with).unwrap(), reach).await,
            "imap.read" => mailbox::read(from_value(with).unwrap(), reach).await,
            "imap.download" => mailbox::download(from_value(with).unwrap(), reach).await,
            "graph.read" => outlook::read(from_value(with).unwrap(), reach).await,
            "graph.get" => outlook::get(from_value(with).unwrap(), reach).await,
            "graph.download" => outlook::download(from_value(with).unwrap(), reach).await,
            "graph.send" => outlook::send(from_value(with).unwrap(), reach).await,
            _ => panic!("no action {action}"),
        }
    }

    async fn gives(&self, action: &str, with: Value) -> Value {
        let done = self.run(action, with).await.unwrap();
        assert_eq!(done.failure, None);
        done.data
    }

    /// Gives all that the person is told, which must hold `words`.
    async fn fails(&self, action: &str, with: Value, words: &str) -> String {
        let told = match self.run(action, with).await {
            Ok(done) => format!("{} {}", done.failure.expect("the step fails"), done.output),
            Err(error) => format!("{error} {}", error.data.hint.as_deref().unwrap_or_default()),
        };
        assert!(told.contains(words), "{words:?} is not in {told:?}");
        told
    }

    /// `name=content` for each file of a folder.
    fn files(&self, folder: &str) -> Vec<String> {
        let file = |entry: fs::DirEntry| {
            let content = fs::read(entry.path()).unwrap_or_default();
            format!("{}={}", entry.file_name().display(), String::from_utf8_lossy(&content))
        };
        let all = fs::read_dir(self.reach.folder.join(folder)).into_iter().flatten().flatten();
        let mut files: Vec<_> = all.map(file).collect();
        files.sort();
        files
    }
}

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// One field of each email.
fn each(data: &Value, field: &str) -> Value {
    data["emails"].as_array().unwrap().iter().map(|email| email[field].clone()).collect()
}
