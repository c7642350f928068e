//! `flowsmith relay` as a process, and `flowsmith app export`. The relay's frames are tested with those of the Worker.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Stdio},
    time::Duration,
};

use flowsmith_testkit::world::{Port, until};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::*;

type Socket = WebSocket<TcpStream>;

pub struct Relay(Child, pub Port);

impl Drop for Relay {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Relay {
    /// With no home folder, and too low a limit on open files for it to keep.
    pub fn start(world: &World, variables: &str, flags: &str) -> Self {
        let line = format!(
            "unset HOME FLOWSMITH_HOME; ulimit -Sn 64; exec env PORT=0 {variables} flowsmith relay {flags}"
        );
        let mut command = world.command("sh");
        command.args(["-c", &line]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut relay = Self(command.spawn().unwrap(), Port { address: String::new() });
        let url = BufReader::new(relay.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        relay.1.address = url.strip_prefix("ws://").unwrap().into();
        relay
    }

    fn dial(&self) -> Socket {
        let stream = TcpStream::connect(&self.1.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        tungstenite::client("ws://relay/", stream).unwrap().0
    }

    fn join(&self, role: &str, room: &str) -> Socket {
        let mut socket = self.dial();
        let join = json!({"t": "join", "role": role, "room": format!("{room:_<20}")});
        socket.send(Message::text(join.to_string())).unwrap();
        assert!(socket.read().unwrap().to_text().unwrap().starts_with(r#"{"t":"relay""#));
        socket
    }
}

fn close_code(socket: &mut Socket) -> u16 {
    loop {
        if let Message::Close(frame) = socket.read().unwrap() {
            return frame.unwrap().code.into();
        }
    }
}

/// With a small bundle in place of the binary's own.
fn world_with_app() -> World {
    let mut world = world();
    world.write("../built/index.html", "the cockpit");
    world.write("../built/phone.html", "<head></head>the phone");
    for name in ["phone.webmanifest", "sw.js", "assets/a-1.js"] {
        world.write(&format!("../built/{name}"), name);
    }
    world.env.insert("FLOWSMITH_WEB_DIR".into(), world.root.join("built").into());
    world
}

#[test]
fn it_listens_on_loopback_sheds_the_largest_holder_and_stops_cleanly_with_no_word_of_traffic() {
    let world = world_with_app();
    let mut relay = Relay::start(&world, "RELAY_MEMORY=1MiB", "");
    assert!(relay.1.address.starts_with("127.0.0.1:"));
    assert_eq!(["/", "/sw.js"].map(|path| relay.1.get(path).status), [404, 404]);
    let (mut host, mut client) = (relay.join("host", "secret"), relay.join("client", "secret"));

    // It announces 32 MiB, and never finishes.
    let mut hoarder = relay.join("host", "other");
    let header = b"\x81\xff\0\0\0\0\x02\0\0\0\0\0\0\0";
    hoarder.get_mut().write_all(&[&header[..], &vec![b'a'; 2 << 20]].concat()).unwrap();
    assert_eq!(close_code(&mut hoarder), 1013);
    host.send(Message::text(r#"{"t":"data","cid":"1","d":"still here"}"#)).unwrap();
    assert_eq!(client.read().unwrap(), Message::text("still here"));
    assert_eq!(relay.1.get("/healthz").body, br#"{"ok":true,"rooms":1,"connections":2}"#);

    world.sh(&format!("kill -TERM {}", relay.0.id()));
    assert_eq!([&mut host, &mut client].map(close_code), [1001; 2]);
    drop((host, client, hoarder));
    assert!(relay.0.wait().unwrap().success());
    let mut said = String::new();
    relay.0.stderr.take().unwrap().read_to_string(&mut said).unwrap();
    assert!(said.contains("HOST=0.0.0.0") && !said.contains("secret"), "{said}");
    assert_eq!(world.daemon(), None);
}

#[test]
fn connections_are_bounded_in_all_and_for_each_address() {
    let world = world();
    for (variables, status) in [
        ("RELAY_MAX_CONNECTIONS=1", 503),
        ("RELAY_ADDRESS_CONNECTIONS=1 RELAY_TRUSTED_PROXIES=none", 429),
    ] {
        let relay = Relay::start(&world, variables, "");
        let first = relay.join("host", "a");
        assert_eq!(relay.1.upgrade("X-Forwarded-For: 192.0.2.1").0, status);
        drop(first);
        until("its place is free", || relay.1.get("/healthz").status == 200);
    }
    let relay = Relay::start(&world, "RELAY_ADDRESS_CONNECTIONS=1", "");
    let from = |list| relay.1.upgrade(&format!("X-Forwarded-For: {list}"));
    let all = ["192.0.2.1", "192.0.2.9, 192.0.2.1", "192.0.2.2", "::1", "::1"].map(from);
    assert_eq!(all.map(|(status, _)| status), [101, 429, 101, 101, 101]);
}

#[test]
fn a_peer_that_answers_no_ping_is_cut() {
    let world = world();
    let relay = Relay::start(&world, "RELAY_PING_INTERVAL=50ms RELAY_JOIN_TIMEOUT=1h", "");
    let mut heard = Vec::new();
    relay.dial().get_mut().read_to_end(&mut heard).unwrap();
    // The handshake may have read the ping.
    assert!(b"\x89\0".ends_with(&heard), "{heard:?}");
}

#[test]
fn asked_to_it_serves_the_phone_app_and_a_bad_setting_is_named() {
    let world = world_with_app();
    let relay = Relay::start(&world, "HOST=localhost", "--app");
    for path in ["/", "/index.html"] {
        let page = relay.1.get(path);
        assert!(page.body.ends_with(b"the phone"));
        assert!(page.header("content-security-policy").unwrap().contains("'self' ws: wss:"));
    }
    for (path, kind) in [("/phone.webmanifest", "manifest+json"), ("/sw.js", "javascript")] {
        let file = relay.1.get(path);
        assert!(file.header("content-type").unwrap().contains(kind));
        assert_eq!(file.header("cache-control"), Some("no-store"));
    }
    assert_eq!(["/r/r1", "/../home"].map(|path| relay.1.get(path).status), [404, 404]);
    relay.join("client", "beside-the-app");

    let port = relay.1.address.rsplit(':').next().unwrap();
    world.run(&format!("PORT=0 flowsmith relay --port {port}")).exits(1).says("in use");
    world.run("PORT=80x flowsmith relay").exits(2).says(r#"PORT is "80x""#);
    world.run("RELAY_QUEUE=lots flowsmith relay").exits(2).says(r#"RELAY_QUEUE is "lots""#);
}

#[test]
fn an_export_updates_its_own_files_and_touches_no_others() {
    let world = world_with_app();
    let site = world.root.join("我的 site");
    let export = || world.run("flowsmith app export '../我的 site'");
    let read = |name: &str| fs::read_to_string(site.join(name)).unwrap_or_default();
    world.write("../我的 site/index.html", "my blog");
    export().exits(1).says("index.html is not as an export left it");
    assert_eq!(fs::read_dir(&site).unwrap().count(), 1);

    fs::rename(site.join("index.html"), site.join("blog.html")).unwrap();
    export().exits(0);
    let page = read("index.html");
    assert!(page.contains("script-src 'self'") && page.ends_with("the phone"), "{page}");
    assert!(read("_headers").contains("frame-ancestors") && !page.contains("frame-ancestors"));

    world.sh("cd ../built; mv assets/a-1.js assets/a-2.js; printf new > sw.js");
    export().exits(0);
    let names = ["assets/a-1.js", "assets/a-2.js", "sw.js", "blog.html", "phone.html"];
    assert_eq!(names.map(read), ["", "assets/a-1.js", "new", "my blog", ""]);

    world.write("../我的 site/sw.js", "edited");
    export().exits(1).says("sw.js");
    world.sh("cd '../我的 site'; rm sw.js; mv assets ../elsewhere; ln -s ../elsewhere assets");
    export().exits(1).says("assets is not");
    let outside = r#"{"version":1,"files":[["../built/sw.js",""]]}"#;
    world.write("../我的 site/.flowsmith-app.json", outside);
    export().exits(1).says("is damaged");
    world.run("flowsmith app export ../built/sw.js").exits(1).says("sw.js is not");
}
