use flowsmith_engine::Kind;
use minijinja::{Environment, context, syntax::SyntaxConfig};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::*;

/// None of these makes a variable, alone or with others.
#[rustfmt::skip]
const MARKUP: &[&str] = &[
    "{", "}", "{{", "}}", "{%", "%}", "{#", "#}", "{% endraw %}", "{% raw %}", "{{ credentials.X }}", "{print}", "${v}",
    "{}", "-", " ", "\n", "\t", "\r", "'", "\"", "\\", ": ", "#", "项", "\u{85}", "null", "1.0", "|", "<<'E'\n", "\nE\n",
];
const REFERENCES: &[&str] = &[
    "{v}",
    "{args.v.0}",
    "{s-0}",
    "{s-1.stdout}",
    "{s-2.iterationOutputs}",
    "{item}",
    "{env.X}",
    "{credentials.X}",
];

fn text(words: Vec<&'static str>) -> impl Strategy<Value = String> {
    prop::collection::vec(select(words), 0..7).prop_map(|words| format!("a{}", words.concat()))
}

fn step() -> impl Strategy<Value = Value> {
    let kinds = vec![
        "bash",
        "agent",
        "condition",
        "prompt",
        "memory",
        "slack",
        "greet",
        "jira",
        "loop",
        "parallel",
    ];
    let text = text([MARKUP, REFERENCES].concat());
    (select(kinds), text, 0..3, any::<bool>()).prop_map(|(kind, text, to, flag)| {
        let mut step = json!({"type": kind, "continueOnError": flag, "config": {
            "command": text, "prompt": text, "if": text, "then": format!("s-{to}"), "message": text, "default": text,
            "action": if kind == "memory" { "write" } else { "post-webhook" }, "namespace": "n", "key": "k",
            "value": {"text": text}, "text": text, "who": text, "over": [text], "failFast": flag,
        }});
        if flag {
            let check = json!({"command": text, "hint": text, "severity": "warning", "resolutions": [{"label": text}]});
            step["preflight"] = json!([check]);
        }
        step
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_that_holds_no_variable_comes_through_as_it_is(before in text(MARKUP.into()), after in text(MARKUP.into())) {
        let after = &after[1..];
        let prompt = format!("{before}{{v}}{after}");
        let spell = json!({"arguments": {"v": {}}, "steps": [{"id": "s", "type": "agent", "config": {"prompt": prompt}}]});
        converted(&spell.to_string());
        let plan = plan(&spell.to_string()).unwrap();
        let Kind::Agent(agent) = &plan.steps[1].kind else { panic!("{plan:?}") };
        let mut jinja = Environment::new();
        jinja.set_syntax(SyntaxConfig::builder().keep_trailing_newline(true).build().unwrap());
        let rendered = jinja.render_str(&agent.prompt, context! { args => context! { v => "{{ 1 }}" } }).unwrap();
        prop_assert_eq!(rendered, format!("{before}{{{{ 1 }}}}{after}"));
    }

    #[test]
    fn what_lowers_loads_and_converts_to_the_same_plan(mut steps in prop::collection::vec((step(), step()), 3)) {
        let steps: Vec<_> = steps.iter_mut().enumerate().map(|(n, (step, inner))| {
            (step["id"], inner["id"]) = (format!("s-{n}").into(), format!("in {n}").into());
            inner["config"]["then"] = Value::Null;
            inner["steps"] = json!([{"name": format!("last{n}"), "command": "ls"}]);
            step["steps"] = json!([inner]);
            step.clone()
        }).collect();
        let spell = json!({"arguments": {"v": {}}, "steps": steps}).to_string();
        if lower(&source("spell", &spell), &tree(&spell), &custom).is_ok() {
            converted(&spell);
        }
    }
}
