//! `issue` with the pinned Claude Code, against the scripted model and the mock of GitHub.

use flowsmith_testkit::{
    github::programs,
    model::Step,
    real::{Rig, isolated_with},
};

use super::*;

#[test]
fn claude_code_carries_an_issue_to_a_pull_request() {
    // The namespace has another home, and could not fetch a missing `gh`.
    let installed = programs().ancestors().nth(2).unwrap();
    isolated_with(&[("FLOWSMITH_TEST_AGENTS", installed.into())], || {
        let (rig, _folder) = Rig::of_its_own();
        let mut world = World::in_rig(BINARY, &rig);
        world.sh("git init -q -b main; echo old > a.txt; git add -A; git commit -qm first");
        world.config("checks: [grep -q new a.txt]");
        let hub = GitHub::serving(&mut world);
        hub.issue("Renew a", "It says old.");
        let review = json!({"summary": "Renews it.", "findings": []});
        rig.model.on("Research issue", [Step::read("a.txt"), Step::say("SEE a.txt:1.")]);
        rig.model.on(
            "Implement issue",
            [Step::read("a.txt"), Step::write("a.txt", "new\n"), Step::say("Done.")],
        );
        rig.model.on("Simplify this change", [Step::say("It is plain.")]);
        rig.model.on("Review this change", [Step::say(format!("```json\n{review}\n```"))]);

        world.run("flowsmith issue 1 --agent claude --no-ticket").exits(0).says("pull/2");
        let asked = rig.model.wait_for(|it| it.prompt.contains("Implement issue"));
        has(&asked.prompt, &["It says old.", "SEE a.txt:1."]);
        let pull = &hub.pulls()[0];
        has(text(&pull["body"]), &["Renews it.", "Closes #1.", "passed: grep -q new"]);
        assert_eq!(
            hub.git(&["show", &format!("{}:a.txt", text(&pull["head"]["sha"]))]).trim(),
            "new"
        );
        true
    });
}
