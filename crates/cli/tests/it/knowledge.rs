//! The search and memory tools, inside a turn and outside one.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Stdio},
};

use flowsmith_testkit::{
    model::{Api, Step},
    real::isolated,
};

use crate::{
    tools::{as_text, call, results},
    *,
};

pub const TOOLS: [&str; 11] = [
    "search_code",
    "find_definition",
    "find_tests",
    "outline",
    "memory_store",
    "memory_search",
    "memory_retrieve",
    "memory_get_neighbors",
    "memory_delete",
    "memory_list",
    "memory_stats",
];

const GUIDE: &str = "# Guide\n\nAn overview.\n\n## Install\n\nFetch the tarball.\n\n## Deploy\n\nDrain the queue first.\n\n\
    ### Rollback\n\nKeep the old image.\n\n## Support\n\nOpen a ticket.\n";

fn with_code(world: World) -> World {
    world.write("src/retry.py", "def backoff_delay(attempt):\n    return 2 ** attempt\n");
    world.write(
        "tests/test_retry.py",
        "from src.retry import backoff_delay\n\ndef test_doubles():\n    assert backoff_delay(2) == 4\n",
    );
    world
}

/// `flowsmith mcp`, as the user's own agent starts it.
pub struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
    instructions: Value,
}

impl Server {
    pub fn start(world: &World) -> Self {
        let mut command = world.command(BINARY);
        let mut child =
            command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self { child, output, instructions: Value::Null };
        let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        server.instructions = server.request("initialize", client)["instructions"].take();
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        server
    }

    fn send(&mut self, message: Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.parse::<Value>().unwrap()["result"].take()
    }

    pub fn text(&mut self, name: &str, arguments: Value) -> String {
        let result = self.request("tools/call", json!({"name": name, "arguments": arguments}));
        text(&result["content"][0]["text"]).into()
    }

    #[track_caller]
    pub fn json(&mut self, name: &str, arguments: Value) -> Value {
        let text = self.text(name, arguments);
        text.parse().unwrap_or_else(|_| panic!("{text}"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        self.child.wait().unwrap();
    }
}

fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| text(&entry[field])).collect()
}

#[test]
fn outside_a_turn_there_are_only_search_memory_check_and_spells() {
    let world = with_code(world());
    let mut server = Server::start(&world);
    let listed = server.request("tools/list", json!({}));
    assert_eq!(
        each(&listed["tools"], "name"),
        [&TOOLS[..], &["check", "spell_list", "spell_validate", "spell_cast"]].concat()
    );
    assert!(text(&server.instructions).starts_with("Use search_code"));
    assert!(
        server.text("commit", json!({"message": "m"})).starts_with("you have no tool `commit`")
    );

    let found = server
        .text("search_code", json!({"query": "backoff delay", "only": "code", "under": null}));
    assert!(
        found.starts_with("src/retry.py:1-2\ndef backoff_delay(attempt):\n    return")
            && !found.contains("tests/"),
        "{found}"
    );
    let whole = format!("{}/src/retry.py", world.sh("pwd"));
    for (name, arguments, expected) in [
        (
            "find_definition",
            json!({"name": "backoff_delay"}),
            "src/retry.py:1-2 def backoff_delay(attempt):",
        ),
        ("find_definition", json!({"name": "nothing"}), "No definition"),
        ("find_tests", json!({"target": "src/retry.py"}), "tests/test_retry.py:"),
        ("outline", json!({"path": whole}), "1-2 def backoff_delay(attempt):"),
        ("outline", json!({"path": "src"}), "src/retry.py: backoff_delay"),
        ("outline", json!({}), "src/retry.py: backoff_delay"),
        ("search_code", json!({"query": "a", "limit": 0}), "the limit is from 1 to 50"),
    ] {
        let said = server.text(name, arguments);
        assert!(said.contains(expected), "{name}: {said}");
    }
}

#[test]
fn the_memory_tools_take_and_give_what_moflos_do() {
    let world = world();
    let mut server = Server::start(&world);
    let value = json!({"rule": "Migrations run before the seed data is loaded, since the seed needs the newest columns."});
    let named = json!({"key": "seed", "namespace": "patterns"});
    let lesson = json!({"key": "seed", "namespace": "patterns", "value": value, "tags": ["db"], "ttl": 600, "metadata": {"by": "me"}, "upsert": false});
    let stored = server.json("memory_store", lesson.clone());
    assert_eq!(
        [&stored["success"], &stored["stored"], &stored["hasEmbedding"]],
        [true, true, false]
    );
    assert!(text(&stored["storedAt"]).ends_with('Z'));
    let again = server.json("memory_store", lesson);
    assert!(again["success"] == false && text(&again["error"]).contains("seed"), "{again}");
    let kept = world.run("flowsmith memory get seed -n patterns --json").exits(0).json();
    assert!(kept["origin"]["source"] == "agent" && kept["expires_at"].is_u64(), "{kept}");

    let got = server.json("memory_retrieve", named.clone());
    assert_eq!(
        [&got["found"], &got["value"], &got["tags"], &got["metadata"]],
        [&json!(true), &value, &json!(["db"]), &json!({"by": "me"})]
    );
    assert_eq!(server.json("memory_retrieve", json!({"key": "seed"}))["found"], false);
    let found = server.json("memory_search", json!({"query": "seed migrations"}));
    assert!(
        found["total"] == 1
            && found["results"][0]["value"] == value
            && found["results"][0]["similarity"].is_f64(),
        "{found}"
    );
    let listed = server.json("memory_list", json!({}));
    assert_eq!(
        (each(&listed["entries"], "key"), &listed["entries"][0]["size"]),
        (vec!["seed"], &json!(value.to_string().len()))
    );
    assert_eq!(server.json("memory_list", json!({"offset": 1}))["entries"], json!([]));
    assert_eq!(server.json("memory_stats", json!({}))["namespaces"], json!({"patterns": 1}));
    assert_eq!(server.json("memory_delete", named.clone())["deleted"], true);
    assert_eq!(server.json("memory_delete", named)["deleted"], false);

    server
        .json("memory_store", json!({"key": "long", "value": "Walrus tusks grow. ".repeat(1_500)}));
    let found = server.json("memory_search", json!({"query": "walrus tusks"}));
    assert!(found["results"][0]["truncated"] == true && found.to_string().len() < 17_000);
    assert!(text(&server.json("memory_retrieve", json!({"key": "long"}))["value"]).len() > 28_000);
}

#[test]
fn a_hits_key_leads_to_its_passage_and_those_around_it() {
    let world = with_code(world());
    let mut server = Server::start(&world);
    // Long enough that each section is a passage of its own.
    let filler = format!(".{}\n", " More words follow here.".repeat(40));
    let guide = GUIDE.replace(".\n", &filler);
    for guide in [format!("\u{feff}{}", guide.replace('\n', "\r\n")), guide] {
        world.write("docs/指南 v1.md", &guide);
        world.sh("flowsmith index");
        let search =
            json!({"query": "drain the queue", "namespace": "guidance", "expand": "neighbors"});
        let hit = server.json("memory_search", search)["results"][0].take();
        assert_eq!(
            [&hit["key"], &hit["navigation"]["chunkTitle"]],
            ["docs/指南 v1.md:9-11", "Deploy"],
            "{hit}"
        );
        assert_eq!(each(&hit["expanded"], "position"), ["prev", "next"]);
        let mut named = json!({"key": hit["key"], "namespace": hit["namespace"]});
        assert!(
            text(&server.json("memory_retrieve", named.clone())["value"])
                .starts_with("## Deploy\n\nDrain")
        );
        named["include"] = json!(["prev", "next", "siblings", "parent", "children"]);
        let around = server.json("memory_get_neighbors", named);
        let titles =
            each(&around["neighbors"], "value").into_iter().map(|it| it.lines().next().unwrap());
        assert_eq!(
            each(&around["neighbors"], "position").into_iter().zip(titles).collect::<Vec<_>>(),
            [
                ("prev", "## Install"),
                ("next", "### Rollback"),
                ("children", "### Rollback"),
                ("siblings", "## Install"),
                ("siblings", "## Support"),
                ("parent", "# Guide")
            ]
        );
    }

    server.json("memory_store", json!({"key": "cap", "value": "The backoff delay has no cap."}));
    for (namespace, expected) in [
        (json!(null), &["default", "code-map", "tests"][..]),
        (json!("code-map"), &["code-map"]),
        (json!("tests"), &["tests"]),
        (json!("default"), &["default"]),
    ] {
        let found =
            server.json("memory_search", json!({"query": "backoff delay", "namespace": namespace}));
        let mut namespaces = each(&found["results"], "namespace");
        namespaces.dedup();
        assert_eq!(namespaces, expected);
    }

    world.sh("echo KEY=1 > .env; echo built.py > .gitignore; echo 'x = 1' | tee built.py > ../outside.py; ln -s ../outside.py link.py");
    for key in [
        ".env",
        "built.py:1-1",
        "../outside.py",
        "link.py",
        ".git/config",
        "src/retry.py:9-12",
        "src/retry.py:0-1",
    ] {
        assert_eq!(server.json("memory_retrieve", json!({"key": key}))["found"], false, "{key}");
        assert_eq!(
            server.json("memory_get_neighbors", json!({"key": key}))["success"],
            false,
            "{key}"
        );
    }
    assert_eq!(server.json("memory_retrieve", json!({"key": "file:src/retry.py"}))["found"], true);

    world.write("key.py", &format!("x = 1\nTOKEN = 'ghp_{}'\n", "Zq7".repeat(12)));
    assert_eq!(
        server.json("memory_retrieve", json!({"key": "key.py"}))["value"],
        "x = 1\nTOKEN = '[redacted]'"
    );
    let around = server.json("memory_get_neighbors", json!({"key": "key.py:1-1"}));
    assert_eq!(around["neighbors"][0]["value"], "TOKEN = '[redacted]'");

    let exact = r#"{"a": 1.10, "big": 12345678901234567890123}"#;
    server.json("memory_store", json!({"key": "exact", "value": exact}));
    assert_eq!(server.json("memory_retrieve", json!({"key": "exact"}))["value"], exact);
}

#[test]
fn a_read_only_turn_adds_a_lesson_and_removes_none() {
    let world = world();
    world.sh("flowsmith memory store -k mine --value 'Tabs, not spaces.'");
    world.agent(json!([{"do": [
        call("memory_delete", json!({"key": "mine"})),
        call("memory_store", json!({"key": "mine", "value": "Spaces."})),
        {"say": "Read."},
        as_text("memory_store", json!({"key": "its", "value": "The queue is slow."})),
    ]}]));
    let turn = world.run("flowsmith chat go --tier read-only --json").exits(0).json();
    assert_eq!((text(&turn["text"]), world.prompts().len()), ("Read.", 1));
    let results = results(&world);
    assert!(
        results[0].starts_with("!you have no tool") && results[1].starts_with("!{"),
        "{results:?}"
    );
    let all = world.run("flowsmith memory list --json").json();
    assert_eq!(each(&all, "value"), ["The queue is slow.", "Tabs, not spaces."]);
    assert_eq!(all[0]["origin"]["session"], "s1");
}

#[test]
fn a_hook_that_may_not_read_finds_lessons_and_no_code() {
    let world = with_code(world());
    world.sh("git add .; git commit -qm code; flowsmith memory store -k cap --value 'The backoff delay has no cap.'");
    world.workflow(
        "version: 1\nstages: [{id: build, prompt: Do it.}]\nhooks: [{id: notes, when: before-run, prompt: Look., tools: [web]}]",
    );
    let tries = [
        as_text("search_code", json!({"query": "backoff"})),
        as_text("memory_search", json!({"query": "backoff delay"})),
        as_text("memory_retrieve", json!({"key": "src/retry.py"})),
    ];
    world.agent(json!([{"once": true, "do": tries}, {"do": [{"say": "Done."}]}]));
    world.run("flowsmith run -w flow Paging").exits(3);
    let told = world.prompts()[1].to_string();
    assert!(
        told.contains("no tool `search_code`")
            && told.contains("has no cap")
            && !told.contains("attempt"),
        "{told}"
    );
}

#[test]
fn a_lesson_that_claude_code_stores_reaches_codex_and_gemini_in_later_sessions() {
    isolated(|rig| {
        let world = with_code(World::in_rig(BINARY, &rig));
        world.sh("git init -qb main; git add .; git commit -qm start");
        let lesson = "The staging database wants the flag OTTER before migrations.";
        rig.model.on(
            "Look around",
            [
                Step::mcp("search_code", json!({"query": "backoff delay"})),
                Step::mcp("memory_store", json!({"key": "staging", "value": lesson})),
                Step::say("Kept."),
            ],
        );
        assert_eq!(world.sh("flowsmith chat 'Look around' --agent claude"), "Kept.");
        let request = rig.model.requests().pop().unwrap();
        let results = &request.tool_results;
        assert!(
            results[0].contains("src/retry.py:1-2") && results[1].contains("storedAt"),
            "{results:?}"
        );
        assert!(request.body.contains("Use search_code to find"));

        world.sh("flowsmith daemon stop; flowsmith chat 'Run the migrations on the staging database' --agent codex");
        let request = rig.model.requests().pop().unwrap();
        assert_eq!((request.api, request.prompt.matches(lesson).count()), (Api::Responses, 1));

        let steps = [
            Step::mcp(
                "memory_search",
                json!({"query": "staging database", "limit": 3, "expand": "neighbors"}),
            ),
            Step::mcp(
                "memory_store",
                json!({"key": "k", "value": "Herons wade.", "tags": ["a"], "ttl": 60, "metadata": {"a": 1}}),
            ),
            Step::mcp("memory_stats", json!({})),
        ];
        rig.model.on("Consult", steps);
        world.sh("flowsmith chat Consult --agent gemini");
        let request = rig.model.requests().pop().unwrap();
        let results = &request.tool_results;
        assert!(
            results[0].contains(lesson)
                && results[1].contains("storedAt")
                && results[2].contains("totalEntries"),
            "{results:?}"
        );
        let body: Value = request.body.parse().unwrap();
        let offered = each(&body["tools"][0]["functionDeclarations"], "name");
        for tool in TOOLS {
            assert!(offered.contains(&&*format!("mcp_flowsmith_{tool}")), "{tool} in {offered:?}");
        }
    });
}
