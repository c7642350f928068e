//! Staged runs and races, from the command line alone.

mod race;
mod real;
mod terminal;

use flowsmith_testkit::world::until;

use crate::{grants::two_repositories, *};

const DESIGN: &str = "# Paging\n\n## api\nAdd pages.\n\n## web\nShow them.";
const START: &str = "flowsmith run 'Add 分页' -w standard --repo . --repo ../web";

fn report(findings: Value) -> String {
    format!("```json\n{}\n```", json!({"summary": "I read it all.", "findings": findings}))
}

fn says(when: &str, words: &str) -> Value {
    json!({"when": when, "do": [{"say": words}]})
}

/// The projects `api` and `web`, and an agent for every stage of `standard`. The turns in `first` come before its own.
fn staged(first: &[Value]) -> World {
    let world = world();
    two_repositories(&world);
    let usual = [
        says("Your lens is", &report(json!([]))),
        says("stage \"Requirement\"", "Lists need pages."),
        says("stage \"Design\"", DESIGN),
        json!({"when": "stage \"Develop\"", "do": [{"shell": "echo new >> a.txt"}, {"say": "Built."}]}),
        says("", "Heard."),
    ];
    world.agent([first, &usual].concat().into());
    world
}

/// Runs a script, and gives the run once it waits again.
#[track_caller]
fn then(world: &World, script: &str) -> Value {
    world.run(&format!("{{ {script}; }} >&2; flowsmith wait r1 --json")).exits(3).json()
}

/// The kind and the stage or step of the run's first gate.
fn waits_at(run: &Value) -> String {
    format!(
        "{} {}",
        text(&run["gates"][0]["kind"]),
        run["gates"][0]["step"].as_str().unwrap_or("-")
    )
}

fn told(world: &World, words: &str) -> Vec<String> {
    let all = world.prompts().into_iter().map(|it| text(&it["prompt"]).to_owned());
    all.filter(|prompt| prompt.contains(words)).collect()
}

#[test]
fn flags_tailor_the_stages_and_hooks() {
    let world = staged(&[]);
    world.second_agent("other", json!([]));
    world.workflow(
        "args: { ticket: { type: integer } }\nstages: [requirement, design, develop, test, review]\nhooks:
  - { id: lint, when: after-stage, stage: develop, run: 'true' }
  - { id: notes, when: after-run, prompt: 'Note {{ args.ticket }}.' }",
    );
    let start = "flowsmith run Paging -w flow --repo . --repo ../web --dry-run --ticket 7 \
        --stages design,review,develop,test --without Test,lint --use design=other:big --use Develop/WEB=other \
        --use review/security=:small --use hook:notes=other --in design=api --lenses security,Correctness \
        --set design.gate=false --set develop.tier=full-access --auto --landing merge";
    let plan = world.sh(start);
    let rows: Vec<_> = plan.split("\n\n").nth(1).unwrap().lines().map(|it| &it[2..]).collect();
    expect_test::expect![[r#"
        design      stage   other:big       read-only; in api; forge-docs/design.md; contract
        review      stage   scripted        read-only; lenses correctness, security
          security  lane    scripted:small
        develop     stage   scripted        full-access; a lane in api, web
          web       lane    other
        notes       hook    other           read, grep
        changed     action  git.changed
        checks      action  project.checks
        approve     gate    approval
        land        action  git.merge"#]]
    .assert_eq(&rows.join("\n"));
    assert!(plan.contains("design, review, develop; going on by itself between gates"), "{plan}");
    let plan = world.run(&format!("{start} --no-auto --json")).exits(0).json();
    assert_eq!(json!([plan["auto"], plan["stages"][0]["projects"]]), json!([false, ["api"]]));
}

#[test]
fn a_wrong_choice_starts_nothing_and_says_what_would_do() {
    let world = staged(&[]);
    for (flags, words) in [
        ("--stages desing", "design"),
        ("--without requirement,design,develop,test,review", "at least one stage"),
        ("--use design", "as in design=codex"),
        ("--use design=", "as in design=codex"),
        ("--use design=nobody", "no agent named \"nobody\""),
        ("--use design/api=scripted", "no lanes"),
        ("--use hook:lint=scripted", "no hook named \"lint\""),
        ("--in develop=app", "no project named \"app\""),
        ("--in develop=", "needs a project"),
        ("--lenses speed", "is not one of: correctness"),
        ("--lenses design=security", "is no review"),
        ("--set design.gate=perhaps", "true or false"),
        ("--set design.colour=red", "tier, gate, scope"),
        ("--landing email", "pull-request"),
    ] {
        world.run(&format!("{START} {flags}")).exits(2).says(words);
    }
    world.sh("flowsmith workspace create");
    for command in [START, "flowsmith workspace merge w1"] {
        world.run(&format!("{command} --landing pull-request")).exits(1).says("`gh`");
    }
    world.run("flowsmith run Paging --stages design").exits(2).says("stage");
    assert_eq!(world.run("flowsmith status --json").json()["runs"], json!([]));
}

#[test]
fn a_slip_at_a_gate_changes_nothing() {
    let world = staged(&[]);
    world.run(&format!("{START} --stages design,develop")).exits(3).says("flowsmith next r1");
    for (command, code, words) in [
        ("next s1", 2, "a gate id like g1"),
        ("next g9", 1, "no stage waits at g9"),
        ("next r1 --skip app", 2, "It has api, web."),
        ("next r1 --skip api --skip web", 2, "every project is skipped"),
        ("say r1 ' '", 2, "the message is empty"),
        ("say r1 Hello --lane api", 2, "no lane \"api\""),
        ("document r1 plan", 1, "forge-docs/design.md"),
        ("findings r1", 1, "no review's report"),
        ("fix r1 1", 1, "no review's report"),
        ("auto r1 perhaps", 2, "on, off"),
        ("rewind r1 develop", 1, "has not reached"),
        ("diff r1 --entrant 1", 2, "is no race"),
    ] {
        let said = world.run(&format!("flowsmith {command} --json")).exits(code).says(words);
        assert!(said.json()["error"]["message"].is_string(), "{said}");
    }
    world.run("EDITOR=false flowsmith next r1 --edit").exits(1).says("nothing was sent");
    let slip = "TMPDIR=$ROOT EDITOR=\"sed -i 's/@@@ note/My note./'\" flowsmith next r1 --edit";
    world.run(slip).exits(2).says("`@@@ note` is missing").says("What you wrote is kept in");
    assert_eq!(world.sh("grep -h 'My note' ../handover-*"), "My note.");
    assert_eq!((text(&world.status("r1")["gates"][0]["id"]), world.prompts().len()), ("g1", 1));
}

#[test]
fn an_edited_design_note_and_brief_reach_the_lane_that_is_left() {
    let world = staged(&[]);
    let run = world.run(&format!("{START} --stages design,develop,test --json")).exits(3).json();
    assert_eq!(world.sh("flowsmith document r1"), DESIGN);
    let file = text(&run["documents"][0]["file"]);
    std::fs::write(file, "## api\nAdd cursors.\n").unwrap();
    world.run("flowsmith next r1").exits(1).says("has no section for web");
    std::fs::write(file, "\u{feff}## api\r\nAdd cursors.\r\n\r\n## web\r\nNo change.\r\n").unwrap();
    let document = world.run("flowsmith document r1 Design.md --json").exits(0).json();
    assert_eq!(document["text"], "## api\nAdd cursors.\n\n## web\nNo change.");

    let edit = "EDITOR=\"sed -i 's/Be brief/Be 简短/'\" flowsmith next r1 -m 'Be brief.' --brief 'API=a=b' --edit";
    world.run(edit).exits(0).says("Left design for develop, which skips web.");
    world.run("flowsmith wait r1").exits(3).says("Stage 2 of 3: Develop").says("api: Built.");
    let [prompt] = &told(&world, "stage \"Develop\"")[..] else { panic!("one lane works") };
    for words in ["Your project is api", "Be 简短.", "\na=b\n", "Add cursors."] {
        assert!(prompt.contains(words), "{words}: {prompt}");
    }
    world.run("flowsmith logs r1 --step develop").exits(0).says("Built.");
    let run = then(&world, "flowsmith next g2 --no-skip web --skip api");
    let lanes = &run["stages"][2]["workers"];
    assert_eq!([&lanes[0]["status"], &lanes[1]["status"]], ["skipped", "done"]);
}

#[test]
fn a_follow_up_prints_each_reply_and_leaves_the_stage_ready() {
    let crash =
        json!({"when": "Crash", "do": [{"error": {"code": 1, "message": "Out of order."}}]});
    let world = staged(&[crash, says("Why?", "Because.")]);
    world.config("checks: [grep -q new a.txt]");
    world.run(&format!("{START} --stages develop")).exits(3);
    let said = world.run("flowsmith say r1 'Why?'").exits(0).says("flowsmith next r1");
    assert_eq!(said.stdout, "api:\nBecause.\nweb:\nBecause.\n");
    let said = world.run("flowsmith say r1 'And?' --lane WEB --json").exits(0).json();
    let [reply] = &said["replies"].as_array().unwrap()[..] else { panic!("{said}") };
    assert_eq!([&reply["lane"], &reply["text"]], ["web", "Heard."]);
    assert_eq!(waits_at(&said), "stage develop");
    assert_eq!(world.sh("flowsmith ask r1 'Why?'"), "Because.");
    assert_eq!(world.status("r1")["gates"], said["gates"]);
    assert_eq!(world.in_worktree("r1", "cat a.txt"), "old\nnew");
    world.run("flowsmith say r1 Crash --lane api").exits(1).says("Out of order.");
}

#[test]
fn a_follow_up_to_a_working_agent_waits_its_turn_and_may_end_in_a_doubt() {
    let slow = json!({"when": "stage \"Develop\"", "do": [
        {"shell": "until test -e go; do sleep 0.01; done"},
        {"say": "Built."},
    ]});
    let world = staged(&[says("Sure?", "DOUBT: There is no list."), slow]);
    world.run(&format!("{START} --stages design,develop --in develop=api")).exits(3);
    world.sh("flowsmith next r1");
    until("the agent works", || world.prompts().len() == 2);
    let said = std::thread::scope(|scope| {
        let say = scope.spawn(|| world.run("flowsmith say r1 'Sure?'"));
        until("it is queued", || world.sh("flowsmith status r1").contains("1 queued"));
        world.in_worktree("r1", "touch go");
        say.join().unwrap()
    });
    assert_eq!(said.exits(3).says("(doubt at develop [api])").stdout, "DOUBT: There is no list.\n");
}

#[test]
fn findings_hold_the_run_and_go_to_the_lane_that_they_are_about() {
    let findings = json!([
        {"file": "api/a.txt", "severity": "note", "title": "A dull name", "detail": "Rename it."},
        {"file": "web/a.txt", "line": 2, "severity": "blocker", "title": "No limit", "detail": "Cap it."},
    ]);
    let mut first = says("Your lens is security", &report(findings));
    first["once"] = true.into();
    let world = staged(&[first]);
    world
        .run(&format!("{START} --stages develop,review --lenses security,conventions --auto"))
        .exits(3)
        .says("Review: must-fix, 2 findings")
        .says("flowsmith next r1 --anyway");
    world.run("flowsmith next r1").exits(1).says("flowsmith fix r1");
    world.run("flowsmith findings r1").exits(0).says("1. blocker  web/a.txt:2").says("Cap it.");
    world.run("flowsmith fix r1 1,3").exits(2).says("no finding 3");

    let run = then(&world, "flowsmith fix r1 1 -m 'At 100.'");
    let [prompt] = &told(&world, "A review found")[..] else { panic!("one lane mends") };
    assert!(prompt.starts_with("At 100.") && prompt.contains("Your project is web"), "{prompt}");
    assert!(prompt.contains("No limit") && !prompt.contains("A dull name"), "{prompt}");
    assert_eq!(waits_at(&run), "approval approve");
    assert_eq!(world.run("flowsmith findings r1 --json").json()["verdict"], "can-merge");
    world.run("flowsmith next r1").exits(1).says("It waits at g2 (approval)");
}

#[test]
fn a_doubt_goes_back_to_the_design_and_the_other_lane_is_reused() {
    // A doubt lets no other step start, so it waits for the other lane's.
    let doubt = json!({"when": "Your project is web", "once": true, "do": [
        {"shell": "until grep -q new ../api/a.txt; do sleep 0.01; done"},
        {"say": "DOUBT: There is no list to page."},
    ]});
    let world = staged(&[says("Add the list.", &DESIGN.replace("Show", "List")), doubt]);
    world.run(&format!("{START} --stages design,develop --auto")).exits(3);
    world
        .run("flowsmith next r1; flowsmith wait r1")
        .exits(3)
        .says("(doubt at develop [web])")
        .says("There is no list to page.");
    until("the other lane is done", || {
        step(&world.status("r1"), "develop-agent")["status"] == "done"
    });
    let run = then(&world, "flowsmith send-back g2 -m 'Add the list.'");
    assert_eq!(
        (waits_at(&run), text(&run["stages"][1]["status"])),
        ("stage design".into(), "stale")
    );
    assert_eq!(waits_at(&then(&world, "flowsmith next r1")), "approval approve");
    let status = world.sh("flowsmith status r1");
    let lane = |name: &str| status.lines().find(|line| line.contains(&format!("  ✓ {name} ")));
    assert!(lane("api").unwrap().ends_with("reused"), "{status}");
    assert!(lane("web").unwrap().ends_with("scripted"), "{status}");
}

#[test]
fn a_pause_holds_a_follow_up_and_auto_goes_on_to_the_next_gate() {
    let world = staged(&[]);
    world.run(START).exits(3);
    world.run("flowsmith pause r1").exits(0).says("The run is paused");
    world.run("flowsmith pause r1").exits(1).says("flowsmith resume r1");
    world.run("flowsmith say r1 'Shorter.'").exits(3).says("queued, and has no reply yet");
    assert_eq!(world.prompts().len(), 1);
    assert_eq!(waits_at(&then(&world, "flowsmith resume r1")), "stage requirement");
    assert_eq!(told(&world, "Shorter.").len(), 1);
    assert_eq!(waits_at(&then(&world, "flowsmith auto r1 ON")), "stage design");
    assert_eq!(
        waits_at(&then(&world, "flowsmith auto r1 off; flowsmith next r1")),
        "stage develop"
    );
    world.run("flowsmith status").exits(0).says("develop 3/5");
}
