//! Whether the word after `npm`, `pnpm`, `yarn` or `bun` must be a script, and what else it may be.

use serde_json::Value;

/// pnpm's and Yarn's own commands.
const BUILT_IN: &str = "access add approve-builds audit autoclean bin c cache cat-file cat-index check ci \
    clean-install completion config constraints create dedupe deploy dlx doctor env exec explain fetch find-hash \
    generate-lock-entry get global help i ignored-builds import info init install install-test it licenses link list \
    ll ln login logout ls m multi node npm outdated owner pack patch patch-commit patch-remove plugin policies prune \
    publish rb rebuild recursive remove restart rm root run search self-update server set setup stage store tag team \
    un uninstall unlink unplug up update upgrade upgrade-interactive version versions view whoami why workspace \
    workspaces";
/// Well-known programs that are not named after their package.
const PROGRAMS: [(&str, &str); 8] = [
    ("typescript", "tsc"),
    ("@angular/cli", "ng"),
    ("@nestjs/cli", "nest"),
    ("@changesets/cli", "changeset"),
    ("@sveltejs/kit", "svelte-kit"),
    ("nuxt", "nuxi"),
    ("npm-run-all", "run-s"),
    ("npm-run-all", "run-p"),
];

pub(crate) enum Call<'a> {
    Script(&'a str),
    /// An installed program of that name serves too.
    ScriptOrProgram(&'a str),
}

pub(crate) fn call<'a>(words: &[&'a str]) -> Option<Call<'a>> {
    match *words {
        ["npm" | "pnpm", "run" | "run-script", script, ..]
        | ["npm" | "pnpm" | "yarn", script @ ("test" | "start"), ..] => Some(Call::Script(script)),
        ["npm" | "pnpm", "t", ..] => Some(Call::Script("test")),
        ["yarn" | "bun", "run", word, ..] => Some(Call::ScriptOrProgram(word)),
        // With more words that are no options, it may be a sentence.
        ["pnpm" | "yarn", word, ref rest @ ..]
            if rest.first().is_none_or(|it| it.starts_with('-'))
                && !BUILT_IN.split_whitespace().any(|own| own == word) =>
        {
            Some(Call::ScriptOrProgram(word))
        }
        _ => None,
    }
}

fn keys<'a>(package: &'a Value, table: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    package[table].as_object().into_iter().flat_map(|it| it.keys().map(String::as_str))
}

pub(crate) fn scripts(text: &str) -> Option<Vec<String>> {
    Some(keys(&serde_json::from_str(text).ok()?, "scripts").map(Into::into).collect())
}

/// The names that the programs of a package.json's dependencies are likely to have.
pub(crate) fn programs(text: &str) -> Option<Vec<String>> {
    let package: Value = serde_json::from_str(text).ok()?;
    let tables = ["dependencies", "devDependencies", "optionalDependencies", "bin"];
    let mut names = Vec::new();
    for name in tables.iter().flat_map(|table| keys(&package, table)) {
        let parts = name.trim_start_matches('@').split('/');
        names.extend(parts.flat_map(|it| [it, it.trim_end_matches("-cli")]));
        names.extend(PROGRAMS.iter().filter(|it| it.0 == name).map(|it| it.1));
    }
    Some(names.into_iter().map(Into::into).collect())
}
