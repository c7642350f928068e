//! The shipped spells, each cast by its name.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::{Shutdown, TcpListener},
};

use flowsmith_testkit::services::{Dovecot, Slack};

use super::{tools::with_programs, *};

fn by_name(world: &World, words: &str) -> Said {
    world.run(&format!("flowsmith spell cast -n {words}"))
}

#[test]
fn nightly_tests_remember_their_last_pass() {
    let world = with_programs(world());
    by_name(&world, "nt").exits(1).says("No tests were found");
    let tests = "nightly-tests --arg 'command=cat a.txt && true'";
    by_name(&world, tests).exits(0).says("The tests pass");
    let commit = world.sh("rm a.txt; git rev-parse --short HEAD");
    by_name(&world, tests).exits(1).says("No such file").says(&format!(" at {commit}."));
}

#[test]
fn stale_branches_are_listed_and_only_merged_ones_are_deleted() {
    let world = with_programs(world());
    world.sh("git branch done; git switch -qc old
        GIT_COMMITTER_DATE=2020-02-03T12:00:00Z git commit -q --allow-empty -m old; git switch -q main");
    let branches = || world.sh("git branch --format '%(refname:short)'");
    by_name(&world, "stale-branches").exits(0).says("2020-02-03 old").says("done");
    assert_eq!(branches(), "done\nmain\nold");
    by_name(&world, "sb --arg delete=true").exits(0);
    assert_eq!(branches(), "main\nold");
}

#[test]
fn the_reports_tell_of_the_repository() {
    let world = with_programs(world());
    by_name(&world, "todo").exits(0).says("Notes: 0.");
    world.sh("printf 'TODO a\\nFIXME b\\nTODOS\\n' > '项 目.txt'; git add .; git commit -qm 'add notes'; touch loose");
    by_name(&world, "todo-report")
        .exits(0)
        .says("Notes: 2. At the last report: 0.")
        .says("2  项 目.txt");
    by_name(&world, "standup").exits(0).says(" add notes").says("?? loose");
    by_name(&world, "standup --arg author=nobody").exits(0).says("none");
}

/// The address of a registry of one package. npm posts its question compressed, so that is left unread.
fn registry(advisories: Value) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (mut request, mut line) = (BufReader::new(&stream), String::new());
            request.read_line(&mut line).unwrap();
            let package = json!({"name": "left", "versions": {"1.0.0": {}}});
            let body = if line.starts_with("POST") { &advisories } else { &package };
            let _ = write!(&stream, "HTTP/1.0 200 OK\r\n\r\n{body}");
            let _ = stream.shutdown(Shutdown::Write);
            let _ = io::copy(&mut request, &mut io::sink());
        }
    });
    address
}

#[test]
fn an_audit_fails_on_a_finding_of_its_level() {
    let advisory = json!({"left": [{
        "id": 1, "url": "https://example.com/1", "title": "Leaks keys", "severity": "moderate", "vulnerable_versions": "<2",
    }]});
    let mut world = with_programs(world());
    world.env.insert("npm_config_registry".into(), registry(advisory).into());
    world.env.insert("npm_config_update_notifier".into(), "false".into());
    by_name(&world, "dependency-audit").exits(1).says("There is no lock file");
    let root = json!({"dependencies": {"left": "1.0.0"}});
    let lock = json!({"lockfileVersion": 3, "packages": {"": root, "node_modules/left": {"version": "1.0.0"}}});
    world.write("package.json", &root.to_string());
    world.write("package-lock.json", &lock.to_string());
    by_name(&world, "da").exits(0).says("Lock files: 1. With findings, or not audited: 0.");
    by_name(&world, "da --arg level=low").exits(1).says("Leaks keys").says("or not audited: 1.");
}

#[test]
fn mail_is_summed_up_for_slack_and_an_empty_inbox_starts_no_agent() {
    let (mut world, imap, slack) = (with_programs(world()), Dovecot::start(), Slack::start());
    world.agent(json!([{"do": [{"say": "Li wants the invoice."}]}]));
    world.env.insert("IMAP_USER".into(), Dovecot::USER.into());
    world.env.insert("IMAP_PASSWORD".into(), Dovecot::PASSWORD.into());
    world.env.insert("SLACK_WEBHOOK_URL".into(), slack.webhook().into());
    world.env.insert("SSL_CERT_FILE".into(), imap.authority().into());
    let digest = format!("mail-digest --arg host=127.0.0.1 --arg port={}", imap.tls_port);
    by_name(&world, &digest).exits(0);
    assert!(world.prompts().is_empty());
    imap.deliver(
        world.sh("date +%s").parse().unwrap(),
        "From: li@example.com\nSubject: Invoice\n\nPlease send it.",
    );
    by_name(&world, &digest).exits(0);
    assert!(text(&world.prompts()[0]["prompt"]).contains("Please send it."));
    assert_eq!(
        slack.posted().iter().map(|it| text(&it["text"])).collect::<Vec<_>>(),
        ["Li wants the invoice."]
    );
}
