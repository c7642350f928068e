//! Registries as data, and the rows that they give.

use expect_test::expect;
use serde_json::json;

use super::*;

fn extend(registry: Registry, entries: Value) -> Result<Registry, Faults> {
    registry.extend(serde_json::from_value(entries).unwrap())
}

fn registry() -> Registry {
    let entries = json!([
        {"id": "plan", "kind": "Orchestrator", "layer": 1, "presence": {"built_in": true}, "depends_on": "talk"},
        {"id": "talk", "kind": "discipline", "layer": 3, "presence": {"built_in": true}},
        {"id": "judge", "layer": 3, "trigger": "debate, 辩论", "presence": {"skill": "judges"}, "excludes": ["TALK"]},
        {"id": "web", "layer": "4", "trigger": ["url"], "presence": {"mcp": "fetch", "program": ["curl"]}},
        {"id": "shots", "layer": 4, "presence": {"program": "chrome"}, "depends_on": ["web"], "routing": "A | B"},
    ]);
    extend(Registry::default(), entries).unwrap()
}

fn survey(
    registry: &Registry,
    task: &str,
    without: &[String],
) -> Result<Vec<CapabilityRow>, String> {
    let skills = ["kit:Judges", "pdf", "slides"].map(|it| (it.into(), "A skill.".into())).into();
    let installed =
        Installed { skills, servers: BTreeSet::new(), has_program: &|it| it == "chrome" };
    registry.survey(task, without, &installed)
}

#[test]
fn keywords_dependencies_and_exclusions_decide_the_rows() {
    expect![[r#"
        The task calls for 5 of 7 capabilities.

        | Capability | State | Use |
        |---|---|---|
        | judge | present | It is the skill `judges`. |
        | web | missing | It needs the MCP server `fetch` or the program `curl`. |
        | shots | missing | It depends on web, which is missing. |
        | pdf | unlisted | A skill. |

        Built in: plan.

        Not called for: talk.

        Other installed skills: slides."#]]
    .assert_eq(&matrix(&survey(&registry(), "先辩论再读这些URLs的PDF", &[]).unwrap()));
    let rows = survey(&registry(), "Undebated curling", &["SHOTS".into()]).unwrap();
    let applying: Vec<_> = rows.iter().filter(|it| it.applies).map(|it| &it.id).collect();
    assert_eq!(applying, ["plan", "talk"]);
    assert!(survey(&registry(), "", &["none".into()]).unwrap_err().contains("none"));
}

#[test]
fn a_later_file_changes_only_the_fields_that_it_has() {
    let changed =
        extend(registry(), json!([{"id": "WEB", "presence": {"program": "chrome"}}])).unwrap();
    let rows = survey(&changed, "No keyword", &[]).unwrap();
    assert_eq!(
        (rows[3].state, rows[3].applies, rows[3].layer),
        (CapabilityState::Present, false, 4)
    );
    assert!(matrix(&rows).contains("| present | A \\| B It is the program `chrome`. |"));
}

#[test]
fn an_unsound_registry_is_refused_with_every_fault() {
    let entries = json!([
        {"id": "loop", "kind": "orchestrator", "layer": 2, "presence": {"built_in": true}, "depends_on": "plan"},
        {"id": "talk", "depends_on": ["loop", "gone"]},
        {"id": "own", "layer": 6, "presence": {"program": "./run me"}, "excludes": "plan"},
        {"id": "own"},
        {"name": "Nameless"},
    ]);
    expect![[r#"
        own is listed twice
        an entry has no `id`
        plan depends on itself
        talk depends on itself
        talk depends on the orchestrator loop; an orchestrator calls disciplines and tools, and nothing calls it
        talk depends on gone, which is not listed
        loop depends on itself
        loop depends on the orchestrator plan; an orchestrator calls disciplines and tools, and nothing calls it
        own needs a `layer` from 1 to 5
        own has the program `./run me`; give only a name to look for on PATH
        own excludes plan, which it cannot do without"#]]
    .assert_eq(&extend(registry(), entries).unwrap_err().join("\n"));
}
