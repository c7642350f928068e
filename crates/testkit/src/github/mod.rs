//! A mock of GitHub's REST API and git server, with bare repositories behind it, for the real `gh` and `git`.
//!
//! Both reach it as their proxy for `github.localhost`, and it refuses every other host. The token is `ada`'s, an
//! administrator. `bob` may write, `reader` is a member who may not, and anyone else is a stranger.

mod bare;
mod checks;
mod issues;
mod pulls;
mod script;
mod server;
mod settings;
mod state;

use std::{
    collections::BTreeMap,
    ffi::OsString,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use axum::{Router, extract::DefaultBodyLimit};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

pub use self::script::{Check, Commit, Fault, Protection};
use self::{
    bare::Bare,
    script::Cue,
    state::{Repo, State},
};
use crate::{Served, installed::folder_from, world::World};

const HOST: &str = "github.localhost";
const TOKEN: &str = "dummy-github-token";

/// The folder of the pinned `gh` and `actionlint`.
pub fn programs() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| folder_from("github").into());
    &FOLDER
}

struct Server {
    served: Served,
    state: Arc<Mutex<State>>,
    folder: TempDir,
}

/// One repository of `acme`. The server stops when the last of them is dropped.
#[derive(Clone)]
pub struct GitHub {
    name: String,
    server: Arc<Server>,
}

impl GitHub {
    /// A server with the empty repository `acme/api`.
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let app = Router::new().fallback(server::answer).layer(DefaultBodyLimit::disable());
        let served = Served::start(app.with_state(state.clone()));
        let folder = TempDir::new().expect("the scratch folder is writable");
        let server = Arc::new(Server { served, state, folder });
        Self { name: String::new(), server }.another("api")
    }

    /// Publishes the world's repository, and gives the world `gh`. Its daemon must not have started.
    pub fn serving(world: &mut World) -> Self {
        let hub = Self::start();
        symlink(programs().join("gh"), world.root.join("bin/gh")).expect("a link can be made");
        world.env.extend(hub.env());
        hub.publish(&world.repo);
        hub
    }

    /// A further, empty repository on the same server.
    pub fn another(&self, name: &str) -> Self {
        let bare = Bare::create(self.server.folder.path().join(format!("{name}.git")));
        self.server.state.lock().repos.insert(name.into(), Repo::new(name, bare));
        Self { name: name.into(), server: self.server.clone() }
    }

    /// Takes the branches of a checkout, and becomes its `origin`, which `main` tracks.
    pub fn publish(&self, checkout: &Path) {
        let from = checkout.to_str().expect("the path is text");
        self.git(&["fetch", "-q", from, "refs/heads/*:refs/heads/*"]);
        let (local, bare) = (Bare(checkout.into()), self.bare());
        local.run(&["remote", "add", "origin", bare.to_str().expect("the path is text")]);
        local.run(&["fetch", "-q", "origin"]);
        local.run(&["remote", "set-url", "origin", &self.remote()]);
        local.run(&["branch", "-qu", "origin/main", "main"]);
    }

    /// What sends `gh` and `git` here, and nowhere else.
    pub fn env(&self) -> BTreeMap<OsString, OsString> {
        let proxy = self.server.served.url.as_str();
        let own = self.server.folder.path().join("gh");
        let own = own.to_str().expect("the path is text");
        let all = [
            ("GH_HOST", HOST),
            ("GH_TOKEN", TOKEN),
            ("GH_CONFIG_DIR", own),
            ("GH_TELEMETRY", "false"),
            ("GH_NO_UPDATE_NOTIFIER", "1"),
            ("http_proxy", proxy),
            ("https_proxy", proxy),
            ("no_proxy", "127.0.0.1"),
        ];
        all.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
    }

    fn with<T>(&self, work: impl FnOnce(&mut Repo) -> T) -> T {
        work(self.server.state.lock().repos.get_mut(&self.name).expect("it was made with us"))
    }

    pub fn remote(&self) -> String {
        format!("http://{HOST}/acme/{}.git", self.name)
    }

    pub fn bare(&self) -> PathBuf {
        self.with(|repo| repo.bare.0.clone())
    }

    /// The output of a command in the bare repository, which must succeed.
    pub fn git(&self, args: &[&str]) -> String {
        Bare(self.bare()).run(args)
    }

    pub fn issue(&self, title: &str, body: &str) -> u64 {
        self.with(|repo| repo.open("bob", title, &body.into(), None))
    }

    /// Someone else's pull request. `head` is a branch, or `OWNER:BRANCH` for a fork's.
    pub fn pull(&self, head: &str, base: &str) -> u64 {
        let (owner, head) = head.split_once(':').unwrap_or(("acme", head));
        let pull = state::Pull::new(owner, head, base);
        self.with(|repo| repo.open("bob", head, &Value::Null, Some(pull)))
    }

    pub fn label(&self, number: u64, name: &str) {
        self.with(|repo| repo.item(number).add_label(name));
    }

    pub fn sub_issue(&self, parent: u64, child: u64) {
        self.with(|repo| repo.item(parent).children.push(child));
    }

    pub fn close(&self, number: u64) {
        self.with(|repo| repo.item(number).fields["state"] = "closed".into());
    }

    pub fn comment(&self, number: u64, author: &str, body: &str) {
        self.with(|repo| repo.remark(number, "comments", author, json!({"body": body})));
    }

    /// `verdict` is `APPROVED`, `CHANGES_REQUESTED`, `COMMENTED`, `DISMISSED` or `PENDING`.
    pub fn review(&self, pull: u64, author: &str, verdict: &str, body: &str) {
        let review = json!({"body": body, "state": verdict});
        self.with(|repo| repo.remark(pull, "reviews", author, review));
    }

    pub fn review_comment(&self, pull: u64, author: &str, path: &str, line: u64, body: &str) {
        let comment = json!({"body": body, "path": path, "line": line});
        self.with(|repo| repo.remark(pull, "notes", author, comment));
    }

    /// Gives each commit its checks, when they are first asked for. It must not call the mock.
    pub fn ci(&self, run: impl FnMut(&Commit) -> Vec<Check> + Send + 'static) {
        self.with(|repo| repo.ci = Some(Box::new(run)));
    }

    pub fn protect(&self, branch: &str, rules: Protection) {
        let stored = settings::stored(&rules.request());
        self.with(|repo| repo.protections.insert(branch.into(), stored));
    }

    /// A rule of a ruleset for every branch, by its `type`.
    pub fn rule(&self, kind: &str) {
        self.with(|repo| repo.rules.push(json!({"type": kind})));
    }

    /// Changes a field of the repository, such as `allow_squash_merge` or `private`.
    pub fn set(&self, name: &str, value: impl Into<Value>) {
        self.with(|repo| repo.fields[name] = value.into());
    }

    pub fn settings(&self) -> Value {
        self.with(|repo| repo.fields.clone())
    }

    /// As GitHub gives it, or null.
    pub fn protection(&self, branch: &str) -> Value {
        self.with(|repo| repo.protections.get(branch).cloned().unwrap_or_default())
    }

    /// For this many looks, GitHub has not yet worked out whether a pull request can merge.
    pub fn undecided(&self, looks: u32) {
        self.with(|repo| repo.undecided = looks);
    }

    /// Spoils the next request that starts with `request`, such as `PUT /repos/acme/api/pulls/2/merge`.
    pub fn fail(&self, request: &str, fault: Fault) {
        self.server.state.lock().cues.push((request.into(), Cue::Fail(fault)));
    }

    /// Runs before the next request that starts with `request` is served. It may call the mock.
    pub fn before(&self, request: &str, work: impl FnOnce() + Send + 'static) {
        self.server.state.lock().cues.push((request.into(), Cue::Run(Box::new(work))));
    }

    /// The requests to the API so far, as `METHOD /path?query`.
    pub fn requests(&self) -> Vec<String> {
        self.server.state.lock().requests.clone()
    }

    /// Those that could change something.
    pub fn writes(&self) -> Vec<String> {
        self.requests().into_iter().filter(|request| !request.starts_with("GET ")).collect()
    }

    /// An issue or pull request, as the API gives it.
    pub fn get(&self, number: u64) -> Value {
        self.with(|repo| match repo.item(number).pull {
            Some(_) => pulls::listed(repo, number),
            None => repo.item(number).fields.clone(),
        })
    }

    /// Oldest first.
    pub fn pulls(&self) -> Vec<Value> {
        self.with(|repo| repo.pulls().into_iter().map(|it| pulls::listed(repo, it)).collect())
    }

    pub fn comments(&self, number: u64) -> Vec<String> {
        let all = self.with(|repo| repo.remarks(number, "comments"));
        all.iter().map(|it| state::text(&it["body"]).into()).collect()
    }

    pub fn url(&self, number: u64) -> String {
        self.with(|repo| state::text(&repo.item(number).fields["html_url"]).into())
    }
}
