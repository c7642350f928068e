use expect_test::{Expect, expect};

use crate::*;

#[track_caller]
fn check(spell: &str, expected: Expect) {
    expected.assert_eq(&plan(spell).unwrap_err().to_string());
}

#[test]
fn every_problem_is_reported_by_the_spell_s_own_place_and_words() {
    check(
        "\
mofloLevel: memory
schedule: { cron: '* * * * *', interval: 1h }
arguments: { n: { type: int } }
steps:
  - { id: a, type: bsah, config: {} }
  - { id: a, type: bash, config: { comand: ls } }
  - { type: wait, config: { duration: 1 } }
  - { id: b, type: bash, mofloLevel: full, config: { command: ls, timeout: soon } }
  - { id: c, type: slack, config: { action: post-message, text: hi }, capabilities: { shell: [] } }
  - { id: d, type: memory, config: { action: write, namespace: n, key: k }, retry: { attempts: 0 } }
  - { id: e, type: condition, config: { if: x, then: nowhere, else: in } }
  - { id: f, type: loop, config: { over: files }, steps: [{ id: in, command: ls }] }
  - { id: g, type: greet, config: { times: many } }
  - { id: h, type: broken, config: {} }
  - { id: i, command: rm x, capabilities: { shell: [git], nett: [], 'fs:read': ['{args.n}'] } }
",
        expect![[r#"
            broken.yaml:2:14: {inputs.x}: "inputs" has no "x"
            broken.yaml:3:5: no tool or connector named "fax"
            spell.yaml:2:11: a schedule takes exactly one of: cron, interval, at
            spell.yaml:3:25: no type of argument named "int"; expected one of: string, number, boolean, string[]
            spell.yaml:5:20: no step type, custom step or connector named "bsah"; did you mean "bash"?
            spell.yaml:6:5: another step already has the id "a"
            spell.yaml:6:36: unknown key "comand" in a bash step; did you mean "command"?
            spell.yaml:7:5: a step needs an "id"
            spell.yaml:8:38: "full" exceeds the spell's mofloLevel, "memory"
            spell.yaml:8:76: "timeout" is a number of milliseconds, up to a year
            spell.yaml:9:35: a slack step that does "post-message" needs "channel"
            spell.yaml:9:87: a slack step cannot have "shell"; it can have: credentials, net
            spell.yaml:10:36: a memory step that does "write" needs "value"
            spell.yaml:10:96: expected a whole number from 1 to 101
            spell.yaml:11:54: no step named "nowhere"; expected one of: a, a, b, c, d, e, f, g, h, i
            spell.yaml:11:69: "in" is in another list of steps; a jump neither enters nor leaves a loop or a parallel step
            spell.yaml:12:42: "over" is a list, or a variable that holds one
            spell.yaml:13:35: a greet step needs "who"
            spell.yaml:13:44: the input "times" is of type number, and "many" is not
            spell.yaml:15:23: the step's scope of "shell" allows only commands that start with: git
            spell.yaml:15:59: no capability named "nett"; did you mean "net"?
            spell.yaml:15:81: a scope is known before the run, so it takes no variable"#]],
    );
}

#[test]
fn a_reference_must_have_a_value_where_it_stands() {
    check(
        "\
arguments: { name: { type: string } }
steps:
  - { id: build, command: 'echo {later.stdout} {build.stdout} {args.nmae}' }
  - { id: later, command: 'echo {biuld.stdout} {build.stdot} {loop.item} {gone.exitCode}' }
  - id: both
    type: parallel
    steps:
      - { id: one, command: ls, output: first }
      - { id: two, command: 'echo {first.stdout}' }
  - { id: after, type: wait, config: { duration: '{delay}' } }
  - { id: ask, type: agent, config: { prompt: 'Use {credentials.KEY} {one.stdout} {both.stepOutputs.three}' } }
  - { id: send, command: 'curl -u {credentials.KEY}' }
  - { id: more, command: 'curl -u {credentials.KEY}', capabilities: { net: [] } }
",
        expect![[r#"
            spell.yaml:3:27: {args.nmae}: no argument named "nmae"; did you mean "name"?
            spell.yaml:3:27: {build.stdout}: "build" does not end before this step starts
            spell.yaml:3:27: {later.stdout}: "later" does not end before this step starts
            spell.yaml:4:27: {biuld.stdout}: nothing is named "biuld"; did you mean "build"?
            spell.yaml:4:27: {build.stdot}: "build" has no "stdot"; did you mean "stdout"?
            spell.yaml:4:27: {gone.exitCode}: nothing is named "gone"
            spell.yaml:4:27: {loop.item}: no loop around this step has a variable "item"
            spell.yaml:9:29: {first.stdout}: "first" does not end before this step starts
            spell.yaml:10:50: {delay} names no argument, earlier step or variable of a loop
            spell.yaml:11:47: the credential KEY would be stored or shown here; it can go in a command, a condition, or a step that reaches a service
            spell.yaml:11:47: {both.stepOutputs.three}: no step in it is named "three"; expected one of: one, two
            spell.yaml:12:26: a command gets only the credentials that it declares; add `capabilities: { credentials: [KEY] }` to the step
            spell.yaml:13:26: a command gets only the credentials that it declares; add `credentials: [KEY]` to the step's capabilities"#]],
    );
}

#[test]
fn what_the_engine_finds_is_placed_in_the_spell_too() {
    check(
        "\
arguments: { n: { type: number, default: many } }
steps:
  - { name: a, command: ls, depends_on: b }
  - { name: b, command: ls, depends_on: [a, z] }
  - { id: c, type: memory, capabilities: { memory: [ours] }, config: { action: read, namespace: theirs, key: k } }
",
        expect![[r#"
            spell.yaml:1:42: the argument "n" is of type number, and "many" is not
            spell.yaml:4:45: depends_on forms a cycle: b → a → b
            spell.yaml:4:45: no step named "z"; did you mean "a"?
            spell.yaml:5:5: "theirs" is outside the step's scope of `memory`"#]],
    );
}

#[test]
fn what_is_only_likely_wrong_is_a_warning() {
    let spell = r#"
arguments: { files: { type: string, required: true } }
schedule: { interval: 1h }
steps:
  - { id: a, command: 'git -C . commit -m x && git push' }
  - { id: b, command: 'gh pr list; git stash', capabilities: { git: [] } }
  - { id: c, command: 'git log; git stash list; git tag; curl --version; echo git push' }
  - { id: d, type: bash, continueOnEror: true, config: { command: 'for f in {files}; do echo {file}; done', cwd: x } }
  - { id: e, type: condition, config: { if: "{a.stdout} == 'x' && 1" } }
"#;
    converted(spell);
    expect![[r#"
        spell.yaml:3:11: this schedule has no effect, as "files" is required; add `args: { files: VALUE }` to it
        spell.yaml:5:23: this runs `git push`, and may not use the network or write the repository; add `capabilities: { net: [], git: [] }` to the step
        spell.yaml:6:23: this runs `gh`, and may not use the network; add `net: []` to the step's capabilities
        spell.yaml:8:26: "continueOnEror" has no effect in a step; did you mean "continueOnError"?
        spell.yaml:8:67: {files} is one word here, whatever it holds; to split it, write $(echo {files})
        spell.yaml:8:67: {file} is no variable here, and stays as it is; did you mean "files"?
        spell.yaml:8:109: "cwd" has no effect in a bash step
        spell.yaml:9:45: a condition is one comparison, with ==, !=, >=, <=, > or <; all after the first is text
        spell.yaml:9:45: quotes in a condition are compared too; put them on both sides or on neither"#]].assert_eq(&warned(spell));
}

#[test]
fn a_spell_past_a_limit_is_refused() {
    let many = |count, step: &dyn Fn(usize) -> String| {
        let steps: Vec<_> = (1..=count).map(step).collect();
        plan(&format!(
            "steps: [{{id: s0, type: prompt, config: {{message: m}}}}, {}]",
            steps.join(", ")
        ))
    };
    let says = |result: Result<Plan, Problems>, words| {
        assert!(result.unwrap_err().to_string().contains(words))
    };
    says(many(1000, &|n| format!("{{id: s{n}, type: wait, duration: 1}}")), "at most 1000 steps");
    says(
        many(101, &|n| format!("{{id: s{n}, type: condition, if: x, then: s101}}")),
        "at most 100 jumps",
    );
    let doubling = |n: usize| {
        format!("{{id: s{n}, type: prompt, message: '{{s{0}.message}}{{s{0}.message}}'}}", n - 1)
    };
    says(many(30, &doubling), "more than 64 KB");
    let targets = ["s4", "s1", "s1", "s2"];
    says(
        many(4, &|n| format!("{{id: s{n}, type: condition, if: x, then: {}}}", targets[n - 1])),
        "a third jump",
    );
}
