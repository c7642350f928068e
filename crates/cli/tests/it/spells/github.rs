//! All of MoFlo's `github` actions in one spell, with the real `gh` against the mock.

use flowsmith_testkit::github::{GitHub, Protection};

use super::*;

const SPELL: &str = r##"
name: ship
arguments:
  issue: { type: number, required: true }
  admin: { type: boolean, default: false }
steps:
  - { id: repo, type: github, config: { action: repo-info } }
  - { id: ticket, type: github, config: { action: issue-fetch, issue: "{args.issue}", fields: [number, title, labels, state] } }
  - id: edit
    type: github
    config: { action: issue-edit, issue: "{ticket.number}", body: "@a.txt", labels: { add: [doing], remove: ["{ticket.labels.0.name}"] } }
  - id: open
    type: github
    config:
      { action: pr-create, title: "{ticket.title}", body: "Closes #{args.issue}", head: work, base: "{repo.defaultBranchRef.name}" }
  - { id: tag, type: github, config: { action: label, pr: "{open.prNumber}", labels: { add: [ready] } } }
  - { id: found, type: github, config: { action: pr-find, head: work } }
  - id: land
    type: github
    config: { action: pr-merge, pr: "{found.prs.0.number}", mergeMethod: squash, admin: "{args.admin}" }
  - id: tell
    type: github
    config:
      action: comment
      issue: "{args.issue}"
      body: "{repo.owner.login} {ticket.state} {edit.updated} {found.count} {land.merged} {open.prUrl}"
"##;

#[test]
fn a_spell_carries_an_issue_to_a_merged_pull_request_and_stops_at_protection() {
    let mut world = world();
    world.sh("git switch -qc work; echo new > a.txt; git commit -qam work; git switch -q main");
    let hub = GitHub::serving(&mut world);
    let title = "--web $(touch marker) {args.issue} 分页";
    hub.issue(title, "old");
    hub.label(1, "to do");
    hub.protect("main", Protection { reviews: 1, ..Default::default() });

    cast(&world, SPELL, "--arg issue=1 --dry-run").exits(0).says("github.merge");
    assert_eq!(hub.requests().len(), 0);
    cast(&world, SPELL, "--arg issue=1").exits(1).says("held by the branch protection of main");
    assert_eq!(hub.git(&["show", "main:a.txt"]), "old");

    cast(&world, SPELL, "--arg issue=1 --arg admin=true").exits(0);
    assert_eq!(hub.git(&["log", "--all", "--format=%s"]), format!("{title} (#2)\nfirst"));
    let (issue, pulls) = (hub.get(1), hub.pulls());
    assert_eq!(
        [&issue["state"], &issue["body"], &issue["labels"][0]["name"]],
        ["closed", "@a.txt", "doing"]
    );
    assert_eq!((pulls.len(), text(&pulls[0]["labels"][0]["name"])), (1, "ready"));
    assert_eq!(hub.comments(1), [format!("acme OPEN true 1 true {}", hub.url(2))]);
    assert_eq!(world.sh("git status --short"), "");
}

#[test]
fn a_stored_token_signs_in_the_step_that_names_it_and_no_other() {
    let mut world = world();
    let hub = GitHub::serving(&mut world);
    let token = world.env.remove(std::ffi::OsStr::new("GH_TOKEN")).unwrap();
    world.sh(&format!("printf %s {} | flowsmith credentials set GH_TOKEN", token.display()));
    world.workflow(
        "steps:
  - { id: named, action: github.repo, needs: { credentials: [GH_TOKEN], net: [api.github.localhost] } }
  - { id: other, action: github.repo }",
    );
    let run = world.run("flowsmith run -w flow --json").json();
    assert_eq!(
        [&step(&run, "named")["status"], &step(&run, "other")["status"]],
        ["done", "failed"]
    );
    assert_eq!(hub.requests(), ["GET /repos/acme/api"; 2]);
    world.run("flowsmith status r1").says("answered 401");
}
