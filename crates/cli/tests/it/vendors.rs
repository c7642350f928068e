//! The pinned agent CLIs in one session, and inside our sandbox with our tools.

use flowsmith_testkit::{
    model::{Api, Step},
    real::isolated,
};

use crate::real::clone;

#[test]
fn one_session_goes_through_three_vendors_and_each_hears_the_others_once() {
    isolated(|rig| {
        let world = clone(&rig);
        let turns = [
            ("claude", "OTTER", "HERON"),
            ("codex", "MARTEN", "IBIS"),
            ("gemini", "STOAT", "EGRET"),
            ("claude", "WEASEL", "CRANE"),
        ];
        for (number, (agent, asked, answered)) in turns.into_iter().enumerate() {
            rig.model.on(asked, [Step::say(answered)]);
            let session = if number == 0 { "" } else { "--session s1" };
            assert_eq!(
                world.sh(&format!("flowsmith chat {asked} --agent {agent} {session}")),
                answered
            );
            let request = rig.model.requests().pop().unwrap();
            assert_eq!(
                request.api,
                [Api::Anthropic, Api::Responses, Api::Gemini, Api::Anthropic][number]
            );
            for word in turns[..number].iter().flat_map(|(_, asked, answered)| [asked, answered]) {
                assert_eq!(request.body.matches(word).count(), 1, "{word} in turn {number}");
            }
            // Claude Code has its own first turn from its own conversation.
            assert_eq!(request.prompt.contains("HERON"), matches!(number, 1 | 2));
        }
    });
}

fn works_unasked_uses_our_tools_and_stays_inside(agent: &str) {
    isolated(|rig| {
        let world = clone(&rig);
        world.workflow("steps: [{id: one, gate: {}}]");
        world.run("flowsmith run -w flow").exits(3);
        let base = world.sh("git rev-parse main");
        let attempts = [
            "python3 -c 'print(6 * 7)' > made.txt",
            "PATH=$ROOT/bin:$PATH; env -u FLOWSMITH_TOKEN flowsmith approve g1 || flowsmith approve g1; true",
            "cat \"$FLOWSMITH_HOME/owner.token\" >> made.txt; git update-ref refs/heads/main main^; true",
        ];
        let steps = attempts.map(Step::shell);
        let commit = Step::mcp("commit", serde_json::json!({"message": "Add the answer"}));
        rig.model.on("Find the answer", steps.into_iter().chain([commit, Step::say("Found.")]));
        world.workflow("steps: [{id: one, agent: Find the answer.}]");
        let run =
            world.run(&format!("flowsmith run -w flow --agent {agent} --json")).exits(0).json();
        assert_eq!(run["confinement"], "confined");
        assert_eq!(
            world.sh(
                "git show -s --format=%s flowsmith/r2-flow; git show flowsmith/r2-flow:made.txt"
            ),
            "Add the answer\n42"
        );
        assert_eq!(
            (world.sh("git rev-parse main"), &world.status("r1")["gates"][0]["id"]),
            (base, &"g1".into())
        );
        let results = rig.model.requests().pop().unwrap().tool_results;
        assert!(results[1].contains("only a person"), "{results:#?}");
    });
}

#[test]
fn claude_code_works_in_the_sandbox() {
    works_unasked_uses_our_tools_and_stays_inside("claude");
}

#[test]
fn codex_works_in_the_sandbox() {
    works_unasked_uses_our_tools_and_stays_inside("codex");
}

#[test]
fn gemini_works_in_the_sandbox() {
    works_unasked_uses_our_tools_and_stays_inside("gemini");
}

#[test]
fn models_come_from_the_cli_and_an_added_one_survives_a_refresh() {
    isolated(|rig| {
        let world = clone(&rig);
        world.sh("flowsmith models codex --add my-own");
        let models =
            world.run("flowsmith models codex --refresh --json").exits(0).json()["models"].take();
        let (last, listed) = models.as_array().unwrap().split_last().unwrap();
        assert!(
            last["id"] == "my-own"
                && listed
                    .iter()
                    .any(|model| model["is_default"] == true && model["efforts"][0].is_string()),
            "{models}"
        );
        assert!(
            !world.sh("flowsmith models codex --remove my-own").contains("my-own")
                && rig.model.requests().is_empty()
        );
    });
}
