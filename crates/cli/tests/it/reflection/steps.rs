//! The actions of a workflow that use memory and search.

use super::*;

#[test]
fn steps_store_read_and_search_and_later_steps_use_what_they_give() {
    let world = world();
    world.write("重试 net.py", "def retry_delay(attempt):\n    return 2 ** attempt\n");
    world.sh("git add -A; git commit -qm retry");
    let yaml = r#"steps:
  - { id: before, action: memory.read, with: { key: deploy, namespace: ops } }
  - id: keep
    action: memory.store
    with: { key: deploy, namespace: ops, value: "{{ task }}", tags: [ops, "{{ project }}"], ttl: 1d, everyone: true }
  - { id: after, action: memory.read, with: { key: "{{ steps.keep.key }}", namespace: ops } }
  - { id: like, action: memory.search, with: { query: deploys need the tunnel, limit: 2 } }
  - { id: code, action: code.search, with: { query: retry delay, only: code, limit: 1 } }
  - id: tell
    agent: "{{ [steps.before.found, steps.after.value, steps.like.count, steps.like.results[0].key, steps.code.results[0].path] }} {{ steps.code.output }}"
"#;
    world.workflow(&format!("\u{feff}{}", yaml.replace('\n', "\r\n")));
    world.run("flowsmith run -w flow 'Deploys need the tunnel: $(up) {{ x }}'").exits(0);
    let prompt = world.prompts()[0]["prompt"].clone();
    let given = r#"[false,"Deploys need the tunnel: $(up) {{ x }}",1,"deploy","重试 net.py"] 重试 net.py:1-2"#;
    assert!(text(&prompt).contains(given) && text(&prompt).contains("2 ** attempt"), "{prompt}");
    let kept = &list(&world, "memory list")[0];
    assert_eq!([&kept["origin"]["source"], &kept["origin"]["run"]], ["step", "r1"]);
    assert!(
        kept["tags"].as_array().unwrap().contains(&"api".into()) && kept["expires_at"].is_u64()
    );
    world.run("flowsmith logs r1 --step like").exits(0).says("- deploy: Deploys need the tunnel");
}

#[test]
fn a_steps_learning_follows_the_runs_branch() {
    let world = world();
    world.workflow(
        r#"steps:
  - { id: code, run: "echo {{ task }} >> a.txt" }
  - { id: keep, action: memory.store, with: { key: "{{ task }}", value: "Mind the {{ task }}." } }
  - { id: review, gate: {} }
  - { id: land, action: git.merge }
  - { id: late, action: memory.store, with: { key: late, value: Releases are tagged by hand. } }
"#,
    );
    world.run("flowsmith run -w flow cache").exits(3);
    world.run("flowsmith run -w flow lockfile").exits(3);
    assert_eq!(reaches(&world), ["cache branch", "lockfile branch"]);
    world.sh("flowsmith approve g1; flowsmith wait r1; flowsmith discard r2");
    assert_eq!(reaches(&world), ["cache everyone", "late everyone", "lockfile hidden"]);
}

#[test]
fn among_several_repositories_a_memory_step_needs_one() {
    let world = world();
    world.sh("git clone -q . ../web");
    world.workflow("steps: [{id: get, action: memory.read, with: {key: k}}]");
    world.run("flowsmith run -w flow --repo . --repo ../web").exits(1).says("needs one project");
}

pub fn survives_a_crash(moment: &str) {
    let world = world();
    world.workflow(
        r#"isolation: none
steps:
  - { id: keep, action: memory.store, with: { key: port, value: The port is 8080. } }
  - { id: tell, run: 'echo {{ steps.keep.key }} >> "$ROOT/told"' , idempotent: true }
"#,
    );
    let start = format!("FLOWSMITH_CRASH_AT=act.{moment} flowsmith daemon start --json");
    let first = world.run(&start).exits(0).json()["pid"].as_u64();
    world.sh("flowsmith run -w flow --detach");
    let run = world.run("flowsmith wait r1 --json").exits(0).json();
    assert_ne!(world.daemon(), first, "{moment}");
    assert_eq!(step(&run, "keep")["attempts"], 1, "{moment}");
    assert_eq!(
        (reaches(&world), world.sh("cat ../told")),
        (vec!["port everyone".into()], "port".into())
    );
}
