//! The pinned CLIs, in the rig.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::Arc,
};

use flowsmith_host::{Host, Launch, find_program};
use flowsmith_inventory::{
    Catalogues, Error, Result, Site, assets,
    extensions::{self, Cli},
    import, market,
    meters::{MeteredAgent, Meters},
};
use flowsmith_protocol::inventory::{
    ExtensionAction::{self, Install, Login, Logout, Uninstall},
    ExtensionOutcome, ExtensionsView, MeterReading, MeterStatus, Scope, ServerStatus,
};
use flowsmith_testkit::{
    model::Step,
    real::{Rig, isolated},
};
use serde_json::json;

use crate::scratch::{sent, write};

/// An MCP server with no tools.
const SERVER: &str = r#"require('readline').createInterface({input: process.stdin}).on('line', line => {
  const {id, method, params} = JSON.parse(line);
  const results = {ping: {}, 'tools/list': {tools: []}, initialize: {
    protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: 'quiet', version: '1'}}};
  const reply = method in results ? {result: results[method]} : {error: {code: -32601, message: 'unknown'}};
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: '2.0', id, ...reply}));
});"#;

struct World {
    rig: Rig,
    host: Host,
    site: Site,
}

fn world(body: impl AsyncFnOnce(World)) {
    isolated(|rig| {
        let folder = rig.folder.join("my-app 项目");
        write(&folder.join("server.js"), SERVER);
        let site = Site { env: Arc::new(rig.env.clone()), folder };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(body(World { rig, host: Host::new("inventory-test"), site }));
    });
}

impl World {
    async fn shell(&self, script: &str) {
        let launch =
            Launch::shell(format!("set -e; {script}"), &self.site.folder, self.site.env.clone());
        let output = self.host.output(launch, &[], 1 << 24).await.unwrap();
        assert!(output.exit.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    }

    async fn list(&self, agent: &str) -> ExtensionsView {
        let program = &find_program(agent, &self.site.env).unwrap();
        let cli = Cli { host: &self.host, site: &self.site, agent, program };
        let view = sent(extensions::list(cli)).await.unwrap();
        assert_eq!(view.problems, [""; 0]);
        view
    }

    async fn act(
        &self,
        agent: &str,
        action: ExtensionAction,
        name: &str,
    ) -> Result<ExtensionOutcome> {
        let program = &find_program(agent, &self.site.env).unwrap();
        let cli = Cli { host: &self.host, site: &self.site, agent, program };
        sent(extensions::act(cli, action, name)).await
    }

    async fn interactive(&self, agent: &str, action: ExtensionAction, name: &str) -> Vec<String> {
        match self.act(agent, action, name).await.unwrap() {
            ExtensionOutcome::Interactive { args, .. } => args,
            ExtensionOutcome::Done { output } => panic!("it was run: {output}"),
        }
    }

    /// Adds a marketplace with `hello@shop`, installs that, and takes it out again.
    async fn plugin_round_trip(&self, agent: &str) {
        let shop = self.site.folder.join("shop");
        let plugins = json!([{"name": "hello", "source": "./hello"}]);
        let market = json!({"name": "shop", "owner": {"name": "test"}, "plugins": plugins});
        write(&shop.join(".claude-plugin/marketplace.json"), market.to_string());
        write(
            &shop.join("hello/.claude-plugin/plugin.json"),
            r#"{"name": "hello", "version": "1.0.0"}"#,
        );
        write(
            &shop.join("hello/skills/greet/SKILL.md"),
            "---\nname: greet\ndescription: Greets\n---\nHi",
        );
        self.shell(&format!("{agent} plugin marketplace add ./shop")).await;
        let is_installed = async || {
            let plugins = self.list(agent).await.plugins.unwrap();
            plugins.iter().find(|plugin| plugin.name == "hello@shop").unwrap().installed
        };
        self.act(agent, Install, "hello@shop").await.unwrap();
        let greets =
            async || assets::expand(&self.site, "pi", "/hello:greet").await.unwrap().is_some();
        assert!(is_installed().await && greets().await);
        self.act(agent, Uninstall, "hello@shop").await.unwrap();
        assert!(!is_installed().await && !greets().await);
        assert!(matches!(self.act(agent, Install, "$(x)@shop").await, Err(Error::Command { .. })));
        assert!(matches!(self.act(agent, Install, "--help").await, Err(Error::BadName { .. })));
    }

    async fn meter(&self, id: &str) -> MeterReading {
        let (program, env) = (find_program(id, &self.site.env).unwrap(), self.site.env.clone());
        let agents = [MeteredAgent { id: id.into(), program, env, reported: None }];
        let meters = Meters::new(self.host.clone(), self.rig.folder.join("meters"));
        let all = meters.read(&self.site.env, &agents, 0).await.unwrap();
        all.into_iter().find(|reading| reading.id == id).unwrap()
    }

    fn configure_codex(&self, change: impl FnOnce(String) -> String) {
        let path = self.rig.home.join(".codex/config.toml");
        write(&path, change(fs::read_to_string(&path).unwrap()));
    }
}

fn statuses(view: &ExtensionsView) -> Vec<(&str, ServerStatus)> {
    let mut all: Vec<_> = view.servers.iter().flatten().map(|it| (&*it.name, it.status)).collect();
    all.sort();
    all
}

#[test]
fn sessions_that_the_clis_wrote_are_imported_with_the_id_that_resumes_them() {
    world(async |world| {
        write(&world.site.folder.join("AGENTS.md"), "Be brief.");
        write(&world.site.folder.join(".claude/commands/ask.md"), "Second: $ARGUMENTS");
        let first =
            [Step::think("Hm."), Step::say("Looking."), Step::shell("ls"), Step::say("好了")];
        world.rig.model.on("第一", first).on("Second", [Step::say("Again.")]);
        for (agent, start, resume, second) in [
            ("claude", "claude -p", "claude -p --resume", "/ask more"),
            (
                "codex",
                "codex exec --skip-git-repo-check",
                "codex exec --skip-git-repo-check resume",
                "Second",
            ),
        ] {
            world.shell(&format!("{start} '第一 question'")).await;
            let listed =
                import::list(&world.site, Some(&world.site.folder), 1, |_| false).await.unwrap();
            let newest = &listed[0];
            assert_eq!((&*newest.agent, &*newest.title), (agent, "第一 question"));
            assert_eq!(newest.folder.as_ref(), Some(&world.site.folder));
            world.shell(&format!("{resume} {} '{second}'", newest.id)).await;
            let read = import::read(&world.site, &newest.id).await.unwrap();
            let said: Vec<_> =
                read.exchanges.iter().map(|it| (&*it.user, &*it.assistant)).collect();
            assert_eq!(said, [("第一 question", "Looking.\n\n好了"), (second, "Again.")]);
        }
        assert_eq!(import::list(&world.site, None, 9, |_| false).await.unwrap().len(), 2);
        assert_eq!(
            import::list(&world.site, Some(&world.rig.home), 9, |_| false).await.unwrap(),
            []
        );
    });
}

#[test]
fn the_clis_tell_their_model_of_an_installed_skill() {
    world(async |world| {
        let shop = world.rig.folder.join("shop");
        write(
            &shop.join("zebra/SKILL.md"),
            "---\nname: zebra\ndescription: Fills forms\n---\nFill.",
        );
        let (sources, cache) = (vec![shop.display().to_string()], world.rig.folder.join("cache"));
        let from = Catalogues { host: world.host.clone(), sources, cache, refresh: false };
        for (agent, command) in [
            ("claude", "claude -p"),
            ("codex", "codex exec --skip-git-repo-check"),
            ("gemini", "gemini --skip-trust -p"),
            ("opencode", "opencode run"),
        ] {
            market::install(&from, &world.site, "zebra", &[agent.into()], Scope::Home)
                .await
                .unwrap();
            world.shell(&format!("{command} hello-{agent}")).await;
            let request =
                world.rig.model.wait_for(|it| it.prompt.contains(&format!("hello-{agent}")));
            assert!(request.body.contains("zebra"), "{agent}");
            market::remove(&world.site, "zebra", &[], Scope::Home).await.unwrap();
        }
    });
}

#[test]
fn claudes_extensions() {
    world(async |world| {
        world
            .shell(
                "claude mcp add quiet -- node server.js; claude mcp add broken -- false a - b
                claude mcp add -s project shared -- true
                claude mcp add -t http web 'http://127.0.0.1:9/mcp?token=abc'",
            )
            .await;
        let view = world.list("claude").await;
        use ServerStatus::{Connected, Failed, Pending};
        let expected =
            [("broken", Failed), ("quiet", Connected), ("shared", Pending), ("web", Failed)];
        assert_eq!(statuses(&view), expected, "{view:?}");
        assert!(!format!("{view:?}").contains("abc"));
        assert_eq!(view.actions, [Login, Logout, Install, Uninstall]);
        assert_eq!(world.interactive("claude", Login, "web").await, ["mcp", "login", "web"]);
        let out = world.act("claude", Logout, "web").await.unwrap();
        assert!(matches!(out, ExtensionOutcome::Done { output } if output.contains("Signed out")));
        world.plugin_round_trip("claude").await;
    });
}

#[test]
fn codexs_extensions() {
    world(async |world| {
        world.configure_codex(|old| {
            let servers =
                "[mcp_servers]\nquiet.command = 'node'\noff = { command = 'x', enabled = false }
                web.url = 'http://127.0.0.1:9/mcp'";
            let old = old.replace("plugins = false", "plugins = true");
            format!("mcp_oauth_credentials_store = 'file'\n{old}\n{servers}\n")
        });
        let view = world.list("codex").await;
        use ServerStatus::{Disabled, Unknown, Unsupported};
        assert_eq!(statuses(&view), [("off", Disabled), ("quiet", Unsupported), ("web", Unknown)]);
        assert_eq!(view.actions, [Login, Logout, Install, Uninstall]);
        assert_eq!(world.interactive("codex", Login, "web").await, ["mcp", "login", "web"]);
        let out = world.act("codex", Logout, "web").await.unwrap();
        assert!(matches!(out, ExtensionOutcome::Done { output } if output.contains("web")));
        world.plugin_round_trip("codex").await;
    });
}

#[test]
fn geminis_extensions() {
    world(async |mut world| {
        Arc::make_mut(&mut world.site.env)
            .insert("GEMINI_CLI_TRUST_WORKSPACE".into(), "true".into());
        let servers = json!({"quiet": {"command": "node", "args": ["server.js"]}, "broken": {"command": "false"}});
        write(
            &world.site.folder.join(".gemini/settings.json"),
            json!({"mcpServers": servers}).to_string(),
        );
        write(
            &world.site.folder.join("hello/gemini-extension.json"),
            r#"{"name": "hello", "version": "1.0.0"}"#,
        );
        let args = world.interactive("gemini", Install, "./hello").await;
        world.shell(&format!("gemini {} --consent", args.join(" "))).await;
        let view = world.list("gemini").await;
        assert_eq!(
            statuses(&view),
            [("broken", ServerStatus::Failed), ("quiet", ServerStatus::Connected)]
        );
        assert_eq!(view.actions, [Install, Uninstall]);
        assert_eq!(view.plugins.unwrap()[0].name, "hello");
        world.act("gemini", Uninstall, "hello").await.unwrap();
        assert!(!world.rig.home.join(".gemini/extensions/hello").exists());
    });
}

#[test]
fn opencodes_extensions() {
    world(async |world| {
        let local = |command: &[&str]| json!({"type": "local", "command": command});
        let servers =
            json!({"my quiet": local(&["node", "server.js"]), "broken": local(&["false"])});
        write(&world.site.folder.join("opencode.json"), json!({"mcp": servers}).to_string());
        let view = world.list("opencode").await;
        assert_eq!(
            statuses(&view),
            [("broken", ServerStatus::Failed), ("my quiet", ServerStatus::Connected)]
        );
        assert_eq!((view.actions, view.plugins), (vec![Login, Logout, Install], None));
        assert_eq!(world.interactive("opencode", Login, "web").await, ["mcp", "auth", "web"]);
        assert!(matches!(
            world.act("opencode", Uninstall, "x").await,
            Err(Error::NotOffered { .. })
        ));
    });
}

#[test]
fn with_an_api_key_the_meters_say_why_there_is_no_figure_and_call_no_model() {
    world(async |world| {
        let hook = json!([{"hooks": [{"type": "command", "command": "touch \"$HOME/hooked\""}]}]);
        let settings = json!({"hooks": {"SessionStart": hook}});
        write(&world.rig.home.join(".claude/settings.json"), settings.to_string());
        for (id, why) in [("claude", "subscription"), ("codex", "ChatGPT")] {
            let reading = world.meter(id).await;
            assert_eq!(reading.status, MeterStatus::Unreported, "{reading:?}");
            assert!(reading.message.unwrap().contains(why));
        }
        assert!(world.rig.model.requests().is_empty() && !world.rig.home.join("hooked").exists());
        assert_eq!(import::list(&world.site, None, 9, |_| false).await.unwrap(), []);
    });
}

#[test]
fn codex_with_an_account_gives_its_windows() {
    world(async |world| {
        let window = |percent, seconds| {
            json!({"used_percent": percent, "limit_window_seconds": seconds,
                "reset_after_seconds": 60, "reset_at": 2_000_000_000})
        };
        let usage = json!({"plan_type": "plus", "rate_limit": {"allowed": true, "limit_reached": false,
            "primary_window": window(42, 18_000), "secondary_window": window(7, 604_800)}});
        let url = serve(usage.to_string());
        world.configure_codex(|old| {
            let old = old.replace("env_key = \"SCRIPTED_API_KEY\"", "requires_openai_auth = true");
            format!("chatgpt_base_url = '{url}'\n{old}")
        });
        // The token's three parts are `{}`.
        let tokens = json!({"id_token": "e30.e30.e30", "access_token": "dummy", "refresh_token": "dummy",
            "account_id": "dummy"});
        let auth = json!({"tokens": tokens, "last_refresh": "2099-01-01T00:00:00Z"});
        write(&world.rig.home.join(".codex/auth.json"), auth.to_string());
        let reading = world.meter("codex").await;
        let windows: Vec<_> =
            reading.windows.iter().map(|it| (it.minutes, it.used_percent, it.resets_at)).collect();
        let reset = Some(2_000_000_000_000);
        assert_eq!(windows, [(Some(300), 42.0, reset), (Some(10_080), 7.0, reset)], "{reading:?}");
        assert_eq!(reading.label.unwrap(), "plus");
    });
}

/// Answers every request on a loopback port with `body`.
fn serve(body: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let head = "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close";
            let _ = write!(stream, "{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
        }
    });
    url
}
