//! Prerequisites, preflight checks and saved answers.

use super::*;

#[test]
fn all_that_is_missing_is_named_before_any_step_runs() {
    let world = world();
    let spell = r#"
prerequisites:
  - { name: Git, detect: { type: command, command: git } }
  - { name: Fax, description: It's needed., docsUrl: "https://example.com/fax", detect: { type: command, command: faxer } }
  - { name: Region, detect: { type: env, key: REGION } }
steps:
  - { id: a, command: 'echo $REGION > out', prerequisites: [{ name: Notes, detect: { type: file, path: my notes } }] }
"#;
    cast(&world, spell, "")
        .exits(1)
        .says("Fax: the program faxer is not installed. It's needed. https://example.com/fax")
        .says("the variable REGION is not set")
        .says("there is no my notes");
    assert_eq!(world.sh("ls"), "a.txt");
    world.write("../spell.yaml", &spell.replace("faxer", "sh"));
    world.sh("touch 'my notes'; REGION=north flowsmith spell cast -f ../spell.yaml");
    assert_eq!(out(&world), "north");
}

#[test]
fn a_failed_preflight_check_stops_the_run_or_offers_its_resolutions() {
    let world = world();
    let spell = r#"
steps:
  - { id: first, command: echo first >> out }
  - id: second
    command: cat a.txt >> out
    preflight:
      - { name: No lock, command: test -e lock, expectExitCode: 1, hint: Remove it. }
      - { name: Minor, command: "false", severity: warning }
      - name: Clean
        command: git diff --quiet
        severity: warning
        resolutions: [{ label: Stash it, command: git stash }, { label: Go on }]
"#;
    let committed = world.sh("cat a.txt; touch lock; echo edited > a.txt");
    cast(&world, spell, "").exits(1).says("The check \"No lock\" failed. Remove it.");
    world.sh("rm lock");
    cast(&world, spell, "").exits(1).says("The check \"Clean\" failed.");
    assert_eq!(world.sh("ls"), "a.txt");
    world.run("flowsmith run -w ../spell.yaml").exits(3).says("Stash it: git stash");
    world.sh("flowsmith answer g1 'Stash it'; flowsmith wait r3");
    assert_eq!(out(&world), format!("first\n{committed}"));
}

#[test]
fn a_saved_answer_and_a_secret_prerequisite_come_from_the_store_and_are_kept_nowhere() {
    let world = world();
    let spell = r#"
prerequisites: [{ name: Token, detect: { type: env, key: SHOP_TOKEN }, format: jwt }]
steps:
  - { id: ask, type: prompt, config: { message: Your PIN, saveAs: SHOP_PIN } }
  - { id: use, command: 'echo {ask.response} $SHOP_TOKEN {ask.fromStore} | tee out' }
  - { id: other, command: 'env | grep -c SHOP_ >> out || true' }
"#;
    let store = |name: &str, value: &str| {
        world.sh(&format!("printf {value} | flowsmith credentials set {name}"))
    };
    store("SHOP_TOKEN", "head1.body22.seal333");
    let refused = cast(&world, spell, "").says("SHOP_PIN");
    assert_ne!(refused.code, Some(0));
    store("SHOP_PIN", "pin-80417");
    let said = cast(&world, spell, "").exits(0);
    assert_eq!(out(&world), "pin-80417 head1.body22.seal333 true\n0");
    assert!(!said.to_string().contains("80417"), "{said}");
    world.run("grep -rlE 'pin-80417|body22' \"$FLOWSMITH_HOME\"").exits(1);
}
