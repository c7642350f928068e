//! One agent, a repository and the scripted model, with nothing but loopback around them.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_agents::{Mcp, Spec};
use flowsmith_driver::{Driver, Turn};
use flowsmith_host::{Access, Confined, Env, Fence, Host, Launch, Sandbox};
use flowsmith_protocol::Tier;
use flowsmith_testkit::{
    model::{MCP_TOKEN, MCP_TOOL, Request, Step},
    real::{Rig, isolated},
};

use crate::caller::{self, Seen};

/// They need an account, so `stand_in.py` plays them.
const STAND_INS: [&str; 4] = ["cursor", "qoder", "trae", "antigravity"];

pub struct World {
    pub rig: Rig,
    pub agent: Spec,
    pub repo: PathBuf,
    pub driver: Driver,
    pub sandboxes: [Sandbox; 2],
}

pub fn with(agent: &str, test: impl AsyncFnOnce(&World)) {
    isolated(|rig| {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let (host, env) = (Host::new("git"), Arc::new(rig.env.clone()));
            let repo = rig.folder.join("a b 项目");
            let git = Launch::new("git", &rig.folder, env.clone()).arg("init");
            host.output(git.arg(&repo), b"", 1 << 16).await.unwrap();
            let sandboxes = [
                Sandbox::bubblewrap(&host, &env).await.expect("these tests need bubblewrap"),
                Sandbox::landlock().expect("these tests need Landlock"),
            ];
            let mut agent = Spec::find(agent).unwrap();
            if STAND_INS.contains(&agent.id.as_str()) {
                let script =
                    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/conformance/stand_in.py");
                agent.program = "python3".into();
                agent.args = [script, &agent.id, rig.model.url()].map(Into::into).into();
            }
            test(&World { rig, agent, repo, driver: caller::driver(), sandboxes }).await;
        });
    });
}

impl World {
    pub fn is(&self, ids: &[&str]) -> bool {
        ids.contains(&self.agent.id.as_str())
    }

    pub fn is_real(&self) -> bool {
        !self.is(&STAND_INS)
    }

    pub fn env(&self) -> Env {
        Arc::new(self.rig.env.clone())
    }

    /// Scripts a turn that continues the conversation of `after`.
    pub fn turn(
        &self,
        prompt: &str,
        after: Option<&Seen>,
        steps: impl IntoIterator<Item = Step>,
    ) -> Turn {
        self.rig.model.on(prompt, steps);
        let native = after.map(|seen| seen.native.clone().expect("the turn had a session"));
        let turn = caller::turn(self.agent.clone(), &self.repo, self.env(), prompt);
        Turn { native, keep_warm: true, ..turn }
    }

    /// Puts a turn in the fence that the daemon makes.
    pub fn confine(&self, turn: Turn, tier: Tier, sandbox: &Sandbox) -> Turn {
        let mut fence = Fence::new(true);
        fence.set(Access::Write, &self.rig.env[std::ffi::OsStr::new("TMPDIR")]);
        if tier == Tier::WorkspaceWrite {
            fs::create_dir_all(self.cache()).unwrap();
            for path in [&self.repo, &self.cache(), Path::new("/tmp")] {
                fence.set(Access::Write, path);
            }
            fence.set(Access::Read, self.repo.join(".git"));
        }
        let confined = Some(Confined { sandbox: sandbox.clone(), fence });
        Turn { tier, confined, unasked: tier == Tier::WorkspaceWrite, ..turn }
    }

    /// Where a package manager would put what it downloads.
    pub fn cache(&self) -> PathBuf {
        self.rig.home.join(".cargo")
    }

    pub fn mcp(&self) -> Option<Mcp> {
        let (url, token) = (self.rig.model.mcp_url(), MCP_TOKEN.into());
        Some(Mcp { url, token, tools: vec![MCP_TOOL.into()], text_guide: String::new() })
    }

    /// Some CLIs take no relative path.
    pub fn path(&self, name: &str) -> String {
        self.repo.join(name).display().to_string()
    }

    pub fn file(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.repo.join(name)).ok()
    }

    pub fn put(&self, path: PathBuf, text: &str) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Sets one key of a JSON file.
    pub fn set(&self, path: PathBuf, key: &str, value: serde_json::Value) {
        let text = fs::read_to_string(&path).unwrap_or("{}".into());
        let mut all: serde_json::Value = text.parse().unwrap();
        all[key] = value;
        self.put(path, &all.to_string());
    }

    pub fn append(&self, path: PathBuf, text: &str) {
        self.put(path.clone(), &(fs::read_to_string(path).unwrap_or_default() + text));
    }

    pub fn last_request(&self) -> Request {
        self.rig.model.requests().pop().unwrap()
    }

    /// The files in which the CLIs keep a user's settings. Qwen and Reasonix update their own.
    pub fn settings(&self) -> Vec<Option<String>> {
        let files = [
            ".claude/settings.json",
            ".codex/config.toml",
            ".config/git/ignore",
            ".copilot/mcp-config.json",
            ".gemini/settings.json",
            ".gemini/trustedFolders.json",
            ".kimi-code/config.toml",
            ".pi/agent/settings.json",
            "../work/a b 项目/.claude/settings.local.json",
        ];
        files.iter().map(|file| fs::read_to_string(self.rig.home.join(file)).ok()).collect()
    }
}
