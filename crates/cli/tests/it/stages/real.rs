//! `standard` with the pinned agent CLIs, against the scripted model.

use flowsmith_testkit::{
    model::{Api, Step},
    real::isolated,
};

use super::*;

const FLOW: &str = "stages: [requirement, design, develop, test, review]
hooks: [{ id: lint, when: after-stage, stage: develop, run: 'grep -q tidy api/a.txt && echo All tidy' }]";

/// Far longer than any excerpt, and different on every line.
fn design(verb: &str) -> String {
    let rules: String =
        (0..1500).map(|n| format!("- Rule {n}: a page has \"{n}\" 项.\n")).collect();
    format!("# Paging\n\n{rules}\n## api\nAdd pages.\n\n## web\n{verb} them.")
}

#[test]
fn three_vendors_take_two_repositories_through_every_kind_of_turn_to_one_merge() {
    isolated(|rig| {
        let (world, model) = (World::in_rig(BINARY, &rig), &rig.model);
        two_repositories(&world);
        world.config("checks: [grep -q paged a.txt]");
        world.workflow(FLOW);
        let bases = "git rev-parse main; git -C ../web rev-parse main";
        let before = world.sh(bases);
        let append = |word: &str, file: &str| {
            [Step::shell(format!("echo {word} >> {file}")), Step::say("Written.")]
        };
        model.on("stage \"Requirement\"", [Step::say("Lists need pages.")]);
        model.on("stage \"Design\"", [Step::say(design("Show"))]);
        model.on("stage \"Develop\"", append("paged", "a.txt"));
        model.on("stage \"Test\"", [Step::say("Halfway."), Step::Hang]);
        model.on("Your lens is", [Step::say(report(json!([])))]);
        let start = "flowsmith run 'Add paging' -w flow --repo . --repo ../web --agent claude --use design=codex \
            --use develop/web=codex --use test=codex --in test=api --use review/security=gemini \
            --lenses correctness,security";
        world.run(start).exits(3).says("Stage 1 of 5: Requirement");

        let amended = "Noted.\n<document>\nLists need pages of 50.\n</document>";
        model.on("Fifty to a page", [Step::say(amended)]);
        world.run("flowsmith say r1 'Fifty to a page.'").exits(0).says("Noted.");
        assert!(model.requests().pop().unwrap().body.contains("Lists need pages."));
        assert_eq!(world.sh("flowsmith document r1 requirement"), "Lists need pages of 50.");

        let run = then(&world, "flowsmith next r1 -m 'Prefer cursors.'");
        let request = model.requests().pop().unwrap();
        assert!(request.api == Api::Responses && request.prompt.contains("Prefer cursors."));
        model.on("Why so many rules", [Step::say("To be exact.")]);
        assert_eq!(world.sh("flowsmith ask r1 'Why so many rules?'"), "To be exact.");
        assert_eq!(world.status("r1")["gates"], run["gates"]);
        model.on("Say list, not show", [Step::say(design("List"))]);
        then(&world, "flowsmith send-back g3 -m 'Say list, not show.'");
        assert_eq!(waits_at(&then(&world, "flowsmith next r1")), "stage develop");
        let lane = |project: &str| {
            let mut requests = model.requests();
            requests.retain(|it| it.tool_results.is_empty());
            requests.retain(|it| it.prompt.contains(&format!("Your project is {project}")));
            requests
        };
        for (project, api) in [("api", Api::Anthropic), ("web", Api::Responses)] {
            let [request] = &lane(project)[..] else { panic!("{project} has one turn") };
            assert!(request.api == api && request.prompt.contains(&design("List")), "{project}");
        }

        model.on("Scroll after all", [Step::say(design("Scroll"))]);
        let run = then(&world, "flowsmith rewind r1 design -m 'Scroll after all.'");
        assert_eq!(run["stages"][2]["status"], "stale");
        let run = then(&world, "flowsmith next r1");
        let workers = &run["stages"][2]["workers"];
        assert_eq!([&workers[0]["reused"], &workers[1]["reused"]], [true, false]);
        assert!(lane("api").len() == 1 && lane("web")[1].prompt.contains(&design("Scroll")));

        let run = then(&world, "flowsmith next r1");
        assert_eq!(waits_at(&run), "failure lint");
        world.in_worktree("r1", "echo tidy >> a.txt");
        world.sh(&format!("flowsmith answer {} retry", text(&run["gates"][0]["id"])));
        until("the agent hangs", || {
            world.run("flowsmith logs r1 --step test").stdout.contains("Halfway.")
        });
        model.on("cut short by a restart", append("tested", "a.test"));
        world.kill_daemon();
        assert_eq!(waits_at(&then(&world, "true")), "stage test");

        let run = then(&world, "flowsmith auto r1 on");
        assert_eq!(waits_at(&run), "approval approve");
        let security = model.wait_for(|it| it.prompt.contains("Your lens is security"));
        assert!(security.api == Api::Gemini && security.prompt.contains(&design("Scroll")));
        world.run("flowsmith status r1").says("All tidy").says("Review: can-merge");
        assert_eq!(world.sh(bases), before);
        world.sh(&format!("flowsmith approve {}; flowsmith wait r1", text(&run["gates"][0]["id"])));
        assert_eq!(world.sh("git rev-parse main^; git -C ../web rev-parse main^"), before);
        assert_eq!(
            world.sh("cat a.txt a.test ../web/a.txt; git status -s; git -C ../web ls-files"),
            "old\npaged\ntidy\ntested\nold\npaged\npaged\na.txt"
        );
        world.until_no_process_is_left();
    });
}
