//! The plugin contract, the cache, and built-in meters against stand-ins.

use flowsmith_failure::Explain;
use flowsmith_inventory::{
    Error,
    meters::{MeteredAgent, Meters},
};
use flowsmith_protocol::{
    QuotaWindow,
    inventory::{MeterReading, MeterStatus, QuotaReport},
};
use serde_json::{Value, json};

use crate::scratch::{Scratch, sent};

const GOOD: &str =
    r#"{"window5h": {"used": 30, "limit": 120, "resetAt": 4000000000000}, "label": "Pro"}"#;

struct World {
    scratch: Scratch,
    meters: Meters,
}

impl World {
    fn new() -> Self {
        let scratch = Scratch::new();
        Self { meters: Meters::new(scratch.host.clone(), scratch.path("meters")), scratch }
    }

    /// Writes a plugin whose manifest has `changes` over a good one.
    fn write(&self, changes: Value, script: &str) {
        let mut manifest = json!({
            "id": "acme", "name": "Acme", "type": "statusbar-usage", "entry": "./run me", "provider": "acme-ai",
        });
        manifest.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.scratch.write("shop/acme/manifest.json", format!("\u{feff}{manifest:#}\r\n"));
        self.scratch.script("shop/acme/run me", script);
    }

    async fn install(&self, what: &str) -> Result<(), Error> {
        let catalogues = self.scratch.catalogues(&["../shop"]);
        sent(self.meters.install(&catalogues, &self.scratch.site, what)).await.map(drop)
    }

    async fn with(changes: Value, script: &str) -> Self {
        let world = Self::new();
        world.write(changes, script);
        world.install("../shop/acme").await.unwrap();
        world
    }

    async fn read(&self, id: &str, agents: &[MeteredAgent], second: u64) -> MeterReading {
        let all = sent(self.meters.read(&self.scratch.site.env, agents, second * 1000)).await;
        all.unwrap().into_iter().find(|reading| reading.id == id).unwrap()
    }

    fn agent(&self, id: &str, script: &str, reported: Option<QuotaReport>) -> [MeteredAgent; 1] {
        let (program, env) = (self.scratch.script(id, script), self.scratch.site.env.clone());
        [MeteredAgent { id: id.into(), program, env, reported }]
    }
}

fn window(minutes: u64, used_percent: f64, resets_at: u64) -> QuotaWindow {
    QuotaWindow { minutes: Some(minutes), used_percent, resets_at: Some(resets_at) }
}

#[tokio::test]
async fn a_plugin_runs_in_its_folder_with_five_variables() {
    let mut world = World::with(json!({}), &format!("env > \"$HOME/env\"; echo '{GOOD}'")).await;
    world.scratch.set("ANTHROPIC_API_KEY", "dummy");
    world.scratch.set("TMPDIR", world.scratch.path("home"));
    let reading = world.read("acme", &[], 0).await;
    assert_eq!(reading.windows, [window(300, 25.0, 4_000_000_000_000)]);
    assert_eq!((reading.label.as_deref(), reading.next_at), (Some("Pro"), 300_000));
    let env = world.scratch.read("home/env");
    assert!(env.contains("meters/plugins/acme\n") && env.contains("FORGE_PROVIDER=acme-ai\n"));
    let mut names: Vec<_> = env.lines().filter_map(|line| line.split('=').next()).collect();
    names.retain(|name| !["PWD", "SHLVL", "_", "FLOWSMITH_OWNER"].contains(name));
    names.sort();
    assert_eq!(names, ["FORGE_PLUGIN_TYPE", "FORGE_PROVIDER", "HOME", "PATH", "TMPDIR"]);
}

#[tokio::test]
async fn a_plugin_is_asked_once_in_its_refresh_time_which_has_a_floor() {
    let script = format!("printf x >> \"$HOME/runs\"; echo '{GOOD}'");
    let world = World::with(json!({"refreshSec": 1}), &script).await;
    tokio::join!(world.read("acme", &[], 0), world.read("acme", &[], 0));
    assert_eq!(world.read("acme", &[], 29).await.read_at, Some(0));
    assert_eq!(world.scratch.read("home/runs"), "x");
    assert_eq!(world.read("acme", &[], 30).await.read_at, Some(30_000));
}

#[tokio::test]
async fn failures_back_off_keep_the_last_figures_and_hide_tokens() {
    let world = World::with(json!({}), ". \"$HOME/next\"").await;
    let next = |script: &str| world.scratch.write("home/next", script);
    next(&format!("echo '{GOOD}'"));
    let mut now = world.read("acme", &[], 0).await.next_at / 1000;
    let refused = "echo '401 for Bearer abc123' >&2; exit 1";
    let wait =
        |seconds| format!(r#"echo '{{"error": "slow down", "retryAfterSec": {seconds}}}'; exit 1"#);
    let failures = [600, 1200, 2400, 3600, 3600].map(|delay| (refused.to_owned(), delay));
    for (script, delay) in failures.into_iter().chain([(wait(5), 300), (wait(7200), 7200)]) {
        next(&script);
        let reading = world.read("acme", &[], now).await;
        now += delay;
        assert_eq!(
            (reading.status, reading.next_at, reading.read_at),
            (MeterStatus::Failed, now * 1000, Some(0))
        );
        let message = reading.message.unwrap();
        assert!(message.ends_with("401 for Bearer ***") || message == "slow down", "{message}");
    }
    next(&format!("echo '{GOOD}'"));
    let reading = world.read("acme", &[], now).await;
    assert_eq!((reading.status, reading.next_at), (MeterStatus::Ok, (now + 300) * 1000));
}

#[tokio::test]
async fn anything_but_a_reading_is_an_error_with_its_cause() {
    for (script, cause) in [
        ("echo '{}'", "neither"),
        ("echo hello", "no reading"),
        (r#"echo '{"weekly": {"used": 1}}'"#, "`limit`"),
        (r#"echo '{"weekly": {"used": 1, "limit": 2, "resetAt": 1800000000}}'"#, "milliseconds"),
        ("yes", "more than 65536 bytes"),
        ("exit 3", "exit code 3"),
    ] {
        let reading = World::with(json!({}), script).await.read("acme", &[], 0).await;
        assert!(reading.status == MeterStatus::Failed && reading.windows.is_empty());
        assert!(reading.message.as_ref().unwrap().contains(cause), "{reading:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_plugin_that_hangs_is_given_up_on() {
    let reading = World::with(json!({}), "sleep 1000").await.read("acme", &[], 0).await;
    assert_eq!(reading.message.unwrap(), "`run me` did not finish in 15 s");
}

#[tokio::test]
async fn a_bad_manifest_is_refused_with_its_cause() {
    for (changes, cause) in [
        (json!({"type": "theme"}), "statusbar-usage"),
        (json!({"id": "../x"}), "only letters"),
        (json!({"id": "Codex"}), "built-in"),
        (json!({"entry": "/bin/sh"}), "inside"),
        (json!({"entry": "../acme/run me"}), "inside"),
        (json!({"entry": "missing"}), "inside"),
        (json!({"entry": "manifest.json"}), "chmod +x"),
        (json!({"refreshSec": "soon"}), "line"),
    ] {
        let world = World::new();
        world.write(changes, "");
        let error = world.install("../shop/acme").await.unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(cause), "{error}");
    }
}

#[tokio::test]
async fn meters_are_installed_from_the_catalogue_and_removed_for_good() {
    let mut world = World::new();
    world.write(json!({}), &format!("echo '{GOOD}'"));
    world.scratch.write("shop/site/manifest.json", r#"{"name": "A web app"}"#);
    let catalogues = world.scratch.catalogues(&["../shop"]);
    let list = async |world: &World| {
        let (all, problems) =
            sent(world.meters.list(&catalogues, &world.scratch.site)).await.unwrap();
        assert_eq!(problems, [""; 0]);
        all.iter()
            .map(|it| format!("{}{}", if it.installed { "+" } else { "-" }, it.id))
            .collect::<String>()
    };
    assert_eq!(list(&world).await, "+claude+codex+gemini+cursor-acme");
    world.scratch.write("repo/acme/manifest.json", "not the catalogue's");
    world.install("acme").await.unwrap();
    sent(world.meters.remove("gemini")).await.unwrap();
    world.meters = Meters::new(world.scratch.host.clone(), world.scratch.path("meters"));
    assert_eq!(list(&world).await, "+claude+codex-gemini+cursor+acme");
    assert_eq!(world.meters.read(&world.scratch.site.env, &[], 0).await.unwrap().len(), 4);
    world.install("Gemini").await.unwrap();
    world.meters.remove("acme").await.unwrap();
    assert_eq!(list(&world).await, "+claude+codex+gemini+cursor-acme");
    for id in ["acme", "..", ""] {
        assert!(matches!(world.meters.remove(id).await, Err(Error::NoMeter { .. })));
    }
    assert!(matches!(world.install("other").await, Err(Error::NoMeter { .. })));
}

#[tokio::test]
async fn claudes_limits_are_merged_with_newer_ones_from_a_turn() {
    let world = World::new();
    let reply = json!({"type": "control_response", "response": {"request_id": "usage", "response": {
        "subscription_type": "max",
        "rate_limits_available": true,
        "rate_limits": {
            "five_hour": {"utilization": 10, "resets_at": "1970-01-01T01:00:00.000Z"},
            "seven_day": {"utilization": 30, "resets_at": "1970-01-02T00:00:00.500000+00:00"},
        },
    }}});
    let script = format!("read request; echo noise; echo '{reply}'; cat");
    let week = window(10_080, 30.0, 86_400_500);
    let reading = world.read("claude", &world.agent("claude", &script, None), 0).await;
    assert_eq!(reading.windows, [window(300, 10.0, 3_600_000), week.clone()]);
    assert_eq!(reading.label.unwrap(), "max");
    let report = QuotaReport { at: 5000, windows: vec![window(300, 12.0, 3_600_000)] };
    let reading = world.read("claude", &world.agent("claude", "exit 1", Some(report)), 6).await;
    assert_eq!(reading.windows, [window(300, 12.0, 3_600_000), week]);
}

#[tokio::test]
async fn a_cli_with_no_figure_says_so() {
    let world = World::new();
    let said = |reading: MeterReading| format!("{}: {}", reading.status, reading.message.unwrap());
    assert_eq!(said(world.read("cursor", &[], 0).await), "unreported: Cursor is not installed");
    let report = QuotaReport { at: 0, windows: vec![window(60, 100.0, 9000)] };
    let cursor = world.agent("cursor", "exit 1", Some(report));
    assert_eq!(world.read("cursor", &cursor, 1).await.status, MeterStatus::Ok);
    assert!(
        said(world.read("cursor", &cursor, 9).await).starts_with("unreported: Cursor does not")
    );
    let codex = world.agent("codex", "echo 'bad config' >&2", None);
    assert!(said(world.read("codex", &codex, 9).await).ends_with("without a reply. bad config"));
}
