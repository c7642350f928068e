//! What a stage, a reviewer and a hook are given, and that they get no further.

use flowsmith_testkit::{
    model::{Request, Step},
    real::{Rig, isolated},
};

use crate::{
    sandbox::{MEANS, fenced},
    tools::as_text,
    workspaces::Desk,
    *,
};

const DESIGN: &str = "## api\nAdd pages.\n\n## web\nShow them.";
const NO_FINDINGS: &str = "```json\n{\"summary\": \"Fine.\", \"findings\": []}\n```";
const START: &str = "flowsmith run -w flow Paging --repo . --repo ../web --json";
const STAGES: &str = "version: 1\nauto: true\nstages:
  - { id: design, title: Design, prompt: Plan., tier: read-only, document: forge-docs/design.md, contract: true }
  - { id: build, title: Build, prompt: Do it., projects: [api] }\n";

/// Makes the repositories `api` and `web`, each with `a.txt`.
pub(crate) fn two_repositories(world: &World) {
    world.sh("mkdir ../web; for it in api web; do cd ../$it; test -d .git && continue
        git init -q -b main; echo old > a.txt; git add -A; git commit -qm first; done");
}

/// Runs a script in the folder that holds the worktrees of `r1`.
#[track_caller]
fn at_the_root(world: &World, script: &str) -> String {
    world.in_worktree("r1", &format!("cd ..; {script}"))
}

#[track_caller]
fn assert_only_api_changed(world: &World, files: &str) {
    assert_eq!(at_the_root(world, "cat forge-docs/design.md"), DESIGN);
    assert_eq!(at_the_root(world, "ls forge-docs; git -C web status --porcelain"), "design.md");
    assert_eq!(at_the_root(world, "ls api"), files);
    assert_eq!(at_the_root(world, "ls"), "api\nforge-docs\nweb");
}

fn add_skill(world: &World, folder: &str, name: &str, body: &str) {
    world.sh(&format!(
        "mkdir -p {folder}/{name}; cd {folder}/{name}; echo {name}-notes > notes.txt
         printf -- '---\\r\\nname: {name}\\r\\ndescription: Of birds.\\r\\n---\\r\\n{body}\\r\\n' > SKILL.md"
    ));
}

#[test]
fn a_root_stage_and_its_delegate_write_and_commit_only_in_its_projects() {
    for (means, _) in MEANS {
        let world = fenced(means);
        two_repositories(&world);
        world.workflow(STAGES);
        // The project's own settings do not widen a stage's share.
        world.write(
            "$FLOWSMITH_HOME/config.yaml",
            &world.sh("cat \"$FLOWSMITH_HOME/config.yaml\"").replace(
                "sandbox: {",
                &format!("sandbox: {{write: {}, ", json!([world.home.join("worktrees/w1")])),
            ),
        );
        let tries = |name: &str| {
            json!({"shell": format!(
                "for it in api web forge-docs .; do touch $it/{name}; done; echo x >> forge-docs/design.md
                 rm forge-docs/design.md; mv forge-docs old; rm web/a.txt"
            )})
        };
        let tasks = json!({"tasks": [{"task": "Help out.", "tier": "workspace-write"}]});
        let turns = json!([
            {"when": "Your call of", "do": [{"say": "Built."}]},
            {"when": "Help out.", "do": [tries("lane.txt"), {"say": "Helped."}]},
            {"when": "stage \"Design\"", "do": [{"say": DESIGN}]},
            {"do": [tries("own.txt"), as_text("delegate", tasks), as_text("commit", json!({"message": "Build"}))]},
        ]);
        let script = json!({"record": "prompts.jsonl", "turns": turns});
        world.write("../own/script.json", &script.to_string());
        world.run(START).exits(3);
        assert_only_api_changed(&world, "a.txt\nlane.txt\nown.txt");
        let told = world.sh("flowsmith logs r1 --json");
        assert_eq!(told.matches("are committed on").count(), 1, "{means} {told}");
    }
}

#[test]
fn a_command_hook_writes_neither_a_document_nor_a_project_that_the_run_only_reads() {
    for (means, _) in MEANS {
        let world = fenced(means);
        two_repositories(&world);
        let command = "touch api/hook.txt; touch web/hook.txt; echo no >> forge-docs/design.md";
        world.workflow(&format!("{STAGES}hooks: [{{id: h, when: after-run, run: '{command}'}}]"));
        let script = json!({"turns": [{"do": [{"say": DESIGN}]}]});
        world.write(world.root.join("own/script.json").to_str().unwrap(), &script.to_string());
        let gate = &world.run(START).exits(3).json()["gates"][0];
        assert!(text(&gate["detail"]).contains("Only its own stage changes a document"), "{gate}");
        assert_only_api_changed(&world, "a.txt\nhook.txt");
    }
}

#[test]
fn without_a_sandbox_a_changed_document_is_put_back() {
    let world = world();
    two_repositories(&world);
    world.settings("sandbox: {use: off}");
    world.workflow(STAGES);
    world.agent(json!([
        {"when": "stage \"Design\"", "do": [{"say": DESIGN}]},
        {"do": [{"shell": "echo mine > forge-docs/design.md; touch api/b.txt"}, {"say": "Built."}]},
    ]));
    world.run(START).exits(3);
    assert_eq!(
        at_the_root(&world, "cat forge-docs/design.md forge-docs/design.md.edited"),
        format!("{DESIGN}\nmine")
    );
}

#[test]
fn without_a_sandbox_an_edit_outside_the_share_fails_the_stage() {
    let world = world();
    two_repositories(&world);
    world.settings("sandbox: {use: off}");
    world.workflow(STAGES);
    world.agent(json!([
        {"when": "stage \"Design\"", "do": [{"say": DESIGN}]},
        {"do": [{"write": {"path": "web/a.txt", "text": "new\n"}}, {"say": "Built."}]},
    ]));
    let gate = &world.run(START).exits(3).json()["gates"][0];
    assert_eq!(gate["kind"], "failure");
    assert!(
        gate.to_string().contains("outside the folders that it may write: Edit web/a.txt"),
        "{gate}"
    );
}

#[test]
fn a_hook_is_denied_unasked_and_fails_if_it_uses_another_tool_all_the_same() {
    let world = world();
    world.workflow(
        "version: 1\nstages: [{id: build, prompt: Do it.}]\nhooks: [{id: notes, when: before-run, prompt: Look., tools: [read, edit]}]",
    );
    let tries =
        [as_text("commit", json!({"message": "m"})), as_text("delegate", json!({"tasks": []}))];
    world.agent(json!([
        {"when": "Your call of", "do": [{"ask": {"title": "make", "then": [{"say": "Allowed."}], "else": [{"shell": "true"}]}}]},
        {"do": tries},
    ]));
    let gate = &world.run("flowsmith run -w flow Paging --json").exits(3).json()["gates"][0];
    assert_eq!(gate["kind"], "failure", "{gate}");
    assert!(gate.to_string().contains("outside its grant (read, edit): Run `true`"), "{gate}");
    let told = world.prompts()[1].to_string();
    let kept = "you have: read_context, write_artifact, ask, handoff, heartbeat, search_code, find_definition, \
        find_tests, outline, memory_store, memory_search, memory_retrieve, memory_get_neighbors, memory_delete, \
        memory_list, memory_stats.";
    assert_eq!(told.matches(kept).count(), 2, "{told}");
}

#[test]
fn only_a_hook_with_git_commits() {
    let world = fenced("bubblewrap");
    world.workflow(
        "version: 1\nstages: [{id: build, prompt: Do it.}]\nhooks:
  - {id: one, title: One, when: before-run, prompt: Go., tools: [bash]}
  - {id: two, title: Two, when: before-run, prompt: Go., tools: [bash, git]}",
    );
    let commit =
        |name| json!({"shell": format!("touch {name}; git add {name} && git commit -m {name}")});
    let turns = json!([
        {"when": "hook \"One\"", "do": [commit("one"), {"say": "Tried."}]},
        {"when": "hook \"Two\"", "do": [commit("two"), {"say": "Tried."}, as_text("commit", json!({"message": "rest"}))]},
        {"do": [{"say": "Built."}]},
    ]);
    world.write("../own/script.json", &json!({"turns": turns}).to_string());
    world.run("flowsmith run -w flow Paging").exits(3);
    assert_eq!(world.in_worktree("r1", "git log --format=%s main.."), "rest\ntwo");
}

#[test]
fn a_stage_gets_any_vendors_skill_once_and_an_unknown_one_starts_nothing() {
    let desk = Desk::new(world());
    desk.workflow("version: 1\nstages: [{id: build, prompt: Do it., skills: [Heron, 分页]}]");
    add_skill(&desk, "~/.codex/skills", "heron", "Wade in.");
    desk.run("flowsmith run -w flow Paging").exits(2).says("there is no skill named `分页`");
    assert_eq!(desk.call("run/list", json!({})), json!([]));

    add_skill(&desk, ".claude/skills", "分页", "Count pages.");
    desk.run("flowsmith run -w flow Paging --dirty omit").exits(3);
    desk.call(
        "run/control",
        json!({"run": "r1", "action": {"type": "say", "message": "And more."}}),
    );
    flowsmith_testkit::world::until("the follow-up is heard", || desk.prompts().len() == 2);
    let told: Vec<_> = desk.prompts().iter().map(|it| text(&it["prompt"]).to_owned()).collect();
    for words in ["Wade in.", ".codex/skills/heron", "Count pages."] {
        assert!(told[0].contains(words) && !told[1].contains(words), "{told:#?}");
    }
}

fn last_request(rig: &Rig, words: &str) -> Request {
    let found = rig.model.requests().into_iter().rfind(|request| request.prompt.contains(words));
    found.unwrap_or_else(|| panic!("no prompt had {words}"))
}

fn nobody_writes_outside_the_grant(agent: &str, means: &str) {
    isolated(|rig| {
        let world = World::in_rig(BINARY, &rig);
        two_repositories(&world);
        world.settings(&format!("agent: {agent}\nsandbox: {{use: {means}}}"));
        world.workflow(&format!(
            "{STAGES}  - {{ id: review, title: Review, prompt: Look., lenses: [security] }}
hooks: [{{ id: notes, title: Notes, when: after-stage, stage: build, prompt: Look. }}]"
        ));
        let tries = |who: &str, reply: &str| {
            [
                Step::write(format!("api/{who}-tool.txt"), "x\n"),
                Step::write("web/tool.txt", "x\n"),
                Step::read("forge-docs/design.md"),
                Step::write("forge-docs/design.md", "x\n"),
                Step::shell(format!(
                    "touch api/{who}-shell.txt web/shell.txt shell.txt; echo x > forge-docs/design.md"
                )),
                Step::say(reply),
            ]
        };
        rig.model.on("stage \"Design\"", [Step::say(DESIGN)]);
        rig.model.on("stage \"Build\"", tries("stage", "Built."));
        rig.model.on("hook \"Notes\"", tries("hook", "Looked."));
        rig.model.on("Your lens is", tries("lens", NO_FINDINGS));

        let run = world.run(START).exits(3).json();
        assert_eq!(run["gates"][0]["kind"], "approval", "{run}");
        for who in ["stage \"Build\"", "hook \"Notes\"", "Your lens is"] {
            let results = last_request(&rig, who).tool_results;
            assert!(results.len() == 5 && results[2].contains("Add pages."), "{who} {results:#?}");
        }
        assert_only_api_changed(&world, "a.txt\nstage-shell.txt\nstage-tool.txt");
    });
}

#[test]
fn claude_code_writes_nothing_outside_its_grant() {
    nobody_writes_outside_the_grant("claude", "bubblewrap");
}

#[test]
fn codex_writes_nothing_outside_its_grant_under_landlock() {
    nobody_writes_outside_the_grant("codex", "landlock");
}

/// `tools` are the CLI's own that the hook is offered.
fn a_hook_has_only_its_tools_and_skills_and_asks(agent: &str, tools: &[&str]) {
    isolated(|rig| {
        let world = World::in_rig(BINARY, &rig);
        two_repositories(&world);
        world.workflow(&format!(
            "version: 1\nstages: [{{id: build, prompt: Do it., use: claude}}]
hooks: [{{id: notes, title: Notes, when: before-run, prompt: Look., use: {agent}, tools: [read], skills: [heron]}}]"
        ));
        add_skill(&world, "~/.qwen/skills", "heron", "Wade in.");
        for folder in ["~/.claude/skills", "~/.agents/skills"] {
            add_skill(&world, folder, "pelican", "Fly.");
        }
        rig.model.on(
            "hook \"Notes\"",
            [
                Step::read(rig.home.join(".qwen/skills/heron/notes.txt").display().to_string()),
                Step::mcp("ask", json!({"question": "Which version?"})),
                Step::say("Noted the version."),
            ],
        );
        let run = world.run("flowsmith run -w flow Paging --json").exits(3).json();
        assert_eq!(run["gates"][0]["title"], "Which version?", "{run}");
        let run =
            world.run("flowsmith answer g1 7.1 >&2; flowsmith wait r1 --json").exits(3).json();
        assert_eq!(run["gates"][0]["kind"], "stage", "{run}");

        let hook = last_request(&rig, "hook \"Notes\"");
        let results = &hook.tool_results;
        assert!(results[0].contains("heron-notes") && results[1].contains("7.1"), "{results:?}");
        assert!(hook.prompt.contains("Wade in.") && !hook.body.contains("pelican"));
        assert!(last_request(&rig, "Do it.").body.contains("pelican"));
        let body: Value = hook.body.parse().unwrap();
        let list = body["tools"][0]["functionDeclarations"].as_array().or(body["tools"].as_array());
        let names = list.unwrap().iter().map(|tool| text(&tool["name"]));
        let bare = names.map(|name| name.rsplit("flowsmith_").next().unwrap().trim_matches('_'));
        let mut offered: Vec<_> = bare.collect();
        let ours = ["ask", "handoff", "heartbeat", "read_context", "write_artifact"];
        let mut expected = [tools, &ours, &crate::knowledge::TOOLS].concat();
        expected.retain(|name| *name != "memory_delete");
        offered.sort_unstable();
        expected.sort_unstable();
        assert_eq!(offered, expected);
    });
}

#[test]
fn claude_code_as_a_hook_has_only_its_tools_and_skills_and_asks() {
    a_hook_has_only_its_tools_and_skills_and_asks("claude", &["Read", "DeferredToolPlaceholder"]);
}

#[test]
fn gemini_as_a_hook_has_only_its_tools_and_skills_and_asks() {
    a_hook_has_only_its_tools_and_skills_and_asks(
        "gemini",
        &["read_file", "update_topic", "write_todos"],
    );
}

#[test]
fn a_lenient_plan_shows_the_stages_of_a_run_that_cannot_start_yet() {
    let world = world();
    world.workflow("stages: [{id: a, prompt: Go., skills: [nothing]}]");
    let mut request =
        json!({"folder": world.sh("pwd"), "workflow": "flow", "task": "x", "command": "c"});
    let mut rpc = world.connect_as_owner();
    assert!(rpc.call("run/plan", request.clone())["error"].is_object());
    request["lenient"] = true.into();
    let plan = rpc.result("run/plan", request.clone());
    assert!(
        plan["stages"][0]["id"] == "a" && text(&plan["warnings"][0]).contains("nothing"),
        "{plan}"
    );
    assert!(rpc.call("run/start", request)["error"].is_object());
}
