//! Spells, lowered and loaded by the engine. What they do when run is tested with the real binary.

mod lowering;
mod problems;
mod properties;

use flowsmith_engine::{Catalog, Node, Plan, Problems, Source, from_yaml, load};
use flowsmith_spell::{Custom, is_spell, lower, to_yaml, warnings};

const GREET: &str = "\
name: greet
inputs:
  who: { type: string, required: true }
  times: { type: number, default: 2 }
actions:
  - command: echo {inputs.who} {inputs.times}
  - { tool: http, action: post, params: { url: 'https://example.com/', body: { who: '{inputs.who}' } } }
  - { tool: jira, action: create, params: { title: 'Hello {inputs.who}' } }
";

fn source(name: &str, text: &str) -> Source {
    Source { label: format!("{name}.yaml"), name: name.into(), text: text.into() }
}

fn custom(kind: &str) -> Option<Custom> {
    match kind {
        "greet" => Some(Custom::Step(source(kind, GREET))),
        "broken" => Some(Custom::Step(source(
            kind,
            "actions:\n  - command: echo {inputs.x}\n  - { tool: fax }",
        ))),
        "jira" => Some(Custom::Connector),
        _ => None,
    }
}

fn tree(text: &str) -> Node {
    from_yaml("spell.yaml", text.trim_start_matches('\u{feff}')).unwrap()
}

fn plan(text: &str) -> Result<Plan, Problems> {
    let none = |_: &str, _: &Source| Err(String::new());
    let catalog = Catalog {
        find: &none,
        stage: &none,
        lower: &|source, top| is_spell(top).then(|| lower(source, top, &custom)),
        hooks: &[],
        tailoring: &Default::default(),
        agents: &["claude", "codex"],
        projects: &["api"],
    };
    load(&source("spell", text), &catalog)
}

/// The workflow's text, which must load to the spell's own plan.
#[track_caller]
fn converted(text: &str) -> String {
    let direct = plan(text).unwrap_or_else(|problems| panic!("{problems}\n{text}"));
    let yaml = to_yaml(&lower(&source("spell", text), &tree(text), &custom).unwrap());
    assert!(!is_spell(&tree(&yaml)), "{yaml}");
    let mut again = plan(&yaml).unwrap_or_else(|problems| panic!("{problems}\n{yaml}"));
    // A schedule knows its line, which is another in the other file.
    if let Some((again, direct)) = again.schedule.as_mut().zip(direct.schedule.as_ref()) {
        again.line = direct.line;
    }
    assert_eq!(again, direct, "{yaml}");
    yaml
}

fn warned(text: &str) -> String {
    warnings(&source("spell", text), &tree(text), &custom).join("\n")
}
