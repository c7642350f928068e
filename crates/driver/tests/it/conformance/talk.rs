//! Text, edits, an interrupt, a resume and a change of model.

use flowsmith_driver::Turn;
use flowsmith_protocol::{ToolKind, ToolStatus, TurnOutcome};
use flowsmith_testkit::model::{INPUT_TOKENS, OUTPUT_TOKENS, Step};

use super::world::World;
use crate::caller::{interrupting_at_text, run, run_with};

fn reports_tokens(world: &World) -> bool {
    !world.is(&["kimi", "deepseek", "cursor", "qoder", "trae"])
}

/// Not the one that it starts with.
fn other_model(world: &World) -> &'static str {
    match world.agent.id.as_str() {
        "claude" => "claude-sonnet-4-5",
        "codex" => "gpt-6.2-sol",
        "gemini" => "gemini-3.8-flash",
        "deepseek" => "DeepSeek-V4-Pro",
        "opencode" | "reasonix" | "pi" => "scripted/second",
        _ => "second",
    }
}

pub async fn takes_a_turn(world: &World) {
    for instructions in ["AGENTS.md", "GEMINI.md"] {
        world.put(world.repo.join(instructions), "Prefer CORMORANT.\n");
    }
    let steps = [Step::think("Let me see."), Step::say("Hello there, 世界.")];
    let seen = run(&world.driver, world.turn("Say hello", None, steps)).await.done();
    assert_eq!(seen.end.text, "Hello there, 世界.");
    assert_eq!(seen.texts("text").concat(), seen.end.text);
    assert_eq!(seen.texts("notice"), [""; 0]);
    let usage = seen.end.usage;
    let expected = if reports_tokens(world) { (INPUT_TOKENS, OUTPUT_TOKENS) } else { (0, 0) };
    assert_eq!((usage.input_tokens, usage.output_tokens), expected, "{seen:#?}");
    if !world.is_real() {
        return;
    }
    assert!(seen.texts("reasoning").concat().contains("Let me see."), "{seen:#?}");
    assert!(world.last_request().body.contains("CORMORANT"));
    if !world.is(&["reasonix"]) {
        let context = seen.end.context.unwrap();
        assert!(context.used >= INPUT_TOKENS && context.window > Some(context.used), "{context:?}");
        assert_eq!(seen.contexts.last(), Some(&context));
    }
}

pub async fn edits_stops_and_resumes(world: &World) {
    let (driver, settings) = (&world.driver, world.settings());
    world.put(world.repo.join("old.txt"), "old\n");
    let first = run(driver, world.turn("Remember PELICAN", None, [Step::say("Yes.")])).await.done();

    let mut steps = vec![Step::say("Writing."), Step::write(world.path("src/new.txt"), "new\n")];
    // Its tool makes only new files, and no folder for them.
    let changed = if world.is(&["copilot"]) {
        std::fs::create_dir(world.repo.join("src")).unwrap();
        "other.txt"
    } else {
        steps.push(Step::read(world.path("old.txt")));
        "old.txt"
    };
    steps.extend([Step::write(world.path(changed), "changed\n"), Step::say("Written.")]);
    let second = run(driver, world.turn("Make the edits", Some(&first), steps)).await.done();
    assert_eq!(world.file("src/new.txt").as_deref(), Some("new\n"), "{second:#?}");
    assert_eq!(world.file(changed).as_deref(), Some("changed\n"), "{second:#?}");
    assert_eq!(second.end.text, "Written.");
    let call = second.tools()[0];
    assert_eq!(call.status, ToolStatus::Done, "{second:#?}");
    // We do not know which of Antigravity's tools edit.
    if !world.is(&["antigravity"]) {
        assert_eq!((call.kind, &call.paths[..]), (ToolKind::Edit, &["src/new.txt".into()][..]));
        assert!(call.title.ends_with(" src/new.txt") && call.input.contains("+new"), "{call:?}");
    }

    let steps = [Step::say("Still going on, and on and on. ".repeat(20)), Step::Hang];
    let turn = world.turn("Take your time", Some(&first), steps);
    // It sends a message only when that is whole.
    let third = if world.is(&["deepseek"]) {
        let has_asked = || world.last_request().prompt.contains("Take your time");
        crate::caller::run_until(driver, turn, has_asked).await
    } else {
        run_with(driver, turn, interrupting_at_text).await
    };
    assert_eq!(third.end.outcome, TurnOutcome::Interrupted);

    // An interrupt ends the process, so this is a new one.
    let model = other_model(world);
    let turn = Turn {
        native: [third.native, second.native, first.native].into_iter().flatten().next(),
        summary: Some("THE SUMMARY".into()),
        model: Some(model.into()),
        ..world.turn("Which bird?", None, [Step::say("That one.")])
    };
    let fourth = run(driver, turn).await.done();
    let request = world.last_request();
    assert!(
        request.body.contains("PELICAN") && !request.body.contains("THE SUMMARY"),
        "{fourth:#?}"
    );
    assert!(model.to_lowercase().ends_with(&request.model), "{}", request.model);
    assert_eq!(fourth.texts("text").concat(), "That one.");
    assert_eq!(fourth.end.usage.input_tokens, if reports_tokens(world) { INPUT_TOKENS } else { 0 });
    assert_eq!(world.settings(), settings);
}

pub async fn lists_its_models(world: &World) {
    let view = world.driver.detect(&world.agent, &world.env()).await;
    let pin = format!("{}={}\n", view.id.to_uppercase(), view.version.unwrap());
    let pins = include_str!("../../../../../tools/agents/versions");
    assert_eq!(pins.contains(&pin), world.is_real(), "{pin}");
    // Codex does not check the key of a provider other than its own.
    let tells = !world.is(&["codex", "opencode", "copilot", "deepseek", "cursor", "trae"]);
    assert_eq!(view.signed_in, tells.then_some(true));

    let models = world.driver.models(&world.agent, &world.env()).await.unwrap();
    let wanted = if world.is(&["claude"]) { "opus" } else { other_model(world) };
    let found = models.iter().find(|model| model.id == wanted || model.name == wanted);
    // It lists none for a provider other than its own.
    assert_eq!(found.is_none(), world.is(&["copilot"]), "{models:#?}");
    let has_efforts = world.is(&["claude", "codex", "qwen", "deepseek", "pi"]);
    let has_low = found.is_some_and(|model| model.efforts.contains(&"low".into()));
    assert_eq!(has_low, has_efforts, "{models:#?}");
    assert!(world.rig.model.requests().is_empty());

    if world.agent.tells_sign_in() {
        let mut env = world.rig.env.clone();
        env.retain(|name, _| !name.to_string_lossy().ends_with("_API_KEY"));
        // With this alone, Gemini takes the server for a gateway that needs no key.
        env.remove(std::ffi::OsStr::new("GOOGLE_GEMINI_BASE_URL"));
        env.insert("HOME".into(), world.rig.folder.clone().into());
        assert_eq!(world.driver.detect(&world.agent, &env.into()).await.signed_in, Some(false));
    }
}
