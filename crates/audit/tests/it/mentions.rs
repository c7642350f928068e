//! Which commands and paths count as dead, by their form and by the words around them.

use super::*;

const PACKAGE: (&str, &str) = (
    "package.json",
    r#"{"scripts": {"dev": ""}, "devDependencies": {"typescript": "", "vite": ""}}"#,
);

/// The details of the findings about `text`.
fn dead(text: &str) -> Vec<String> {
    let project = Project::of(&[
        ("AGENTS.md", text),
        PACKAGE,
        ("src/lib/config.ts", ""),
        (".gitmodules", "[submodule \"sdk\"]\r\n\tpath = sdk\r\n"),
    ]);
    ["scripts", "sdk"].iter().for_each(|empty| fs::create_dir(project.0.join(empty)).unwrap());
    let findings = audit(&project.0).findings.into_iter().map(|it| it.view);
    findings.filter(|it| it.id.starts_with("dead-")).flat_map(|it| it.details).collect()
}

#[test]
fn each_way_to_start_a_script_is_checked() {
    let found = |command: &str| dead(&format!("```sh\n{command}\n```\n")).len();
    let gone = "./scripts/setup.sh,bash scripts/x.sh,sh -e scripts/x.sh,scripts/x.sh,pnpm storybook,npm start,\
        yarn run e2e,yarn e2e --watch,bun run e2e,pnpm test";
    gone.split(',').for_each(|command| assert_eq!(found(command), 1, "{command}"));
    let fine = "./sdk/build.sh,pnpm dev,pnpm install,yarn,yarn why vite,pnpm tsc,yarn run vite,npm ci,bun test,\
        pnpm -r build,yarn is used here";
    fine.split(',').for_each(|command| assert_eq!(found(command), 0, "{command}"));
}

#[test]
fn only_a_negation_in_its_own_clause_excuses_a_command() {
    for (text, count) in [
        ("Always run `npm run fmt`, never prettier directly.", 1),
        ("Do not use prettier. Run `npm run fmt`.", 1),
        ("Run `npm run fmt` (not prettier) so that CI does not fail.", 1),
        ("Never commit without `npm run fmt`.", 1),
        ("Use `npm run fmt` not `npm run old`.", 1),
        ("Never run `npm run a`, `npm run b`, or `npm run c`.", 0),
        ("Format by hand, and don’t run `npm run fmt`.", 0),
        ("`npm run fmt` does not exist.", 0),
        ("`npm run fmt` (no longer there)", 0),
    ] {
        assert_eq!(dead(text).len(), count, "{text}");
    }
}

#[test]
fn a_path_of_another_repository_is_left_alone() {
    for (text, count) in [
        ("Upstream keeps its version in `src/config.ts` of the acme/sdk repository.", 0),
        ("See `src/config.ts` in the billing repo.", 0),
        ("In the repository `acme/sdk`, read `src/config.ts`.", 0),
        ("This repository keeps its version in `src/config.ts`.", 1),
        ("We follow upstream. Our version is in `src/config.ts`.", 1),
    ] {
        assert_eq!(dead(text).len(), count, "{text}");
    }
}

#[test]
fn a_line_tells_each_dead_thing_once_and_every_copy_is_mended() {
    assert_eq!(dead("`src/auth.ts` and `src/auth.ts:42`"), ["AGENTS.md:1: src/auth.ts"]);
    assert_eq!(dead("`npm run a` or `pnpm a`").len(), 1);
    check_fix(
        &[("AGENTS.md", "`src/auth.ts` `src/auth.ts:42`"), ("src/a/auth.ts", "")],
        "AGENTS.md",
        "`src/a/auth.ts` `src/a/auth.ts:42`",
    );
}
