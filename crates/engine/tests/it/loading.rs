use std::collections::BTreeMap;

use expect_test::expect;
use serde_json::{Value, json};

use crate::sim::plan;

const SCHEMA: &str = include_str!("../../../../workflows/schema.json");

fn problems(yaml: &str) -> String {
    plan(yaml, &["api"]).unwrap_err().to_string()
}

#[test]
fn every_problem_of_a_file_is_reported_with_its_place() {
    let yaml = "\
version: 2
args: { n: { type: integer, default: many } }
steps:
  - { id: a, rnu: ls }
  - { id: a, run: ls, check: ls }
  - { id: b, agent: { prompt: '{{ tsak }} {{ item }}', use: cladue, tier: root } }
  - { id: c, run: 'echo {{ steps.z.output }} {{ args.m }} {{ steps.b.okay }}', retry: -1 }
  - { id: d, gate: { send_back: e }, timeout: soon }
  - { id: e, agent: { prompt: Go., schema: { type: 7 } }, project: web }
  - { id: f, run: '{{ 1 +', parallel: true }
  - { id: g, repeat: { max: 3 }, steps: [] }
  - { id: h, call: story }
  - id: i
    run: {{ task }}
";
    expect![[r#"
        flow.yaml:1:10: this Flowsmith reads version 1 of the workflow format
        flow.yaml:2:38: the argument "n" is of type integer, and "many" is not
        flow.yaml:4:14: unknown key "rnu" in a step; did you mean "run"?
        flow.yaml:5:11: another step already has the id "a"
        flow.yaml:5:23: a step cannot be both "run" and "check"
        flow.yaml:6:31: "item" has a value only inside for_each
        flow.yaml:6:31: no variable named "tsak"; did you mean "task"?
        flow.yaml:6:61: no agent named "cladue"; did you mean "claude"?
        flow.yaml:6:75: `root` is not one of: read-only, workspace-write, full-access
        flow.yaml:7:19: no argument named "m"; did you mean "n"?
        flow.yaml:7:19: no field of a step named "okay"; expected one of: ok, status, output, data, exit_code, attempts, error, lanes, stderr, timed_out, item, index
        flow.yaml:7:19: no step named "z"; did you mean "a"?
        flow.yaml:7:87: expected a whole number from 0 to 100
        flow.yaml:8:33: "e" does not run before this gate
        flow.yaml:8:47: expected a time of up to a year, such as 30s or 10m
        flow.yaml:9:44: not a valid JSON Schema: 7 is not valid under any of the schemas listed in the 'anyOf' keyword
        flow.yaml:9:68: no project named "web"; expected one of: api
        flow.yaml:10:19: syntax error: unexpected end of input, expected expression
        flow.yaml:10:29: "parallel" goes on a step that has "steps"
        flow.yaml:11:22: repeat needs "until" and "max"
        flow.yaml:11:41: "steps" is empty
        flow.yaml:12:20: story needs "title" under "with""#]].assert_eq(&problems(yaml.split("  - id: i").next().unwrap()));
    expect!["flow.yaml:14:11: put quotes around text that starts with {{"]
        .assert_eq(&problems(yaml));
}

#[test]
fn files_that_are_no_workflow_or_past_a_limit_are_refused() {
    let many: String = (0..5001).map(|n| format!("\n- {{id: s{n}, run: x}}")).collect();
    let files = [
        String::new(),
        "- a list".into(),
        "steps: [{id: a, run: x, run: y}]".into(),
        "isolation: none\nsteps: [{id: a, action: git.merge}]".into(),
        format!("steps: {}", "[".repeat(10_000)),
        format!("steps:{many}"),
        "#".repeat((1 << 20) + 1),
    ];
    expect![[r#"
        flow.yaml:1:1: a workflow needs "steps" or "stages"
        flow.yaml:1:1: a workflow must be a map of keys and values
        flow.yaml:1:25: duplicate mapping key `run` is not allowed here
        flow.yaml:2:25: git.merge has nothing to merge with "isolation: none"
        flow.yaml:1:263: nested more than 64 levels deep
        flow.yaml:2:3: a workflow has at most 5000 steps
        flow.yaml:1:1: the file is larger than 1 MB"#]]
    .assert_eq(&files.map(|yaml| problems(&yaml)).join("\n"));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let clean = include_str!("../../../../workflows/default.yaml");
    assert_eq!(
        plan(&format!("\u{feff}\n{clean}\n").replace('\n', "\r\n"), &["api"]),
        plan(clean, &["api"])
    );
}

#[test]
fn arguments_are_read_as_people_type_them() {
    let args = "args: {ticket: {type: integer}, dry_run: {type: boolean, default: true}, tags: {type: list, default: []}, v: {default: 1.10}}";
    let plan = plan(&format!("{args}\nsteps: [{{id: a, run: x}}]"), &["api"]).unwrap();
    let invoke = |words: &str| {
        let flags: Vec<_> = words.split(' ').map(String::from).collect();
        plan.invoke("", &BTreeMap::new(), &flags).map(|it| json!([it.task, it.args]))
    };
    let args = json!({"ticket": 12, "dry_run": false, "tags": ["a", "b"], "v": "1.10"});
    assert_eq!(invoke("--ticket 12 --no-dry-run task --tags=a,b"), Ok(json!(["task", args])));
    expect![[r#"
        the argument "ticket" is required
        --ticket needs a value
        the argument "ticket" is of type integer, and "x" is not
        the workflow "flow" has no argument "--tiket"; did you mean "--ticket"?"#]]
    .assert_eq(
        &["task", "--ticket", "--ticket x", "--tiket 1"]
            .map(|words| invoke(words).unwrap_err())
            .join("\n"),
    );
}

/// The keys that the loader offers when it meets an unknown one.
fn keys_offered(yaml: &str) -> Vec<String> {
    let problems = problems(yaml);
    let list = problems.lines().find_map(|line| line.split_once("expected one of: ")).unwrap().1;
    let mut keys: Vec<_> = list.split(", ").map(String::from).collect();
    keys.sort();
    keys
}

fn maps_of(schema: &Value) -> Vec<Vec<String>> {
    let own = schema["properties"].as_object().map(|map| map.keys().cloned().collect());
    let inner = schema
        .as_object()
        .into_iter()
        .flat_map(|map| map.values())
        .chain(schema.as_array().into_iter().flatten());
    own.into_iter().chain(inner.flat_map(maps_of)).collect()
}

#[test]
fn the_published_schema_has_the_loaders_keys_and_takes_our_workflows() {
    let schema: Value = serde_json::from_str(SCHEMA).unwrap();
    let steps = [
        "qqqqq: 1",
        "agent: {qqqqq: 1}",
        "gate: {qqqqq: 1}",
        "repeat: {qqqqq: 1}, steps: []",
        "run: x, retry: {qqqqq: 1}",
    ];
    let tops = [
        "qqqqq: 1",
        "args: {a: {qqqqq: 1}}",
        "budget: {qqqqq: 1}",
        "launch: [{qqqqq: 1}]",
        "stages: [{qqqqq: 1}]",
        "stages: [design]\nhooks: [{qqqqq: 1}]",
    ]
    .map(String::from);
    for yaml in tops.into_iter().chain(steps.map(|step| format!("steps: [{{id: a, {step}}}]"))) {
        assert!(maps_of(&schema).contains(&keys_offered(&yaml)), "{yaml}");
    }

    assert_eq!(
        schema["$defs"]["step"]["properties"]["action"]["enum"],
        json!(flowsmith_engine::Action::WORDS)
    );

    let validator = jsonschema::validator_for(&schema).unwrap();
    let folders = ["../../workflows", "../../workflows/parts", "tests/it/workflows"]
        .map(|folder| std::fs::read_dir(folder).unwrap());
    let paths = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = paths
        .filter(|path| path.extension().is_some_and(|it| it == "yaml"))
        .filter(|path| !path.ends_with("capabilities.yaml"))
        .map(|path| std::fs::read_to_string(path).unwrap());
    for yaml in files {
        plan(&yaml, &["api"]).unwrap();
        validator.validate(&flowsmith_engine::from_yaml("file", &yaml).unwrap()).unwrap();
    }
    assert!(!validator.is_valid(&json!({"steps": [{"id": "a", "rnu": "x"}]})));
}

#[test]
fn a_character_that_only_looks_like_a_space_or_a_colon_is_named() {
    let cases = [
        ("name:\u{a0}a\nsteps: []", "flow.yaml:1:6: U+00A0 only looks like a space"),
        ("steps:\n  - id：a", "flow.yaml:2:7: U+FF1A only looks like a colon"),
        ("steps:\n  - id: a\n\u{3000}  run: x", "flow.yaml:3:1: U+3000 only looks like a space"),
    ];
    for (yaml, words) in cases {
        assert!(problems(yaml).contains(words), "{}", problems(yaml));
    }
    plan("steps:\n  - id: a\n    agent: |\n      note：分页\u{a0}", &["api"]).unwrap();
}
