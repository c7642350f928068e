//! Opening the cockpit: its files, signing in, and what a page that stays open all day needs.

use std::net::TcpListener;

use flowsmith_testkit::world::until;

use crate::*;

pub fn code(world: &World) -> String {
    let url = world.sh("cd /; flowsmith open --no-browser");
    url.split_once("/#code=").unwrap().1.into()
}

fn sign_in(world: &World) -> Value {
    world.connect().result("browser/sign-in", json!({"code": code(world)}))
}

fn is_admitted(world: &World, token: &Value) -> bool {
    let reply = world.connect().call("hello", json!({"token": token, "protocol": 1}));
    reply["result"]["role"] == "person"
}

#[test]
fn every_route_gives_the_page_under_a_strict_policy_and_a_missing_asset_does_not() {
    let world = world();
    let port = world.port();
    let page = port.get("/");
    assert!(String::from_utf8_lossy(&page.body).to_lowercase().starts_with("<!doctype html>"));
    assert_eq!(page.header("content-type"), Some("text/html; charset=utf-8"));
    assert_eq!(page.header("cache-control"), Some("no-store"));
    assert_eq!(page.header("x-content-type-options"), Some("nosniff"));
    assert_eq!(page.header("referrer-policy"), Some("no-referrer"));
    assert_eq!(page.header("set-cookie"), None);
    let policy: Vec<_> = page.header("content-security-policy").unwrap().split("; ").collect();
    for rule in ["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"] {
        assert!(policy.contains(&rule), "{policy:?}");
    }
    for route in ["/r/r3/changes", "/w/w1?file=a.txt", "/../owner.token"] {
        assert_eq!(port.get(route).body, page.body, "{route}");
    }
    assert_eq!(port.get("/assets/gone.js").status, 404);
    let headers = format!("Host: {}\r\nAccept-Encoding: br, gzip", port.address);
    let packed = port.request("GET /", &headers);
    assert_eq!(packed.header("content-encoding"), Some("gzip"));
    assert!(packed.body.starts_with(&[0x1f, 0x8b]));
}

#[test]
fn a_folder_can_stand_in_for_the_files_and_its_assets_are_cached_for_good() {
    let mut world = world();
    world.write("../built/assets/a-1f2e.js", "1");
    world.env.insert("FLOWSMITH_WEB_DIR".into(), world.root.join("built").into());
    let port = world.port();
    let script = port.get("/assets/a-1f2e.js");
    assert_eq!(script.body, b"1");
    assert_eq!(script.header("content-type"), Some("text/javascript; charset=utf-8"));
    assert!(script.header("cache-control").unwrap().contains("immutable"));
    assert_eq!(port.get("/assets/../../home/owner.token").status, 404);
}

#[test]
fn a_token_and_the_port_outlast_a_kill_and_only_a_digest_is_stored() {
    let world = world();
    let (token, address) = (sign_in(&world), world.port().address);
    world.kill_daemon();
    assert_eq!(world.port().address, address);
    assert!(is_admitted(&world, &token));
    world.run(&format!("grep -rq {} \"$FLOWSMITH_HOME\"", text(&token))).exits(1);
}

#[test]
fn another_program_on_the_port_ends_every_token_for_good() {
    let world = world();
    let (token, address) = (sign_in(&world), world.port().address);
    world.sh("flowsmith daemon stop");
    let other = TcpListener::bind(&address).unwrap();
    assert_ne!(world.port().address, address);
    assert!(!is_admitted(&world, &token));
    world.sh("flowsmith daemon stop");
    drop(other);
    assert!(!is_admitted(&world, &token));
    assert!(is_admitted(&world, &sign_in(&world)));
}

#[test]
fn signing_out_ends_open_connections_and_unused_codes() {
    let world = world();
    let (token, unused) = (sign_in(&world), code(&world));
    let mut page = world.connect();
    page.result("hello", json!({"token": token, "protocol": 1}));
    page.send("overview/watch", json!({}));
    page.receive();
    world.sh("flowsmith open --sign-out");
    for (method, params) in [("gate/list", json!({})), ("browser/sign-in", json!({"code": unused}))]
    {
        assert_eq!(page.call(method, params)["error"]["data"]["reason"], "unauthenticated");
    }
    world.sh("flowsmith daemon stop");
    assert!(!is_admitted(&world, &token));
}

#[test]
fn a_damaged_list_of_browsers_costs_only_a_sign_in() {
    let world = world();
    world.write("$FLOWSMITH_HOME/browsers.json", "{\"version\": 1, \"po");
    assert!(is_admitted(&world, &sign_in(&world)));
}

#[test]
fn a_cancel_frees_a_place_even_when_none_is_left_and_its_watch_falls_silent() {
    let world = at_the_gate(checked_world());
    let mut page = world.connect_as_owner();
    let mut watches = Vec::new();
    while page.call("run/watch", json!({"run": "r1"})).get("result").is_some() {
        watches.push(page.last_id());
    }
    assert_eq!(watches.len(), 256);
    for id in watches {
        page.result("request/cancel", json!({"id": id}));
    }
    world.sh("flowsmith approve g1; flowsmith wait r1");
    page.send("run/watch", json!({"run": "r1"}));
    assert_eq!(page.receive()["result"]["status"], "done");
}

#[test]
fn a_change_is_finished_although_it_is_cancelled_and_its_client_leaves() {
    let world = world();
    let mut page = world.connect_as_owner();
    let command = "echo ready > ../ready; exec sleep 1000";
    let open = json!({"command": "c", "folder": world.repo, "program": ["sh", "-c", command], "columns": 80, "rows": 24});
    page.send("terminal/open", open);
    page.result("request/cancel", json!({"id": page.last_id()}));
    drop(page);
    until("the program runs", || world.root.join("ready").exists());
    let listed = world.connect_as_owner().result("terminal/list", json!({}));
    assert_eq!(listed[0]["ended"], false);
}

#[test]
fn the_bare_command_gives_the_browser_an_address_that_names_the_repository() {
    let world = world();
    world.write("../my browser", "#!/bin/sh\necho \"$@\" >> \"$ROOT/opened\"\n");
    world.sh("chmod +x '../my browser'; ln -s \"$ROOT/my browser\" ../bin/xdg-open; mkdir sub");
    let opened = || std::fs::read_to_string(world.root.join("opened")).unwrap_or_default();

    // There is no display.
    let quiet = world.run("flowsmith --json").exits(0).json();
    assert_eq!(quiet["opened"], false);
    assert!(text(&quiet["url"]).ends_with("a%20b%2F%E9%A1%B9%E7%9B%AE%20it%27s%2Fapi"), "{quiet}");
    assert_eq!(world.run("BROWSER=absent flowsmith open --json").json()["opened"], false);
    assert_eq!(world.run("DISPLAY=:9 flowsmith open --no-browser --json").json()["opened"], false);

    for (setting, before) in [
        ("BROWSER=\"absent:$ROOT/my browser\"", ""),
        ("BROWSER='xdg-open --app=%s'", "--app="),
        ("DISPLAY=:9", ""),
    ] {
        let url = world.sh(&format!("cd sub; {setting} flowsmith"));
        assert!(url.contains("/#code=") && url.ends_with("%2Fapi"), "{url}");
        until("the browser has it", || {
            opened().lines().any(|line| line == format!("{before}{url}"))
        });
    }
    assert_eq!(opened().lines().count(), 3);
}
