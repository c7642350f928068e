//! `flowsmith github`, with the real `gh` against the mock, and the real actionlint.

use flowsmith_testkit::github::{GitHub, Protection, programs};

use crate::*;

const CI: &str = ".github/workflows/ci.yml";
const PROTECTION: &str = "repos/acme/api/branches/main/protection";

fn published() -> (World, GitHub) {
    let mut world = checked_world();
    let hub = GitHub::serving(&mut world);
    (world, hub)
}

#[test]
fn the_workflow_of_every_stack_prepares_it_runs_its_checks_and_passes_actionlint() {
    const NODE: (&str, &str) =
        ("package.json", "\u{feff}{\r\n\"scripts\": {\"test\": \"vitest\"}}");
    const COREPACK: &str =
        "actions/setup-node|npm install --global --force corepack && corepack enable";
    const TEST: (&str, &str) = ("tests/test_a.py", "");
    const OWN: &str = "setup: make deps\r\nchecks:\r\n  - \"echo '${{ secrets.A }}' # 页: x\"\r\n  - 'true'\r\n  - |\r\n    a\r\n    b\r\n";
    let cases: &[(&[(&str, &str)], String)] = &[
        (&[NODE], "actions/setup-node|npm install|npm test".into()),
        (&[NODE, ("package-lock.json", ""), (".nvmrc", "")], "actions/setup-node|npm ci|npm test".into()),
        (&[NODE, ("pnpm-lock.yaml", "")], format!("{COREPACK}|pnpm install --frozen-lockfile|pnpm test")),
        (&[NODE, ("yarn.lock", "")], format!("{COREPACK}|yarn install --frozen-lockfile|yarn test")),
        (&[NODE, ("bun.lock", "")], "actions/setup-node|oven-sh/setup-bun|bun install --frozen-lockfile|bun run test".into()),
        (&[("Cargo.toml", ""), ("rust-toolchain.toml", "")], "rustup toolchain install|cargo test".into()),
        (&[("Cargo.toml", "[workspace]"), ("go.mod", "")], "actions/setup-go|cargo test --workspace|go test ./...".into()),
        (
            &[TEST, ("pyproject.toml", "[project]"), ("requirements.txt", "")],
            "actions/setup-python|python3 -m pip install pytest|python3 -m pip install -r requirements.txt -e .|python3 -m pytest".into(),
        ),
        (&[TEST, ("uv.lock", "")], "astral-sh/setup-uv|uv sync --locked --all-extras|uv run pytest".into()),
        (
            &[TEST, ("poetry.lock", ""), (".python-version", "")],
            "actions/setup-python|pipx install poetry|poetry install|poetry run pytest".into(),
        ),
        (&[("justfile", "test:")], "extractions/setup-just|just test".into()),
        (
            &[NODE, (".flowsmith/config.yaml", OWN)],
            "actions/setup-node|make deps|echo '${{ '$' }}{{ secrets.A }}' # 页: x|true|a\nb".into(),
        ),
    ];
    let world = world();
    for (at, (files, expected)) in cases.iter().enumerate() {
        files.iter().for_each(|(name, text)| world.write(&format!("../stacks/{at}/{name}"), text));
        let yaml = world.sh(&format!(
            "cd ../stacks/{at}; git init -q -b 'c++'; flowsmith github ci >&2; cat {CI}"
        ));
        let workflow: Value = flowsmith_engine::from_yaml(CI, &yaml).unwrap();
        let steps = workflow["jobs"]["checks"]["steps"].as_array().unwrap().iter();
        let steps = steps
            .map(|it| it["run"].as_str().or_else(|| text(&it["uses"]).split('@').next()).unwrap());
        assert_eq!(steps.collect::<Vec<_>>().join("|"), format!("actions/checkout|{expected}"));
        assert_eq!(workflow["permissions"], json!({"contents": "read"}));
        assert_eq!(workflow["on"]["push"]["branches"], json!([r"c\+\+"]));
    }
    let lint = format!("'{}/actionlint' ../stacks/*/{CI}", programs().display());
    world.sh(&lint);
    world
        .run(&format!("sed -i s/runs-on/run-on/ ../stacks/0/{CI}; {lint}"))
        .exits(1)
        .says("run-on");
}

#[test]
fn a_different_workflow_is_replaced_only_when_asked() {
    let world = world();
    world.run("flowsmith github ci").exits(1).says("has no checks");
    world.run("echo '{,}' > package.json; flowsmith github ci").exits(2).says("not valid JSON");
    world.sh("rm package.json");
    world.config("checks: [make test]");
    world.run("flowsmith github ci --dry-run; test ! -e .github").exits(0).says("- run: make test");
    let change = |flags: &str| {
        world.run(&format!("flowsmith github ci --json {flags}")).exits(0).json()["workflow"]["change"].clone()
    };
    assert_eq!(change(""), "create");
    let ours = world.sh(&format!("cat {CI}"));
    world.write(CI, &format!("\u{feff}# Mine\r\n\r\n{}", ours.replace('\n', "\r\n")));
    assert_eq!(change(""), "none");

    world.sh("rm -r .github");
    world.write(".github/workflows/ci.yaml", "name: Mine");
    world.run("flowsmith github ci --yes").exits(1).says("ci.yaml has another workflow");
    world.run("flowsmith github ci --file ../x.yml").exits(2).says("without a folder");
    assert_eq!([change("--dry-run --force"), change("--file more.yml")], ["replace", "create"]);
    assert_eq!(world.sh("cat .github/workflows/ci.yaml"), "name: Mine");
    assert_eq!(change("--force"), "replace");
    assert_eq!(world.sh("cat .github/workflows/ci.yaml"), ours);
    world
        .run("mv .github ../away; ln -s ../away .github; flowsmith github ci --force")
        .exits(1)
        .says("link");
    assert_eq!(world.daemon(), None);
}

#[test]
fn setup_is_shown_first_requires_its_own_job_and_then_has_nothing_to_do() {
    let (world, hub) = published();
    world.run("flowsmith github settings --dry-run").exits(0).says("No check will be required");
    world.run("flowsmith github setup --dry-run").exits(0).says("none → checks");
    world.run("flowsmith github setup").exits(1).says("Protection of main").says("--yes");
    assert_eq!((hub.writes().len(), world.sh("git status --short")), (0, String::new()));

    assert_eq!(world.run("flowsmith github setup --yes --json").exits(0).json()["applied"], true);
    let rules = hub.protection("main");
    assert_eq!(rules["required_status_checks"]["contexts"], json!(["checks"]));
    assert_eq!(rules["allow_force_pushes"]["enabled"], false);
    assert_eq!(hub.settings()["delete_branch_on_merge"], true);
    world.run("flowsmith github setup").exits(0).says("is up to date");
    world.run("flowsmith github settings").exits(0).says("Protection of main: nothing to change");
    assert_eq!(hub.writes().len(), 2);
}

#[test]
fn stricter_rules_stay_as_they_are() {
    let (world, hub) = published();
    let people = json!({"users": ["bob"], "teams": ["core"], "apps": []});
    let strict = json!({
        "required_status_checks": {"strict": true, "checks": [{"context": "lint", "app_id": 7}, {"context": "any", "app_id": -1}]},
        "required_pull_request_reviews":
            {"required_approving_review_count": 2, "require_code_owner_reviews": true, "dismissal_restrictions": people},
        "restrictions": people, "enforce_admins": true, "required_linear_history": true, "lock_branch": true,
    });
    world.write("../strict.json", &strict.to_string());
    world.sh(&format!("gh api -X PUT {PROTECTION} --input ../strict.json"));
    hub.set("allow_squash_merge", false);
    let mut expected = hub.protection("main");
    let required = &mut expected["required_status_checks"];
    required["contexts"].as_array_mut().unwrap().push("test".into());
    required["checks"].as_array_mut().unwrap().push(json!({"context": "test", "app_id": null}));
    world.sh("flowsmith github settings --yes --check test --reviews 1");
    assert_eq!(
        (hub.protection("main"), &hub.settings()["allow_squash_merge"]),
        (expected, &json!(false))
    );
}

#[test]
fn settings_that_cannot_be_applied_as_shown_change_nothing() {
    let (world, hub) = published();
    let (request, same) = (format!("GET /{PROTECTION}"), hub.clone());
    hub.before(&request, || {});
    hub.before(&request, move || {
        same.protect("main", Protection { reviews: 2, ..Default::default() })
    });
    world.run("flowsmith github settings -y").exits(1).says("changed since the plan was made");
    world.run("flowsmith github setup -y --branch absent").exits(1).says("Push absent first");
    hub.set("private", true);
    world.run("flowsmith github setup -y").exits(1).says("--no-protection");
    assert_eq!((hub.writes().len(), world.sh("git status --short")), (0, String::new()));
    world.sh("flowsmith github settings -y --no-protection --squash-only");
    assert_eq!(hub.settings()["allow_merge_commit"], false);
    hub.set("permissions", json!({"admin": false}));
    world.run("flowsmith github settings -y").exits(1).says("only an administrator");
}
