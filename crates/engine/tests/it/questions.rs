use std::collections::BTreeMap;

use flowsmith_engine::run::{Effect, Input};
use flowsmith_protocol::{Answer, GateId};

use crate::sim::{Sim, plan};

const ASKS: &str = "\
steps:
  - { id: first, run: x }
  - { id: ask, gate: { question: Where?, options: [here, \"{{ ['a', 'b'] }}\"], default: '{{ task }}' } }
  - { id: say, run: 'echo {{ steps.ask.output }}' }
";

fn said(sim: &Sim) -> String {
    let (_, Effect::Command { shell, .. }) = sim.waiting("say") else { panic!("no command") };
    shell.shown().into()
}

#[test]
fn a_question_takes_its_default_for_an_approval_or_no_words() {
    let text = |text: &str| Answer::Text { text: text.into() };
    let approve = Answer::Approve { anyway: false, digest: None, message: None };
    for (answer, wanted) in
        [(approve, "echo the task"), (text(" "), "echo the task"), (text("3"), "echo b")]
    {
        let mut sim = Sim::new(ASKS, &["api"]);
        sim.play(&["finish first"]);
        assert_eq!(sim.run.view(Vec::new()).gates[0].default.as_deref(), Some("the task"));
        sim.feed(Input::Answer(GateId(1), answer)).unwrap();
        assert_eq!(said(&sim), wanted);
    }
}

#[test]
fn an_unattended_run_takes_a_default_and_waits_where_there_is_none() {
    let mut sim = Sim::new(ASKS, &["api"]);
    sim.as_if(|spec| spec.unattended = true).play(&["finish first"]);
    assert_eq!(said(&sim), "echo the task");

    let mut sim = Sim::new(&ASKS.replace(", default: '{{ task }}'", ""), &["api"]);
    sim.as_if(|spec| spec.unattended = true).play(&["finish first"]);
    assert_eq!(sim.run.view(Vec::new()).gates.len(), 1);
}

#[test]
fn an_argument_keeps_to_its_options() {
    let yaml = "\
args:
  mode: { options: [fast, Full], required: false }
  size: { type: number, options: [1, 2.5], default: 1 }
  tags: { type: list, options: [a, b], required: false }
steps: [{ id: a, run: x }]
";
    let plan = plan(yaml, &["api"]).unwrap();
    let given = |flags: &[&str]| {
        let flags: Vec<_> = flags.iter().map(ToString::to_string).collect();
        plan.invoke("", &BTreeMap::new(), &flags).map(|it| serde_json::to_string(&it.args).unwrap())
    };
    assert_eq!(given(&[]).unwrap(), r#"{"mode":"","size":1,"tags":[]}"#);
    let all = ["--mode=FULL", "--size=2.50", "--tags=b,a"];
    assert_eq!(given(&all).unwrap(), r#"{"mode":"Full","size":2.5,"tags":["b","a"]}"#);
    let refusal = r#"the argument "mode" is one of "fast", "Full", and "slow" is not"#;
    assert_eq!(given(&["--mode=slow"]).unwrap_err(), refusal);
    assert!(given(&["--tags=a,c"]).is_err());
}

#[test]
fn delays_grow_to_their_most_and_a_wait_can_be_worked_out() {
    let yaml = "\
steps:
  - { id: pause, wait: '{{ 2 * 3 }}s' }
  - { id: a, run: x, retry: { max: 3, delay: 1s, growth: 3, max_delay: 5s } }
";
    let mut sim = Sim::new(yaml, &["api"]);
    sim.play(&[]);
    let mut times = Vec::new();
    for _ in 0..4 {
        let sleep = |(_, effect): (_, &Effect)| {
            if let Effect::Sleep { until } = effect { Some(*until) } else { None }
        };
        let until = sim.run.effects().find_map(sleep);
        let seconds = until.map_or(0, |until| (until - sim.now) / 1000);
        times.push(seconds);
        sim.play(&[&format!("pass {seconds}"), "fail a"]);
    }
    assert_eq!(times, [6, 1, 3, 5]);
}

#[test]
fn a_value_can_be_sliced() {
    let yaml = "steps: [{ id: a, run: x }, { id: say, run: 'echo {{ steps.a.output[:2] }} {{ task[1:-1] }}' }]";
    assert_eq!(said(Sim::new(yaml, &["api"]).play(&["finish a abcdef"])), "echo ab he tas");
}
