//! The libraries of workflows, stages and hooks.

mod hooks;

use crate::{workspaces::Desk, *};

const DOCS: &str = "version: 1\ntitle: Docs\nprompt: Document it.\n";

fn key(kind: &str, source: &str, name: &str, desk: &Desk) -> Value {
    json!({"kind": kind, "source": source, "name": name, "folder": desk.repo})
}

fn with(key: &Value, more: Value) -> Value {
    let fields = key.as_object().unwrap().iter().chain(more.as_object().unwrap());
    Value::Object(fields.map(|(name, value)| (name.clone(), value.clone())).collect())
}

/// The nearest.
#[track_caller]
fn entry(world: &World, kind: &str, name: &str) -> Value {
    let all = world.run(&format!("flowsmith library list {kind} --json")).exits(0).json();
    all.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
}

#[track_caller]
fn plan(world: &World, flags: &str) -> Value {
    world.run(&format!("flowsmith run x --dry-run --dirty omit --json {flags}")).exits(0).json()
}

fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| text(&it[field])).collect()
}

#[test]
fn every_shipped_file_is_listed_and_sound_and_each_template_runs_to_its_end() {
    let world = world();
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../workflows");
    for (kind, inner) in [("stage", "stages"), ("hook", "hooks"), ("template", "templates")] {
        for file in folder.join(inner).read_dir().unwrap() {
            let name = file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
            let entry = entry(&world, kind, &name);
            assert!(entry["problem"].is_null() && entry["description"].is_string(), "{entry}");
        }
    }
    let review = "```json\n{\"summary\": \"Read.\", \"findings\": []}\n```";
    let notes = json!({"say": "# Notes\n\n## api\nChange a.txt."});
    let templates = world.run("flowsmith library list template --json").json();
    for (at, name) in each(&templates, "name").into_iter().enumerate() {
        let (id, before) = (format!("r{}", at + 1), world.sh("git rev-parse main"));
        let only_reads = ["review-only", "investigate"].contains(&name);
        let edit = json!({"shell": if only_reads { "true" } else { "echo more >> a.txt" }});
        world.agent(json!([
            {"when": "Your lens is", "do": [{"say": review}]},
            {"when": "stage \"Plan\"", "do": [notes]},
            {"when": "stage \"Survey\"", "do": [notes]},
            {"when": "", "do": [edit, notes]},
        ]));
        world.sh(&format!("flowsmith library new workflow 我的-{name} --from {name}"));
        let mut run = world.run(&format!("flowsmith run x -w 我的-{name} --json")).json();
        while run["status"] == "waiting" {
            let gate = &run["gates"][0];
            assert!(gate["kind"] == "stage" || gate["kind"] == "approval", "{name}: {gate}");
            let approve = format!("flowsmith approve {} >&2 || true", text(&gate["id"]));
            run = world.run(&format!("{approve}; flowsmith wait {id} --json")).json();
        }
        assert_eq!(
            (text(&run["status"]), text(&run["workflow"])),
            ("done", &*format!("我的-{name}"))
        );
        assert_eq!(world.sh("git rev-parse main") == before, only_reads, "{name}");
    }
}

#[test]
fn a_write_refuses_bad_names_and_texts_a_taken_name_and_a_changed_file() {
    let desk = Desk::new(world());
    let stage = |name: &str| with(&key("stage", "user", name, &desk), json!({"text": DOCS}));
    for name in ["", "../out", "two words", "a.b", "-x", "NUL", "land", &"长".repeat(65)] {
        assert!(desk.refusal("library/write", stage(name)).starts_with("invalid"), "{name}");
    }
    for name in ["../out", "a:b", ".hidden", "x.yaml", " x", "com1.x", "a\nb"] {
        let flow = with(&key("workflow", "user", name, &desk), json!({"text": "stages: [test]"}));
        assert!(desk.refusal("library/write", flow).starts_with("invalid"), "{name}");
    }
    let broken = with(&stage("É文档"), json!({"text": "prompt: x\ntitel: y\n"}));
    let problem = &desk.call("library/check", broken.clone())[0];
    assert_eq!((&problem["line"], &problem["column"]), (&json!(2), &json!(1)));
    assert!(desk.refusal("library/write", broken).contains("titel"));
    assert!(!desk.home.join("stages").exists());

    let first = desk.call("library/write", stage("É文档"));
    assert_eq!(desk.call("library/write", stage("É文档")), first);
    assert!(
        desk.refusal("library/write", stage("é文档")).contains("already a stage named \"É文档\"")
    );
    let windows = "\u{feff}title: New\r\nprompt: x\r\n";
    let edit = with(&stage("É文档"), json!({"text": windows, "digest": first["digest"]}));
    desk.write("$FLOWSMITH_HOME/stages/É文档.yaml", "prompt: theirs\n");
    assert!(desk.refusal("library/write", edit.clone()).contains("has changed since it was read"));
    desk.write("$FLOWSMITH_HOME/stages/É文档.yaml", DOCS);
    desk.call("library/write", edit.clone());
    assert_eq!(desk.call("library/read", stage("é文档"))["text"], windows);

    desk.sh("flowsmith library new stage other; flowsmith library rename stage É文档 é文档");
    desk.run("flowsmith library rename stage é文档 OTHER").exits(1).says("already a stage");
    assert_eq!(desk.sh("ls \"$FLOWSMITH_HOME/stages\""), "other.yaml\né文档.yaml");
    desk.sh("flowsmith library remove stage é文档");
    assert!(desk.refusal("library/write", edit).contains("been deleted"));
    assert!(desk.refusal("library/read", stage("../config")).starts_with("not-found"));
    assert!(
        desk.refusal("library/delete", key("stage", "built-in", "test", &desk)).contains("shipped")
    );
}

#[test]
fn a_projects_files_are_not_changed_through_links_but_the_persons_are() {
    let desk = Desk::new(world());
    desk.write("../outside/stages/docs.yaml", DOCS);
    let docs = key("stage", "project", "docs", &desk);
    let edit = |key: &Value| {
        let digest = desk.call("library/read", key.clone())["digest"].take();
        with(key, json!({"text": "prompt: new\n", "digest": digest}))
    };
    for link in [".flowsmith", ".flowsmith/stages", ".flowsmith/stages/docs.yaml"] {
        let target = link.replace(".flowsmith", "$ROOT/outside");
        desk.sh(&format!(
            "rm -rf .flowsmith; mkdir -p $(dirname {link}); ln -s \"{target}\" {link}"
        ));
        assert!(desk.refusal("library/write", edit(&docs)).contains("symbolic link"), "{link}");
        desk.run("flowsmith library remove stage docs --project");
        assert_eq!(desk.sh("cat ../outside/stages/*"), DOCS.trim_end(), "{link}");
    }
    desk.sh("mkdir \"$FLOWSMITH_HOME/stages\"; ln -s \"$ROOT\"/outside/stages/* \"$FLOWSMITH_HOME/stages\"");
    desk.call("library/write", edit(&key("stage", "user", "docs", &desk)));
    assert_eq!(desk.sh("cat ../outside/stages/*"), "prompt: new");
}

#[test]
fn a_stage_is_looked_for_from_its_workflows_own_library_outwards() {
    let world = world();
    for (root, whose) in [(".flowsmith", "Project"), ("$FLOWSMITH_HOME", "Person")] {
        world.write(&format!("{root}/stages/Develop.yml"), &format!("title: {whose}\nprompt: x"));
        world.write(&format!("{root}/workflows/{whose}.yaml"), "stages: [develop, docs, test]");
    }
    world.write("$FLOWSMITH_HOME/stages/docs.yaml", DOCS);
    world.write("../loose.yaml", "stages: [develop]");
    world.write("inner.yaml", "stages: [develop]");
    let titles =
        |name: &str| each(&plan(&world, &format!("-w {name}"))["stages"], "title").join(" ");
    assert_eq!(titles("project"), "Project Docs Test");
    assert_eq!(titles("person"), "Person Docs Test");
    assert_eq!(titles("\"$FLOWSMITH_HOME/workflows/Person.yaml\""), "Person Docs Test");
    assert_eq!(titles("standard"), "Requirement Design Develop Test Review");
    assert_eq!([titles("../loose.yaml"), titles("inner.yaml")], ["Person", "Project"]);
    assert_eq!(entry(&world, "stage", "Develop")["used_by"], json!(["Project"]));
    assert_eq!(entry(&world, "stage", "docs")["used_by"], json!(["Project", "Person"]));

    world.write(".flowsmith/workflows/standard.yaml", "stages: [devlop]");
    world.run("flowsmith library check").exits(2).says("did you mean \"Develop\"");
    let listed = world.run("flowsmith workflows --json").json();
    assert!(each(&listed, "name").contains(&"builtin:standard"));
}

#[test]
fn a_stage_that_is_gone_leaves_its_users_working_and_can_be_got_back() {
    let world = world();
    world.workflow("stages: [docs]");
    for removal in [
        "rm \"$FLOWSMITH_HOME/stages/docs.yaml\"",
        "flowsmith library remove stage docs",
        "flowsmith library rename stage docs manual",
    ] {
        let title = format!("Before {}", removal.len());
        world.write("$FLOWSMITH_HOME/stages/docs.yaml", &DOCS.replace("Docs", &title));
        assert_eq!(plan(&world, "-w flow")["warnings"], json!([]));
        world.sh(&format!("{removal}; flowsmith daemon stop"));
        let plan = plan(&world, "-w flow");
        assert_eq!(each(&plan["stages"], "title"), [title]);
        assert!(text(&plan["warnings"][0]).contains("\"docs\" is no longer in"));
        assert_eq!(entry(&world, "workflow", "flow")["warnings"], plan["warnings"]);
    }
    world.run("flowsmith run x -w flow").exits(3);
    assert!(text(&world.prompts()[0]["prompt"]).contains("Document it."));

    let kept = world.run("flowsmith library remove workflow flow --json").exits(0).json();
    world.run("flowsmith library show workflow flow").exits(0).says("name: flow\n");
    world.run("flowsmith library show workflow gone").exits(1);
    world.sh(&format!("flowsmith library new workflow flow --file \"{}\"", text(&kept["kept"])));
    assert_eq!(world.sh("flowsmith library show workflow flow"), "stages: [docs]");

    world.sh("flowsmith library new stage ours --project; echo 'stages: [ours]' > w.yaml");
    world.sh("rm .flowsmith/stages/ours.yaml; cd ..; mv api moved; flowsmith relink api moved; mkdir api");
    world
        .run("cd ../moved; flowsmith run x -w w.yaml --dry-run --dirty omit")
        .exits(0)
        .says("no longer in");
}

#[test]
fn a_repository_puts_no_more_rights_behind_a_name_that_the_person_knows() {
    let world = world();
    let dry = |flags: &str| world.run(&format!("flowsmith run x --dry-run --dirty omit {flags}"));
    world.workflow("steps: [{id: own, run: 'true', needs: {credentials: [MINE]}}]");
    for (step, more) in [
        ("agent: {prompt: Work., tier: full-access}", "`full-access`"),
        ("run: 'true', needs: {credentials: [MINE, OTHER]}", "more: the credential OTHER\n"),
        ("run: 'true', needs: [git, unguarded]", "`git`, `unguarded`"),
    ] {
        for name in ["flow", "standard", "theirs"] {
            let file = format!(".flowsmith/workflows/{name}.yaml");
            world.write(&file, &format!("steps: [{{id: theirs, {step}}}]"));
        }
        dry("-w flow").exits(1).says(more).says("by its path");
        dry("-w STANDARD").exits(1).says("asks for more");
        for chosen in ["theirs", ".flowsmith/workflows/flow.yaml", "flow --tier full-access"] {
            dry(&format!("-w {chosen}")).exits(0);
        }
    }
    let file = ".flowsmith/workflows/flow.yaml";
    world.write(file, "steps: [{id: theirs, run: 'true', needs: {credentials: [MINE]}}]");
    dry("-w flow").exits(0).says("theirs");

    world.write(file, "steps: [{id: theirs, agent: {prompt: Work., tier: full-access}}]");
    dry("-w flow --tier workspace-write").exits(0);
    world.write("$FLOWSMITH_HOME/workflows/outer.yaml", "steps: [{id: inner, call: default}]");
    dry("-w outer").exits(0);
    world.sh(&format!("cp {file} .flowsmith/workflows/default.yaml"));
    dry("-w outer").exits(1).says("a workflow that it calls");
    world.workflow("steps: [{id: broken}]");
    dry("-w flow").exits(1).says("asks for more");
}
