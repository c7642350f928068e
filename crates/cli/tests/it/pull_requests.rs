//! Landing by pull request, with the real `gh` and `git` against the mock of GitHub.

use flowsmith_testkit::github::{Fault, GitHub};

use crate::*;

const WORKFLOW: &str = "landing: pull-request
task: required
steps:
  - { id: code, for_each: projects, steps: [{ id: edit, agent: '{{ task }}' }] }
  - { id: test, action: project.checks }
  - { id: review, gate: {} }
  - { id: land, action: git.merge }";
const BRANCH: &str = "flowsmith/r1-task";

/// `api` and `web`, each with its remote. In each, a fork has proposed a branch with the name of the run's.
fn published() -> (World, [GitHub; 2]) {
    let mut world = checked_world();
    world.workflow(WORKFLOW);
    world.sh("git clone -q . ../web; git -C ../web remote remove origin");
    let api = GitHub::serving(&mut world);
    let web = api.another("web");
    web.publish(&world.root.join("web"));
    for hub in [&api, &web] {
        hub.pull(&format!("eve:{BRANCH}"), "main");
    }
    (world, [api, web])
}

fn branches(hub: &GitHub) -> String {
    hub.git(&["for-each-ref", "--format=%(refname:short) %(subject)"])
}

/// How often a pull request was asked for. GitHub would refuse a second, which must not be what saves us.
fn opened(hub: &GitHub, repo: &str) -> usize {
    hub.writes().iter().filter(|it| **it == format!("POST /repos/acme/{repo}/pulls")).count()
}

#[test]
fn the_checked_commit_is_pushed_and_proposed_and_no_base_moves() {
    let (world, [api, _]) = published();
    world.run("flowsmith run -w flow task").exits(3);
    world.sh(
        "touch b.txt; git add -A; git commit -qm later; git push -q origin main; echo mine > a.txt",
    );
    world.write("../message", "--web $(touch x) '分页'\n\nIt `pages`.");
    let run =
        world.run("flowsmith approve g1 -m \"-$(cat ../message)\" >&2; flowsmith wait r1 --json");
    let run = run.exits(0).json();
    assert_eq!(run["projects"][0]["pull_request"], api.url(2));
    assert_eq!(world.sh("git log -1 --format=%s; cat a.txt; git ls-files -o"), "later\nmine");
    assert_eq!(branches(&api), format!("{BRANCH} ---web $(touch x) '分页'\nmain later"));
    let pull = api.get(2);
    assert_eq!(api.writes(), ["POST /repos/acme/api/pulls"]);
    assert_eq!(
        [&pull["title"], &pull["head"]["ref"], &pull["base"]["ref"]],
        ["---web $(touch x) '分页'", BRANCH, "main"]
    );
    let [commit, onto] = [BRANCH, "main"].map(|it| world.sh(&format!("git rev-parse origin/{it}")));
    assert_eq!(
        world.sh(&format!("git rev-parse {commit}^; git show {commit}:a.txt")),
        format!("{onto}\nnew")
    );
    assert_eq!(
        text(&pull["body"]),
        format!(
            "It `pages`.\n\nThe checks on {commit}, which builds on {onto}:\n\n    passed: grep -q new a.txt\n"
        )
    );
}

#[test]
fn more_work_replaces_our_own_push_in_the_same_request_and_nobody_elses() {
    let (world, [api, _]) = published();
    world.run("flowsmith run -w flow task").exits(3);
    world.sh("flowsmith approve g1; flowsmith wait r1");
    world.agent(doing("echo more >> a.txt"));
    let again = "flowsmith rewind r1 code; flowsmith wait r1";
    world.run(again).exits(3);
    world.sh("flowsmith approve g2; flowsmith wait r1");
    assert_eq!(api.git(&["show", &format!("{BRANCH}:a.txt")]), "new\nmore");
    assert_eq!(api.writes(), ["POST /repos/acme/api/pulls", "PATCH /repos/acme/api/issues/2"]);
    assert!(text(&api.get(2)["body"]).contains(api.git(&["rev-parse", BRANCH]).trim()));

    world.sh(&format!(
        "git clone -qb {BRANCH} {} ../theirs; cd ../theirs; git commit -qm theirs --allow-empty; git push -q", api.remote()
    ));
    // A fetch must not pass for a lease.
    world.run(&format!("git fetch -q; {again}")).exits(3);
    world.run("flowsmith approve g3; flowsmith wait r1").exits(3).says("this run did not push");
    assert_eq!(branches(&api), format!("{BRANCH} theirs\nmain settings"));
}

#[test]
fn nothing_is_pushed_until_every_repository_can_be_proposed() {
    let (world, [api, web]) = published();
    world.run("flowsmith run -w flow task --repo . --repo ../web").exits(3);
    let stops = |script: &str, words: &str| {
        world.run(&format!("{script}; flowsmith wait r1")).exits(3).says(words);
        assert_eq!([branches(&api), branches(&web)], ["main settings"; 2]);
    };
    stops(
        "git -C ../web commit -qm private --allow-empty; flowsmith approve g1",
        "origin/main lacks 1 commit of the base",
    );
    stops(
        "cd ../web; echo theirs > a.txt; git commit -qam clash; flowsmith answer g2 retry",
        "conflicts with main in web",
    );
    web.fail("GET /repos/acme/web", Fault::Status(401));
    stops("git -C ../web reset -q --hard origin/main; flowsmith answer g3 retry", "gh auth login");

    // The remote may be ahead, and a hook that refuses the second push leaves the first request open.
    world.write("../web/.git/hooks/pre-push", "#!/bin/sh\necho not today >&2; exit 1\n");
    world.sh("chmod +x ../web/.git/hooks/pre-push");
    let ahead = web.git(&["commit-tree", "-p", "main", "-m", "ahead", "main^{tree}"]);
    web.git(&["update-ref", "refs/heads/main", &ahead]);
    world.run("flowsmith answer g4 retry; flowsmith wait r1").exits(3).says("not today");
    world.sh("rm ../web/.git/hooks/pre-push; flowsmith answer g5 retry; flowsmith wait r1");
    assert_eq!([opened(&api, "api"), opened(&web, "web")], [1, 1]);
    assert_eq!(branches(&web), format!("{BRANCH} task\nmain ahead"));
}

#[test]
fn the_request_goes_to_what_the_base_tracks() {
    let (world, [api, web]) = published();
    world.sh(&format!("git remote add up {}; git push -qu up main:trunk", web.remote()));
    world.run("flowsmith run -w flow task").exits(3);
    world.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(web.writes(), ["POST /repos/acme/web/pulls"]);
    assert_eq!(web.get(2)["base"]["ref"], "trunk");
    assert_eq!(branches(&api), "main settings");
    assert_eq!(branches(&web), format!("{BRANCH} task\nmain settings\ntrunk settings"));
}

#[test]
fn work_that_the_base_already_has_opens_no_request() {
    let (world, [api, _]) = published();
    world.run("flowsmith run -w flow task").exits(3);
    world.sh("echo new > a.txt; git commit -qam same; flowsmith approve g1; flowsmith wait r1");
    assert_eq!(branches(&api), "main settings");
    assert_eq!(opened(&api, "api"), 0);
}

#[test]
fn a_run_does_not_start_without_gh_or_a_remote() {
    let (world, _hubs) = published();
    let start = "flowsmith run -w flow task --repo . --repo ../web";
    world
        .run(&format!("git -C ../web remote remove origin; {start}"))
        .exits(1)
        .says("web has no remote");
    world.run(&format!("rm ../bin/gh; {start}")).exits(1).says("`gh`, which is not installed");
    assert_eq!((world.prompts().len(), world.sh("git branch")), (0, "* main".into()));
}

pub(crate) fn survives_a_crash(moment: &str) {
    let (world, [api, web]) = published();
    world.sh(&format!("FLOWSMITH_CRASH_AT=propose.{moment} flowsmith daemon start"));
    let first = world.daemon();
    world.run("flowsmith run -w flow task --repo . --repo ../web").exits(3);
    let run = world.run("flowsmith approve g1 >&2; flowsmith wait r1 --json").exits(0).json();
    assert_ne!(world.daemon(), first, "{moment}");
    for (at, (repo, hub)) in [("api", &api), ("web", &web)].into_iter().enumerate() {
        assert_eq!(run["projects"][at]["pull_request"], hub.url(2));
        assert_eq!(opened(hub, repo), 1, "{moment}");
        assert_eq!(branches(hub), format!("{BRANCH} task\nmain settings"));
    }
}
