//! `flow-deep` with the pinned Claude Code and Codex, against the scripted model.

use flowsmith_testkit::{
    model::{Api, Step},
    real::isolated,
};

use super::*;

/// A turn of the sample's, as the model takes it.
fn steps(when: &str) -> Vec<Step> {
    let step = |action: &Value| match (&action["write"], &action["json"]) {
        (Value::Object(file), _) => Step::write(text(&file["path"]), text(&file["text"])),
        (_, Value::Null) => Step::say(text(&action["say"])),
        (_, value) => Step::say(format!("```json\n{value}\n```")),
    };
    sample_actions(when).iter().map(step).collect()
}

#[test]
fn a_vague_task_reaches_a_merge_across_a_handoff_and_a_killed_daemon() {
    isolated(|rig| {
        let mut world = World::in_rig(BINARY, &rig);
        stock(&mut world);
        // The explorer's first reply fills its context.
        rig.model.on(
            "Explore this task",
            [vec![Step::Tokens(950_000)], steps("Explore this task")].concat(),
        );
        for turn in sample_turns().iter().rev().filter(|it| it["when"] != "Explore this task") {
            rig.model.on(text(&turn["when"]), steps(text(&turn["when"])));
        }
        rig.model.on("context is nearly full", [Step::say("My NOTES: the threshold is asked.")]);
        let mut halfway = steps("Implement task T2");
        *halfway.last_mut().unwrap() = Step::Hang;
        rig.model.on("Implement task T2", halfway);

        start(
            &world,
            "'Improve the shop' -w flow-deep --agent claude --agents claude,codex --no-confirm",
        );
        approve(
            &world,
            &[
                "Which quality",
                "Agree to the goal",
                "When does a cart",
                "Who gets an odd cent",
                "Panel",
            ],
        );
        let successor = rig.model.wait_for(|it| it.prompt.contains("My NOTES"));
        assert!(
            successor.prompt.contains("Explore this task")
                && successor.prompt.contains(".plan/HANDOFF.md")
                && !successor.body.contains("context is nearly full")
        );

        approve(&world, &["Approve the plan"]);
        let hung = rig
            .model
            .wait_for(|it| it.prompt.contains("Implement task T2") && it.tool_results.len() == 1);
        assert_eq!(hung.api, Api::Responses);
        // The file that it wrote before the kill must still be there, as it does not write it again.
        rig.model.on("Implement task T2", steps("Implement task T2").split_off(1));
        world.kill_daemon();

        approve(&world, &["Is SC-004 met?", "Review the work"]);
        reply(&world, "Distil", "answer no");
        let run = finished(&world);
        assert_eq!(run["record"]["result"]["status"], "done");
        assert_eq!(
            rig.model.wait_for(|it| it.prompt.contains("Implement task T1")).api,
            Api::Anthropic
        );
        rig.model.wait_for(|it| {
            it.prompt.contains("cut short by a restart") && it.api == Api::Responses
        });
        has(
            &world.sh("python3 -B -m unittest 2>&1; python3 -B bench.py"),
            &["Ran 3 tests", "OK\n2"],
        );
        assert_eq!(world.sh("git status --porcelain"), "");
        world.until_no_process_is_left();
    });
}
