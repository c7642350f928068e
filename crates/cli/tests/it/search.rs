//! The index as the daemon keeps it: the model, worktrees, kills and damage.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
};

use flowsmith_testkit::{
    model_folder,
    world::{World, until},
};
use serde_json::Value;

use crate::{at_the_gate, checked_world, text, world};

fn hits(world: &World, arguments: &str) -> Value {
    world.run(&format!("flowsmith search --json {arguments}")).exits(0).json()
}

fn paths(hits: &Value) -> Vec<&str> {
    hits.as_array().unwrap().iter().map(|hit| text(&hit["path"])).collect()
}

fn status(world: &World) -> Value {
    world.run("flowsmith index --status --json").exits(0).json()
}

fn with_three_subjects(world: World) -> World {
    world.write("x.py", "def login(user, password):\n    return verify(user, password)\n");
    world.write("y.py", "def resize(image, width):\n    return scale(image.pixels, width)\n");
    world.write("z.py", "def charge(card, amount):\n    return invoice(card, amount)\n");
    world
}

/// A hub on loopback that serves the real files, or cuts their last byte off. It lists what it was asked for.
pub(crate) fn hub(world: &mut World, is_honest: bool) -> Arc<Mutex<Vec<String>>> {
    let (listener, model) = (TcpListener::bind("127.0.0.1:0").unwrap(), model_folder());
    world.env.remove(std::ffi::OsStr::new("FLOWSMITH_MODEL_DIR"));
    world
        .env
        .insert("HF_ENDPOINT".into(), format!("http://{}", listener.local_addr().unwrap()).into());
    let asked = Arc::<Mutex<Vec<String>>>::default();
    let list = asked.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head = Vec::from_iter(
                BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty()),
            );
            let file = head[0]
                .split(' ')
                .nth(1)
                .unwrap()
                .strip_prefix("/Xenova/all-MiniLM-L6-v2/resolve/main/")
                .unwrap();
            list.lock().unwrap().push(file.into());
            let mut bytes = std::fs::read(model.join(file)).unwrap();
            bytes.truncate(bytes.len() - usize::from(!is_honest));
            write!(
                stream,
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                bytes.len()
            )
            .unwrap();
            stream.write_all(&bytes).unwrap();
        }
    });
    asked
}

#[test]
fn the_model_is_downloaded_once_and_finds_what_shares_no_word_with_the_question() {
    let mut world = with_three_subjects(world());
    let asked = hub(&mut world, true);
    assert_eq!(status(&world), Value::Null);
    world.run("flowsmith index --wait").exits(0);
    world.kill_daemon();
    for (question, file) in [
        ("authentication credentials", "x.py"),
        ("make a photo smaller", "y.py"),
        ("billing payments", "z.py"),
    ] {
        assert_eq!(paths(&hits(&world, &format!("'{question}'")))[0], file);
        assert_eq!(paths(&hits(&world, &format!("--mode keywords '{question}'"))), [""; 0]);
    }
    assert_eq!(*asked.lock().unwrap(), ["tokenizer.json", "onnx/model_quantized.onnx"]);
}

#[test]
fn a_download_with_another_hash_is_refused_and_keywords_go_on() {
    let mut world = with_three_subjects(world());
    let asked = hub(&mut world, false);
    world.run("flowsmith index --wait").exits(0).says("SHA-256 differs");
    let said = world.run("flowsmith search password").exits(0).says("x.py");
    assert!(said.stderr.contains("keywords"), "{said}");
    assert_eq!(asked.lock().unwrap().len(), 1);
    assert!(!world.home.join("models").exists());
}

#[test]
fn with_vectors_off_nothing_is_downloaded() {
    let mut world = with_three_subjects(world());
    let asked = hub(&mut world, true);
    world.settings("memory: {vectors: false}");
    world.run("flowsmith index --wait; flowsmith search password").exits(0).says("x.py");
    assert_eq!(*asked.lock().unwrap(), [""; 0]);
}

#[test]
fn kills_lose_no_vector_and_the_finished_index_equals_a_fresh_one() {
    let world = with_three_subjects(world().with_model());
    (0..30).for_each(|n| {
        world.write(
            &format!("m/{n}.py"),
            &format!("def {}(): pass", ["pay", "draw", "sign"][n % 3].repeat(n + 1)),
        )
    });
    world.sh("flowsmith index");
    let done = || status(&world)["vectors"]["done"].as_u64().unwrap();
    until("some vectors are made", || done() > 0);
    let before = done();
    world.kill_daemon();
    assert!(done() >= before);
    let finish = |flag| {
        world.sh(&format!("flowsmith index --wait {flag}"));
        (hits(&world, "--limit 50 'sign the payment'"), status(&world)["vectors"].clone())
    };
    let resumed = finish("");
    assert_eq!((&resumed.1["done"], &resumed.1["total"]), (&34.into(), &34.into()));
    assert_eq!(resumed, finish("--rebuild"));

    world.sh("git add -A; git commit -qm all; git worktree add -q ../other");
    let other = world.run("cd ../other; flowsmith index --json").exits(0).json();
    assert_eq!((&other["parsed"], &other["vectors"]["done"]), (&0.into(), &34.into()));
}

#[test]
fn a_kill_while_files_are_read_and_twenty_searches_at_once_end_in_the_same_index() {
    let world = world();
    (0..3_000).for_each(|n| {
        world.write(&format!("m/{}/{n}.py", n % 40), &format!("def f{n}(): return apple{}", n % 7))
    });
    let mut index = world
        .command("flowsmith")
        .args(["index", "--json"])
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    until("some files are stored", || {
        status(&world)["files"].as_u64().is_some_and(|files| files > 0)
    });
    world.kill_daemon();
    index.wait().unwrap();
    world.sh("for n in $(seq 20); do (echo pear$n > $n.txt; flowsmith search --json pear$n > ../$n.json) & done; wait");
    for n in 1..=20 {
        assert_eq!(paths(&world.run(&format!("cat ../{n}.json")).json())[0], format!("{n}.txt"));
    }
    let everything =
        || (hits(&world, "--limit 200 'apple3 pear f7'"), status(&world)["files"].clone());
    let resumed = everything();
    world.sh("flowsmith index --rebuild");
    assert_eq!((&resumed, &resumed.1), (&everything(), &3_021.into()));
}

#[test]
fn a_damaged_index_is_made_anew() {
    let world = with_three_subjects(world());
    world.sh("flowsmith index; flowsmith daemon stop; cd \"$FLOWSMITH_HOME/index\"; rm -f *.db-*; for db in *.db; do seq 9999 > $db; done");
    assert_eq!(paths(&hits(&world, "password")), ["x.py"]);
}

#[test]
fn a_search_covers_the_folder_that_one_stands_in() {
    let world = at_the_gate(checked_world());
    world.write("src/deep/b.txt", "old news");
    assert_eq!(paths(&world.run("cd src; flowsmith search --json old").json()), ["deep/b.txt"]);
    let in_run =
        |script: &str| serde_json::from_str::<Value>(&world.in_worktree("r1", script)).unwrap();
    assert_eq!(paths(&in_run("flowsmith search --json 'old new' --only docs")), ["a.txt"]);
    assert_eq!(
        in_run("cd ..; flowsmith search --json new --under api/a.txt")[0]["path"],
        "api/a.txt"
    );
    assert_eq!(world.sh("git status --porcelain"), "?? src/");
}
