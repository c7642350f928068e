//! A step gets what it declares and no more, from real processes against the test's own files and listeners.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
};

use flowsmith_testkit::world::until;
use serde_json::json;

use crate::{sandbox::fenced, *};

/// Answers each request with "served", and keeps its head.
pub(crate) fn listener() -> (u16, Arc<Mutex<Vec<String>>>) {
    let (server, heads) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<_>>>::default());
    let (port, kept) = (server.local_addr().unwrap().port(), heads.clone());
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            kept.lock().unwrap().push(head.join("\n"));
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nserved");
        }
    });
    (port, heads)
}

fn one_step(world: &World, script: &str, needs: &str) {
    let step = format!("{{id: a, run: {}, needs: {needs}}}", json!(script));
    world.workflow(&format!("isolation: none\nsteps: [{step}]"));
}

/// Has one step try each script, and gives those that worked.
fn working<'a>(world: &World, needs: &str, scripts: &[&'a str]) -> Vec<&'a str> {
    let each =
        scripts.iter().enumerate().map(|(n, it)| format!("({it}) && echo worked-$(({n} + 100))"));
    one_step(world, &(each.collect::<Vec<_>>().join("\n") + "\ntrue"), needs);
    let run = world.run("flowsmith run -w flow --json").exits(0).json();
    let log = world.sh(&format!("flowsmith logs {}", text(&run["id"])));
    let worked =
        scripts.iter().enumerate().filter(|(n, _)| log.contains(&format!("worked-{}", n + 100)));
    worked.map(|(_, script)| *script).collect()
}

#[test]
fn a_step_writes_only_in_its_scopes_which_need_not_exist() {
    let allowed = [
        "echo x > out/file && mkdir out/sub",
        "echo x > new/deep/file",
        "echo x > report.txt",
        "echo x > v1.2/file",
        "echo x > \"$TMPDIR/file\"",
    ];
    let forbidden = [
        "echo x > out-sibling/file",
        "echo x > out/../a.txt",
        "echo x > out/link/file",
        "echo x > out/dangling",
        "touch other",
        "touch \"$ROOT/outside\"",
        "touch ~/.cache/file",
        "touch ~/file",
        "touch .git/file",
    ];
    let needs =
        "{'fs:write': [out, new/deep, report.txt, v1.2/, unused/folder, unused.txt, '~', .git]}";
    for means in ["bubblewrap", "landlock"] {
        let world = fenced(means);
        world.sh("mkdir out out-sibling ~/.cache; ln -s ../out-sibling out/link; ln -s ../made out/dangling");
        // A scope of the home covers its cache, which the tier opens, and nothing else there.
        let worked =
            working(&world, &needs.replace(", '~'", ""), &[&allowed[..], &forbidden].concat());
        assert_eq!(worked, allowed, "{means}");
        assert_eq!(working(&world, needs, &forbidden[6..]), ["touch ~/.cache/file"], "{means}");
        assert_eq!(world.sh("ls"), "a.txt\nnew\nout\nout-sibling\nreport.txt\nv1.2");
        assert_eq!(
            working(&world, "{'fs:write': false}", &[allowed[4], "echo x > a.txt"]),
            [allowed[4]]
        );
        one_step(&world, "touch other", "{'fs:write': out}");
        let said = world.run("flowsmith run -w flow").exits(1);
        said.says(r#"needs: {"fs:write": ["out", "PATH"]}"#).says("capabilities:");
    }
}

#[test]
fn a_step_reads_only_its_scopes_of_the_project_and_the_home() {
    let world = fenced("bubblewrap");
    world.sh("mkdir in in-sibling; for it in in in-sibling ~; do echo x > \"$it/file\"; done; ln -s ../a.txt in/link");
    let allowed = ["cat in/file", "cat /etc/passwd > /dev/null", "echo x > out/file"];
    let forbidden = [
        "cat in-sibling/file",
        "cat in/../a.txt",
        "cat in/link",
        "cat ~/file",
        "git log",
        "flowsmith search old",
        "touch in/new",
    ];
    let scripts = [&allowed[..], &forbidden].concat();
    assert_eq!(working(&world, "{'fs:read': in, 'fs:write': out}", &scripts), allowed);

    world.sh("git add -A; git commit -qm more");
    world.workflow("steps: [{id: a, run: cat in/file a.txt, needs: {'fs:read': in}}]");
    world
        .run("flowsmith run -w flow")
        .exits(1)
        .says("a.txt: No such file")
        .says(r#"{"fs:read": ["in", "PATH"]}"#);
}

#[test]
fn a_step_connects_only_where_its_net_allows() {
    let world = fenced("bubblewrap");
    let ((open, served), (closed, unserved)) = (listener(), listener());
    world.write(
        "get.py",
        "import http.client, os, sys\nhow, place, path = sys.argv[1:]\n\
         link = http.client.HTTPConnection(place if how == 'direct' else os.environ['https_proxy'][7:])\n\
         if how == 'tunnel': link.set_tunnel(place)\n\
         link.request('GET', f'http://{place}{path}' if how == 'plain' else path)\n\
         sys.exit(link.getresponse().read() != b'served')\n",
    );
    let get = |how, port, path| format!("python3 -S get.py {how} 127.0.0.1:{port} {path}");
    let scripts = [
        get("plain", open, "/v1/plain"),
        get("tunnel", open, "/v1/tunnel"),
        get("plain", open, "/v2"),
        get("direct", open, "/v1/direct"),
        get("plain", closed, "/v1"),
        get("tunnel", closed, "/v1"),
        get("direct", closed, "/v1"),
    ];
    let scripts: Vec<_> = scripts.iter().map(String::as_str).collect();
    let scope = format!("{{net: ['127.0.0.1:{open}/v1']}}");
    assert_eq!(working(&world, &scope, &scripts), scripts[..2]);
    assert_eq!(working(&world, "[]", &scripts[3..4]), [""; 0]);
    let lines: Vec<_> = served.lock().unwrap().iter().map(|head| head[..13].to_owned()).collect();
    assert_eq!(lines, ["GET /v1/plain", "GET /v1/tunne"]);
    assert_eq!(unserved.lock().unwrap().len(), 0);

    // The person's own proxy is the only one to hear of this name.
    one_step(&world, "python3 -S get.py plain api.example.test /v1", "{net: '*.example.test'}");
    world.sh(&format!("http_proxy=http://ada:a%40b@127.0.0.1:{open} flowsmith run -w flow"));
    let head = served.lock().unwrap().pop().unwrap();
    assert!(
        head.starts_with("GET http://api.example.test/v1 ") && head.contains("Basic YWRhOmFAYg==")
    );

    one_step(&world, scripts[4], &scope);
    world.run("flowsmith run -w flow").exits(1).says(&format!("/v1\", \"127.0.0.1:{closed}\"]}}"));
    world.until_no_process_is_left();
}

#[test]
fn a_limit_that_the_sandbox_cannot_enforce_is_refused_before_anything_runs() {
    for (means, flags, needs, words) in [
        ("landlock", "", "{net: example.com}", "`net`, which Landlock cannot"),
        ("landlock", "--dry-run", "{'fs:read': in}", "`fs:read`, which Landlock cannot"),
        ("off", "", "{'fs:write': out}", "a run with no sandbox cannot"),
        (
            "bubblewrap",
            "--tier full-access",
            "{'fs:write': false}",
            "Leave out `--tier full-access`",
        ),
    ] {
        let world = fenced(means);
        world.workflow(&format!(
            "isolation: none\nsteps: [{{id: a, run: touch ran}}, {{id: b, run: 'true', needs: {needs}}}]"
        ));
        world
            .run(&format!("flowsmith run -w flow {flags}"))
            .exits(1)
            .says("the step b")
            .says(words);
        assert!(!world.repo.join("ran").exists());
    }
}

#[test]
fn an_action_stays_in_its_scopes_and_its_folder_even_with_no_sandbox() {
    let world = fenced("off");
    let ((open, _), (closed, unserved)) = (listener(), listener());
    world.sh("mkdir out elsewhere; ln -s ../elsewhere out/link; ln -s ../made out/dangling");
    let save = |scope: &str, port: u16, path: &str| {
        world.workflow(&format!(
            "isolation: none\nargs: {{url: {{type: string}}, to: {{type: string}}}}\nsteps:\n\
             - {{id: a, action: http.request, with: {{url: '{{{{ args.url }}}}', save_to: '{{{{ args.to }}}}'}},\n   \
             needs: {{net: ['127.0.0.1:{open}'], 'fs:write': [{scope}]}}}}"
        ));
        world.run(&format!(
            "flowsmith run -w flow --arg url=http://127.0.0.1:{port}/ --arg to=\"{path}\""
        ))
    };
    save("out", open, "out/new/file").exits(0);
    assert_eq!(world.sh("cat out/new/file"), "served");
    save("out", closed, "out/file").exits(1).says(&format!("\"127.0.0.1:{closed}\"]"));
    for path in ["outer", "out/../a.txt", "out/link/file", "out/dangling"] {
        save("out", open, path).exits(1).says("`fs:write` does not allow");
    }
    for (scope, path) in
        [("", "../file"), ("", ".git/file"), ("/", "$HOME/file"), ("/", "$FLOWSMITH_HOME/file")]
    {
        save(scope, open, path).exits(1).says("may not write");
    }
    assert_eq!(
        world.sh("find \"$ROOT\" -name file -o -name made -o -name outer | wc -l; cat a.txt"),
        "1\nold"
    );
    assert_eq!(unserved.lock().unwrap().len(), 0);
}

#[test]
fn a_step_uses_only_its_namespaces_of_memory() {
    let world = world();
    world.sh("flowsmith memory store -k a --value 'Retries wait a second.' --namespace open
              flowsmith memory store -k b --value 'Retries are rare in billing.' --namespace closed");
    let act = |action: &str, with: &str| {
        world.workflow(&format!(
            "isolation: none\nsteps: [{{id: a, action: memory.{action}, with: {{{with}}}, needs: {{memory: open}}}}]"
        ));
        world.run("flowsmith run -w flow")
    };
    act("search", "query: retries").exits(0);
    let log = world.sh("flowsmith logs r1");
    assert!(log.contains("a second") && !log.contains("billing"), "{log}");
    act("read", "key: b, namespace: \"{{ 'closed' }}\"")
        .exits(1)
        .says(r#"{memory: ["open", "closed"]}"#);
    act("store", "key: c, value: v").exits(1).says("does not allow default");
}

/// Records its arguments, and runs what a container would, as the client does with `--env NAME`.
const DOCKER: &str = r#"#!/bin/sh
printf '%s\n' "$@" >> "$ROOT/docker.args"
[ "$1" = run ] || exit 0
[ -e "$ROOT/broken" ] && echo 'Unable to find image' >&2 && exit 125
until [ "$1" = -- ]; do shift; done
shift 2; exec /bin/sh "$@"
"#;

fn with_docker(program: &str) -> World {
    let world = fenced("docker, image: example/tools");
    world.write("../bin/docker", program);
    world.sh("chmod +x ../bin/docker");
    world
}

#[test]
fn docker_gets_the_fence_as_mounts_and_no_value_and_its_container_ends_with_the_step() {
    let world = with_docker(DOCKER);
    world.sh("echo test-secret-in-docker | flowsmith credentials set KEY; mkdir out");
    one_step(
        &world,
        "echo {{ credentials.KEY }} > out/file",
        "{credentials: KEY, 'fs:write': out}",
    );
    world.sh("flowsmith run -w flow");
    assert_eq!(world.sh("cat out/file"), "test-secret-in-docker");
    let (args, repo) = (world.sh("cat ../docker.args"), world.repo.display());
    for words in [
        "--network\nnone\n".into(),
        "--env\nKEY\n".into(),
        "--\nexample/tools\n".into(),
        format!("\"source={repo}\",\"target={repo}\",readonly\n"),
        format!("\"source={repo}/out\",\"target={repo}/out\"\n"),
    ] {
        assert!(args.contains(&words), "{words} is missing from {args}");
    }
    assert_eq!(args.matches("--mount").count(), 3, "with its private folder: {args}");
    assert!(!args.contains("test-secret"));

    one_step(&world, "touch started; sleep 600", "[net]");
    world.sh(": > ../docker.args; flowsmith run -w flow --detach");
    until("it runs", || world.repo.join("started").exists());
    world.sh("flowsmith abort r2");
    let name = world.sh("grep -m1 ^flowsmith- ../docker.args");
    until("it is removed", || world.sh("tail -3 ../docker.args") == format!("rm\n--force\n{name}"));
    assert!(!world.sh("cat ../docker.args").contains("--network"));
    world.until_no_process_is_left();
}

#[test]
fn a_docker_that_fails_never_falls_back() {
    let world = with_docker("#!/bin/sh\necho 'The engine is down' >&2; exit 1\n");
    one_step(&world, "touch ran", "[]");
    world.run("flowsmith run -w flow").exits(1).says("The engine is down").says("sandbox.use");
    world.write("../bin/docker", DOCKER);
    world
        .run("touch ../broken; flowsmith run -w flow")
        .exits(1)
        .says("Docker cannot run")
        .says("Unable to find");
    world.run("rm ../bin/docker; flowsmith run -w flow").exits(1).says("not on the PATH");
    assert!(!world.repo.join("ran").exists());
}
