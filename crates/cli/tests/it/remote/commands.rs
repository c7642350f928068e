//! `pair`, `remote`, `devices`, `hosts` and `--host`, between a desk and a laptop.

use std::{
    fs,
    io::{self, BufRead, BufReader, Write},
    net::{Shutdown, TcpListener, TcpStream},
    os::unix::net::UnixListener,
    process::{Child, Stdio},
    sync::{Arc, Mutex},
    thread,
};

use flowsmith_testkit::world::{Said, until};

use crate::{terminal::Terminal, *};

/// The direct route to a host, which a test can cut.
pub(super) struct Cable {
    /// What goes through it. `None` while it is cut.
    open: Arc<Mutex<Option<Vec<TcpStream>>>>,
}

impl Cable {
    /// Turns `lan` on, with the cable as the one address of the host `desk`.
    pub(super) fn to(desk: &World) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let set =
            format!("flowsmith remote set --name desk --lan --port 0 --address {address} --json");
        let port = desk.run(&set).exits(0).json()["settings"]["port"].take();
        let open = Arc::new(Mutex::new(Some(Vec::new())));
        let cable = Self { open: open.clone() };
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let mut open = open.lock().unwrap();
                let Some(open) = open.as_mut() else { continue };
                let Ok(far) = TcpStream::connect(format!("127.0.0.1:{port}")) else { continue };
                for (from, to) in [(&near, &far), (&far, &near)] {
                    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                    to.set_nodelay(true).unwrap();
                    thread::spawn(move || {
                        io::copy(&mut from, &mut to).ok();
                        to.shutdown(Shutdown::Both).ok();
                    });
                }
                open.extend([near, far]);
            }
        });
        cable
    }

    pub(super) fn cut(&self) {
        for stream in self.open.lock().unwrap().take().into_iter().flatten() {
            stream.shutdown(Shutdown::Both).ok();
        }
    }

    fn mend(&self) {
        *self.open.lock().unwrap() = Some(Vec::new());
    }
}

/// Paired with `desk`, whose repository is `$THERE`.
pub(super) fn laptop_of(desk: &World) -> World {
    let mut laptop = world();
    laptop.env.insert("THERE".into(), desk.repo.clone().into());
    laptop.write("../code", &format!("\u{feff} {}\r\n", desk.sh("flowsmith pair")));
    laptop.run("flowsmith hosts add < ../code").exits(0).says("flowsmith --host desk status");
    laptop
}

/// A chat on the desk that says a line, waits until the test makes the file `one`, and so on.
pub(super) struct Chat<'a> {
    desk: &'a World,
    laptop: &'a World,
    child: Child,
}

impl<'a> Chat<'a> {
    pub(super) fn begin(desk: &'a World, laptop: &'a World) -> Self {
        let wait = |file| json!({"shell": format!("until [ -e {file} ]; do sleep 0.02; done")});
        let say = |line| json!({"say": format!("{line}\n")});
        desk.agent(json!([{"do": [say("一"), wait("one"), say("二"), wait("two"), say("三")]}]));
        let mut command = laptop.command("sh");
        command.args(["-c", r#"exec flowsmith --host desk -C "$THERE" chat hi >../out 2>../err"#]);
        let chat = Self { desk, laptop, child: command.stderr(Stdio::null()).spawn().unwrap() };
        chat.shows("out", "一");
        chat
    }

    fn read(&self, stream: &str) -> String {
        fs::read_to_string(self.laptop.root.join(stream)).unwrap_or_default()
    }

    #[track_caller]
    pub(super) fn shows(&self, stream: &str, words: &str) {
        until(&format!("the chat shows {words:?}"), || self.read(stream).contains(words));
    }

    /// Has the agent say its second line, whether or not anyone hears it.
    pub(super) fn go_on(&self) {
        self.desk.write("one", "");
        until("the agent has gone on", || self.desk.sh("flowsmith logs s1").contains('二'));
    }

    #[track_caller]
    pub(super) fn ends_whole(mut self) {
        self.desk.write("two", "");
        assert_eq!(self.child.wait().unwrap().code(), Some(0), "{}", self.read("err"));
        assert_eq!(self.read("out"), "一\n二\n三\n");
        assert_eq!((self.desk.prompts().len(), self.laptop.prompts().len()), (1, 0));
    }
}

#[test]
fn pairing_turns_on_only_what_is_named_and_a_terminal_waits_for_the_device() {
    let (desk, laptop) = (world(), world());
    let settings = || desk.run("flowsmith remote --json").json()["settings"].take();
    let before = settings();
    desk.run("flowsmith pair --app https://app.invalid").exits(1).says("flowsmith pair --lan");
    desk.run("flowsmith pair --lan --minutes 0").exits(2);
    assert_eq!((settings(), &before["lan"]), (before.clone(), &json!(false)));

    let shown_code = || {
        let screen = fs::read_to_string(desk.root.join("screen")).unwrap();
        let code = screen.lines().find(|line| line.starts_with("flowsmith://")).unwrap();
        laptop.write("../code", code);
    };
    let first = "flowsmith pair --lan --port 0 --address 127.0.0.1 --name desk";
    let mut terminal = Terminal::open(&desk, first);
    terminal.sees("█████").sees("Waiting").types("\x03").sees("no longer works").exits(130);
    shown_code();
    laptop.run("flowsmith hosts add - < ../code").exits(1);
    laptop.run("flowsmith hosts add 'flowsmith://pair?v=1'").exits(2).says("single quotes");
    laptop.run("flowsmith hosts add").exits(2).says("no code is given");

    let mut terminal = Terminal::open(&desk, "flowsmith pair --rights View");
    terminal.sees("Waiting");
    shown_code();
    let added = laptop.run(r#"flowsmith hosts add "$(cat ../code)" --json"#).exits(0).json();
    assert_eq!([&added["name"], &added["rights"]], ["desk", "view"]);
    terminal.sees("as d1. It may only look.").exits(0);

    laptop.run("flowsmith --host desk devices").exits(1).says("`flowsmith devices limit d1 full`");
    desk.sh("flowsmith devices rename d1 笔记本; flowsmith devices limit 笔记本 full");
    laptop.sh("flowsmith hosts rename desk 'my desk'");
    let devices = laptop.run("flowsmith devices --host 'my desk' --json").exits(0).json();
    assert_eq!([&devices[0]["name"], &devices[0]["route"]], ["笔记本", "direct"]);
    laptop.run("flowsmith --host 'my desk' remote set --no-lan").exits(1).says("no route");
    let hosts = laptop.run("FLOWSMITH_HOST=other flowsmith hosts --json").exits(0).json();
    assert_eq!((&hosts[0]["is_reachable"], text(&hosts[0]["route"])), (&json!(true), "direct"));

    assert_eq!(laptop.run("flowsmith hosts remove 'my desk' --json").json()["is_revoked"], true);
    assert_eq!(desk.run("flowsmith devices --json").json(), json!([]));
    desk.run("flowsmith remote off").exits(0).says("No other machine can reach it");
    assert_eq!(settings()["lan"], false);
}

#[test]
fn with_a_host_the_work_the_folders_and_the_hints_are_that_machines() {
    let mut desk = world();
    desk.env.insert("HOME".into(), desk.root.clone().into());
    desk.agent(doing("echo \"${SECRET-unsent}\" > a.txt"));
    let cable = Cable::to(&desk);
    let mut laptop = laptop_of(&desk);
    laptop.env.insert("SECRET".into(), "sent".into());

    laptop.run("flowsmith --host desk run task").exits(2).says("needs a folder on desk");
    laptop.run("flowsmith --host desk run task --repo api").exits(2).says("not a whole path");
    laptop.run("flowsmith --host lab status").exits(1).says("`flowsmith hosts` lists");
    for local in ["daemon stop", "init --yes", "doctor", "remote off", "open", "hosts"] {
        laptop.run(&format!("flowsmith --host desk {local}")).exits(1).says("only on this machine");
    }
    laptop.run("FLOWSMITH_HOST=desk flowsmith daemon stop").exits(1).says("add `--host ''`");

    let run = laptop.run(r#"flowsmith run task --host desk --repo "$THERE""#).exits(3);
    run.says("flowsmith --host desk approve g1");
    let listed = laptop.run("flowsmith status --json").exits(0).json();
    assert_eq!((&listed["runs"], &listed["gates"]), (&json!([]), &json!([])));
    assert_eq!(
        [&listed["hosts"][0]["name"], &listed["hosts"][0]["gates"][0]["id"]],
        ["desk", "g1"]
    );
    laptop.run("flowsmith status").says("desk: r1  Gate g1").says("flowsmith --host desk diff r1");
    laptop.run("FLOWSMITH_HOST=desk flowsmith diff r1").exits(0).says("+unsent");
    laptop.sh("export FLOWSMITH_HOST=desk; flowsmith approve g1; flowsmith wait r1");
    assert_eq!([desk.sh("cat a.txt"), laptop.sh("cat a.txt")], ["unsent", "old"]);

    laptop
        .run("flowsmith --host desk -C api memory get k")
        .exits(1)
        .says("flowsmith --host desk -C");
    laptop.sh("flowsmith --host desk -C '~/api' memory store -k k --value there --cites a.txt");
    desk.run("flowsmith memory get k").exits(0).says("there");

    let export = r#"flowsmith --host desk -C "$THERE" export ../out.jsonl"#;
    laptop.run(export).exits(0).says("out.jsonl on desk");
    desk.sh("grep -q flowsmith_export ../out.jsonl");
    laptop.sh("test ! -e ../out.jsonl");

    let sum = laptop.sh("seq 100000 > 图.txt; sha256sum < 图.txt");
    laptop.sh("flowsmith --host desk -C api chat look --attach 图.txt");
    assert_eq!(desk.sh(r#"find "$FLOWSMITH_HOME" -name 图.txt -exec cat {} + | sha256sum"#), sum);
    laptop.run("flowsmith --host desk chat -s s2 again -a absent").exits(2).says("cannot attach");

    laptop.agent(doing("flowsmith memory store -k inside --value here"));
    laptop.sh("FLOWSMITH_HOST=desk flowsmith --host '' chat hi; flowsmith memory get inside");

    cable.cut();
    laptop.run("flowsmith status").exits(0).says("The gates of desk are not listed");
    until("the link is seen to be gone", || laptop.sh("flowsmith hosts").contains("unreachable"));
    let refused = laptop.run("flowsmith --host desk status --json").exits(1).json();
    assert_eq!(refused["error"]["reason"], "unreachable");
}

#[test]
fn following_outlasts_a_cut_link_and_ends_with_a_revocation() {
    let desk = world();
    let cable = Cable::to(&desk);
    let laptop = laptop_of(&desk);
    let chat = Chat::begin(&desk, &laptop);
    cable.cut();
    chat.shows("err", "Lost the link to desk. Reconnecting");
    chat.go_on();
    cable.mend();
    chat.shows("out", "二");
    assert_eq!(chat.read("err").matches("Reconnected to desk.").count(), 1);
    chat.ends_whole();

    desk.sh("rm one two");
    desk.agent(json!([{"do": ["hang"]}]));
    let mut run = Terminal::open(&laptop, r#"flowsmith --host desk run task --repo "$THERE""#);
    until("the run's agent works", || desk.prompts().len() == 2);
    run.sees("Started run r1");
    desk.sh("flowsmith devices revoke d1");
    run.sees("Error: ").exits(1);
    assert_eq!(laptop.run("flowsmith hosts --json").json()[0]["reason"], "revoked");
    assert_eq!(desk.status("r1")["status"], "running");
}

/// Runs `status` for the desk against a played daemon, which gives these replies in turn.
fn status_with(replies: [Value; 2]) -> (Said, Vec<String>) {
    let laptop = world();
    laptop.write("$FLOWSMITH_HOME/owner.token", "token");
    let listener = UnixListener::bind(laptop.home.join("daemon.sock")).unwrap();
    let played = thread::spawn(move || {
        let stream = listener.accept().unwrap().0;
        let answer = |(line, mut reply): (io::Result<String>, Value)| {
            let mut request: Value = serde_json::from_str(&line.unwrap()).unwrap();
            (reply["jsonrpc"], reply["id"]) = ("2.0".into(), request["id"].take());
            writeln!(&stream, "{reply}").unwrap();
            text(&request["method"]).to_owned()
        };
        BufReader::new(&stream).lines().zip(replies).map(answer).collect()
    });
    (laptop.run("flowsmith --host desk status").exits(1), played.join().unwrap())
}

#[test]
fn other_releases_are_named_and_a_daemon_that_knows_no_hosts_is_given_no_work() {
    let mut welcome = json!({"result": {"role": "person", "version": "0.0.1"}});
    let unknown = json!({"error": {"code": -32601, "message": "there is no method run/list",
        "data": {"reason": "unknown-method"}}});
    let (said, asked) = status_with([welcome.clone(), unknown.clone()]);
    said.says("this machine's daemon (0.0.1) cannot reach other hosts");
    assert_eq!(asked, ["hello"]);

    welcome["result"]["device"] = json!({"id": "d1", "name": "laptop", "rights": "full",
        "invitation": "i", "paired_at": 0, "seen_at": 0, "route": "direct"});
    let both =
        format!("desk runs Flowsmith 0.0.1, and this machine runs {}", env!("CARGO_PKG_VERSION"));
    status_with([welcome, unknown]).0.says(&both);
}
