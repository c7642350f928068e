//! Landing by pull request, with bare repositories for remotes and a stand-in for `gh`.

use crate::*;

/// Keeps each call's arguments, and each body. A fork's request has a branch of the same name.
const GH: &str = r#"#!/bin/sh
name=${PWD##*/}; kept="$ROOT/$name"
test ! -f "$kept.signed-out" || { echo 'To get started, run: gh auth login' >&2; exit 4; }
printf '%s\n' "$@" > "$kept.$2"
case $2 in
  list)
    printf '[{"url":"https://example.com/fork/1","isCrossRepository":true}'
    test ! -f "$kept.opened" || printf ',{"url":"https://example.com/%s/7","isCrossRepository":false}' $name
    echo ']';;
  create) cat > "$kept.body"; echo opened >> "$kept.opened"; echo "https://example.com/$name/7";;
esac
"#;
const WORKFLOW: &str = "landing: pull-request
task: required
steps:
  - { id: code, for_each: projects, steps: [{ id: edit, agent: '{{ task }}' }] }
  - { id: test, action: project.checks }
  - { id: review, gate: {} }
  - { id: land, action: git.merge }";
const BRANCH: &str = "flowsmith/r1-task";

/// `api` and `web`, whose remotes are `api.git` and `web.git`.
fn published() -> World {
    let world = checked_world();
    world.workflow(WORKFLOW);
    world.write("../bin/gh", GH);
    world.sh("chmod +x ../bin/gh; for r in api web; do git clone -q --bare . ../$r.git; done
        git remote add origin \"$ROOT/api.git\"; git clone -q ../web.git ../web");
    world
}

fn branches(world: &World, repo: &str) -> String {
    world.sh(&format!("git -C ../{repo}.git for-each-ref --format='%(refname:short) %(subject)'"))
}

#[test]
fn the_checked_commit_is_pushed_and_proposed_and_no_base_moves() {
    let world = published();
    world.run("flowsmith run -w flow task").exits(3);
    world.sh(
        "touch b.txt; git add -A; git commit -qm later; git push -q origin main; echo mine > a.txt",
    );
    world.write("../message", "--web $(touch x) '分页'\n\nIt `pages`.");
    let run =
        world.run("flowsmith approve g1 -m \"-$(cat ../message)\" >&2; flowsmith wait r1 --json");
    let run = run.exits(0).json();
    assert_eq!(run["projects"][0]["pull_request"], "https://example.com/api/7");
    assert_eq!(world.sh("git log -1 --format=%s; cat a.txt; git ls-files -o"), "later\nmine");
    assert_eq!(branches(&world, "api"), format!("{BRANCH} ---web $(touch x) '分页'\nmain later"));
    let place = format!("--head={BRANCH}\n--base=main");
    assert_eq!(
        world.sh("cat ../api.list ../api.create"),
        format!(
            "pr\nlist\n--state=open\n--json=url,isCrossRepository\n{place}\n\
             pr\ncreate\n--title=---web $(touch x) '分页'\n--body-file=-\n{place}"
        )
    );
    let [commit, onto] = [BRANCH, "main"].map(|it| world.sh(&format!("git rev-parse origin/{it}")));
    assert_eq!(
        world.sh(&format!("git rev-parse {commit}^; git show {commit}:a.txt")),
        format!("{onto}\nnew")
    );
    assert_eq!(
        world.sh("cat ../api.body"),
        format!(
            "It `pages`.\n\nThe checks on {commit}, which builds on {onto}:\n\n    passed: grep -q new a.txt"
        )
    );
}

#[test]
fn more_work_replaces_our_own_push_in_the_same_request_and_nobody_elses() {
    let world = published();
    world.run("flowsmith run -w flow task").exits(3);
    world.sh("flowsmith approve g1; flowsmith wait r1");
    world.agent(doing("echo more >> a.txt"));
    let again = "flowsmith rewind r1 code; flowsmith wait r1";
    world.run(again).exits(3);
    world.sh("flowsmith approve g2; flowsmith wait r1");
    assert_eq!(world.sh(&format!("git -C ../api.git show {BRANCH}:a.txt")), "new\nmore");
    assert_eq!(world.sh("cat ../api.opened"), "opened");

    world.sh(&format!(
        "git clone -qb {BRANCH} ../api.git ../theirs; cd ../theirs; git commit -qm theirs --allow-empty; git push -q"
    ));
    // A fetch must not pass for a lease.
    world.run(&format!("git fetch -q; {again}")).exits(3);
    world.run("flowsmith approve g3; flowsmith wait r1").exits(3).says("this run did not push");
    assert_eq!(branches(&world, "api"), format!("{BRANCH} theirs\nmain settings"));
}

#[test]
fn nothing_is_pushed_until_every_repository_can_be_proposed() {
    let world = published();
    world.run("flowsmith run -w flow task --repo . --repo ../web").exits(3);
    let stops = |script: &str, words: &str| {
        world.run(&format!("{script}; flowsmith wait r1")).exits(3).says(words);
        assert_eq!([branches(&world, "api"), branches(&world, "web")], ["main settings"; 2]);
    };
    stops(
        "git -C ../web commit -qm private --allow-empty; flowsmith approve g1",
        "origin/main lacks 1 commit of the base",
    );
    stops(
        "cd ../web; echo theirs > a.txt; git commit -qam clash; flowsmith answer g2 retry",
        "conflicts with main in web",
    );
    stops(
        "git -C ../web reset -q --hard origin/main; touch ../web.signed-out; flowsmith answer g3 retry",
        "run: gh auth login",
    );

    // The remote may be ahead, and a hook that refuses the second push leaves the first request open.
    world.write("../web/.git/hooks/pre-push", "#!/bin/sh\necho not today >&2; exit 1\n");
    world.sh("rm ../web.signed-out; chmod +x ../web/.git/hooks/pre-push; cd ../web.git
        git update-ref refs/heads/main $(git commit-tree -p main -m ahead main^{tree})");
    world.run("flowsmith answer g4 retry; flowsmith wait r1").exits(3).says("not today");
    world.sh("rm ../web/.git/hooks/pre-push; flowsmith answer g5 retry; flowsmith wait r1");
    assert_eq!(world.sh("cat ../api.opened ../web.opened"), "opened\nopened");
    assert_eq!(branches(&world, "web"), format!("{BRANCH} task\nmain ahead"));
}

#[test]
fn the_request_goes_to_what_the_base_tracks() {
    let world = published();
    world.sh("git remote add up \"$ROOT/web.git\"; git push -qu up main:trunk");
    world.run("flowsmith run -w flow task").exits(3);
    world.sh("flowsmith approve g1; flowsmith wait r1");
    let remote = world.root.join("web.git");
    assert_eq!(
        world.sh("tail -2 ../api.create"),
        format!("--base=trunk\n--repo={}", remote.display())
    );
    assert_eq!(branches(&world, "api"), "main settings");
    assert_eq!(branches(&world, "web"), format!("{BRANCH} task\nmain settings\ntrunk settings"));
}

#[test]
fn work_that_the_base_already_has_opens_no_request() {
    let world = published();
    world.run("flowsmith run -w flow task").exits(3);
    world.sh("echo new > a.txt; git commit -qam same; flowsmith approve g1; flowsmith wait r1");
    assert_eq!(branches(&world, "api"), "main settings");
    assert!(!world.root.join("api.opened").exists());
}

#[test]
fn a_run_does_not_start_without_gh_or_a_remote() {
    let world = published();
    let start = "flowsmith run -w flow task --repo . --repo ../web";
    world
        .run(&format!("git -C ../web remote remove origin; {start}"))
        .exits(1)
        .says("web has no remote");
    world.run(&format!("rm ../bin/gh; {start}")).exits(1).says("`gh`, which is not installed");
    assert_eq!((world.prompts().len(), world.sh("git branch")), (0, "* main".into()));
}

pub(crate) fn survives_a_crash(moment: &str) {
    let world = published();
    world.sh(&format!("FLOWSMITH_CRASH_AT=propose.{moment} flowsmith daemon start"));
    let first = world.daemon();
    world.run("flowsmith run -w flow task --repo . --repo ../web").exits(3);
    let run = world.run("flowsmith approve g1 >&2; flowsmith wait r1 --json").exits(0).json();
    assert_ne!(world.daemon(), first, "{moment}");
    for (at, repo) in ["api", "web"].into_iter().enumerate() {
        assert_eq!(run["projects"][at]["pull_request"], format!("https://example.com/{repo}/7"));
        assert_eq!(world.sh(&format!("cat ../{repo}.opened")), "opened", "{moment}");
        assert_eq!(branches(&world, repo), format!("{BRANCH} task\nmain settings"));
    }
}
