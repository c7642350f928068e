//! What surrounds a turn: an agent's settings, its state in the sandbox, attachments and updates.

use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
    sync::Arc,
};

use flowsmith_agents::{Mcp, Settings, Spec};
use flowsmith_driver::Turn;
use flowsmith_host::{Access, Confined, Fence, Host, Sandbox};
use flowsmith_protocol::{FaultKind, Reply};

use crate::{
    caller::{driver, replying, run, run_with},
    fake::Fake,
};

#[tokio::test]
async fn a_setting_is_inherited_replaced_or_removed() {
    let fake = Fake::new(
        r#"say "${HTTPS_PROXY-none} ${http_proxy-none} ${TZ-none} ${NO_PROXY-none} $A"; finish"#,
    );
    let mcp = Mcp {
        url: "http://127.0.0.1:1/mcp".into(),
        token: "t".into(),
        tools: Vec::new(),
        text_guide: String::new(),
    };
    for (value, mcp, expected) in [
        (None, None, "old none UTC corp a"),
        (Some("new"), None, "new new new corp a"),
        (Some(""), None, "none none none corp a"),
        (None, Some(mcp), "old none UTC corp,127.0.0.1,localhost a"),
    ] {
        let settings = Settings {
            command: [fake.spec.program.clone()]
                .into_iter()
                .chain(fake.spec.args.clone())
                .collect(),
            env: vec![("A".into(), "a".into())],
            proxy: value.map(Into::into),
            time_zone: value.map(Into::into),
        };
        let env = [("HTTPS_PROXY", "old"), ("TZ", "UTC"), ("NO_PROXY", "corp")];
        let env = Arc::new(env.map(|(name, value)| (name.into(), value.into())).into());
        let agent = Spec::find("claude").unwrap().with(settings);
        assert_eq!(
            run(&driver(), Turn { agent, env, mcp, ..fake.turn() }).await.end.text,
            expected
        );
    }
}

#[tokio::test]
async fn a_link_in_an_agents_state_opens_nothing() {
    let fake = Fake::new(
        r#"s=$CLAUDE_CONFIG_DIR; touch "$s/session" ../elsewhere/x
        say "$(cat "$s/skills/secret")."; finish"#,
    );
    let root = fake.folder.path();
    for folder in ["work", "hidden", "elsewhere", "state", "cache"] {
        fs::create_dir(root.join(folder)).unwrap();
    }
    fs::write(root.join("hidden/secret"), "shown").unwrap();
    symlink(root.join("hidden"), root.join("state/skills")).unwrap();
    symlink(root.join("elsewhere"), root.join("cache/state")).unwrap();
    let mut fence = Fence::new(false);
    fence.set(Access::Hide, root.join("hidden"));
    fence.set(Access::Write, root.join("cache"));
    let sandbox = Sandbox::bubblewrap(&Host::new("probe"), &fake.turn().env).await.unwrap();
    for (state, is_writable) in [("state", true), ("new/state", true), ("cache/state", false)] {
        let turn = Turn {
            confined: Some(Confined { sandbox: sandbox.clone(), fence: fence.clone() }),
            extra_env: vec![("CLAUDE_CONFIG_DIR".into(), root.join(state).into())],
            cwd: root.join("work"),
            ..fake.turn()
        };
        assert_eq!(run(&driver(), turn).await.done().end.text, ".");
        assert_eq!(root.join(state).join("session").exists(), is_writable, "{state}");
        assert!(!root.join("elsewhere/x").exists());
    }
}

#[tokio::test]
async fn an_edit_goes_unasked_only_if_it_stays_in_the_work() {
    let script = r#"prompted > prompt
        printf '{"type":"control_request","request_id":"r","request":{"subtype":"can_use_tool",'
        echo "\"tool_name\":\"Write\",\"input\":{\"file_path\":\"$FILE\"}$MORE}}"
        head -n 1 > heard; say ok; finish"#;
    let fake = Fake::new(script);
    symlink("/var", fake.folder.path().join("out")).unwrap();
    symlink("/var/nothing-is-here", fake.folder.path().join("dangling")).unwrap();
    for (file, more, asks) in [
        ("src/new.rs", "", 0),
        ("src/new.rs", r#","decision_reason_type":"rule""#, 1),
        ("../next-door", "", 1),
        ("out/file", "", 1),
        ("dangling", "", 1),
        (".git/hooks/pre-commit", "", 1),
        ("~/file", "", 1),
        ("", "", 1),
    ] {
        let extra_env = vec![("FILE".into(), file.into()), ("MORE".into(), more.into())];
        let deny = replying(Reply::Deny { message: None });
        let seen = run_with(&driver(), Turn { extra_env, ..fake.turn() }, deny).await.done();
        assert_eq!(
            (seen.asks.len(), fake.file("heard").contains("allow")),
            (asks, asks == 0),
            "{file}"
        );
    }
}

#[tokio::test]
async fn a_large_image_goes_by_its_path_and_a_missing_file_fails_the_turn() {
    let fake = Fake::new("head -n 2 > heard; say ok; finish");
    for (name, size) in [("small", 10), ("large", 4_000_000)] {
        let bytes = [b"\x89PNG".as_slice(), &vec![0; size]].concat();
        fs::write(fake.folder.path().join(name), bytes).unwrap();
    }
    let turn = |names: &[&str]| Turn {
        attachments: names.iter().map(Into::into).collect(),
        ..fake.turn()
    };
    run(&driver(), turn(&["small", "large"])).await.done();
    let heard = fake.file("heard");
    assert!(
        heard.matches("image/png").count() == 1 && heard.len() < 1000 && heard.contains("/large")
    );
    assert!(run(&driver(), turn(&["gone"])).await.fault().message.contains("/gone"));
}

#[tokio::test]
async fn an_agents_settings_are_read_only_unless_the_caller_opens_them() {
    let fake = Fake::new(r#"cd "$CLAUDE_CONFIG_DIR"; touch skills/x hooks/x; say ok; finish"#);
    let state = fake.folder.path().join("state");
    for folder in ["skills", "hooks"] {
        fs::create_dir_all(state.join(folder)).unwrap();
    }
    let mut fence = Fence::new(false);
    fence.set(Access::Write, state.join("skills"));
    let sandbox = Sandbox::bubblewrap(&Host::new("probe"), &fake.turn().env).await.unwrap();
    let (confined, extra_env) = (
        Some(Confined { sandbox, fence }),
        vec![("CLAUDE_CONFIG_DIR".into(), state.clone().into())],
    );
    run(&driver(), Turn { confined, extra_env, ..fake.turn() }).await.done();
    assert_eq!(["skills/x", "hooks/x"].map(|file| state.join(file).exists()), [true, false]);
}

fn program(folder: &Path, name: &str, script: &str) {
    fs::write(folder.join(name), format!("#!/bin/sh\n{script}")).unwrap();
    fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755)).unwrap();
}

#[tokio::test]
async fn the_users_package_manager_tells_of_an_update() {
    let folder = tempfile::tempdir().unwrap();
    let npm =
        r#"[ "$*" = "view @openai/codex version" ] && echo 0.10.0 || { echo E404 >&2; exit 1; }"#;
    program(folder.path(), "npm", npm);
    program(folder.path(), "pip3", r#"echo "$4 (0.2.1rc10)"; echo Available versions: 0.2.1rc10"#);
    let env = Arc::new(BTreeMap::from([("PATH".into(), folder.path().into())]));
    let check = async |id, installed| {
        driver().available_update(&Spec::find(id).unwrap(), &env, installed).await
    };
    for (id, installed, expected) in [
        ("codex", "0.9.0", Some("0.10.0")),
        ("codex", "0.10.0", None),
        ("codex", "0.11.0-alpha.1", None),
        ("deepseek", "0.2.1-rc.2", Some("0.2.1rc10")),
        ("deepseek", "0.2.1-rc.10", None),
    ] {
        assert_eq!(check(id, installed).await.unwrap().as_deref(), expected, "{id} {installed}");
    }
    for (id, words) in [("gemini", "E404"), ("cursor", "not published in a registry")] {
        assert!(check(id, "1.0.0").await.unwrap_err().message.contains(words));
    }
}

#[tokio::test(start_paused = true)]
async fn a_silent_program_is_given_up_on() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["npm", "codex"] {
        program(folder.path(), name, "exec /bin/sleep 600");
    }
    let env = Arc::new(["PATH", "HOME"].map(|name| (name.into(), folder.path().into())).into());
    let (driver, spec) = (driver(), Spec::find("codex").unwrap());
    let late = driver.available_update(&spec, &env, "1.0.0").await.unwrap_err();
    assert!(late.message.ends_with("did not answer in time"), "{late:?}");
    assert_eq!(driver.models(&spec, &env).await.unwrap_err().kind, FaultKind::Stalled);
    let view = driver.detect(&spec, &env).await;
    assert_eq!((view.installed, view.version, view.signed_in), (true, None, None));
}
