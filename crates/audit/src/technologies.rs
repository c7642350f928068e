//! Languages and frameworks that the manifests show, and of which the guidance says nothing.

use std::collections::{BTreeMap, BTreeSet};

use flowsmith_protocol::method::Hindrance::Low;
use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use crate::{
    Finding,
    guide::Guides,
    markdown::Kind,
    project::{Project, folder, join, name},
};

/// Manifests that lie deeper belong to parts that few tasks touch.
const MAX_DEPTH: usize = 2;
const MAX_PAGES: usize = 200;
/// Folders whose pages agents load when they apply.
const RULES: &[&str] = &[".claude/", ".cursor/rules/", ".github/instructions/", ".agents/"];

/// A name, the files that prove it, and the words that count as guidance beside the name.
const BY_FILE: &[(&str, &str, &str)] = &[
    ("Rust", "Cargo.toml", "cargo crate crates rs rustfmt"),
    ("Go", "go.mod", "golang gofmt"),
    ("Python", "pyproject.toml setup.py", "py pytest pip uv poetry python3 ruff tox"),
    ("Node.js", "package.json", "node npm npx pnpm yarn bun typescript javascript ts tsx js"),
    ("Ruby", "Gemfile", "bundle rake rails rb rspec"),
    ("PHP", "composer.json", "composer phpunit"),
    ("Maven", "pom.xml", "mvn mvnw"),
    ("Gradle", "build.gradle build.gradle.kts", "gradlew"),
    ("CMake", "CMakeLists.txt", "ctest cmakelists make"),
    ("Terraform", "main.tf", "tf tofu"),
];

/// Only what shapes how code is written: a name, and the packages that prove it, which also count as guidance.
const BY_PACKAGE: &[(&str, &str)] = &[
    ("React", "react next"),
    ("Vue", "vue nuxt"),
    ("Svelte", "svelte @sveltejs/kit"),
    ("Angular", "@angular/core"),
    ("Electron", "electron"),
    ("Express", "express"),
    ("Fastify", "fastify"),
    ("NestJS", "@nestjs/core"),
    ("Prisma", "prisma @prisma/client"),
    ("Drizzle", "drizzle-orm"),
    ("TypeORM", "typeorm"),
    ("Tailwind", "tailwindcss"),
    ("GraphQL", "graphql"),
    ("Playwright", "@playwright/test"),
    ("Django", "django"),
    ("Flask", "flask"),
    ("FastAPI", "fastapi"),
    ("SQLAlchemy", "sqlalchemy alembic"),
    ("Celery", "celery"),
    ("PyTorch", "torch"),
    ("axum", "axum"),
    ("Actix", "actix-web"),
    ("Diesel", "diesel"),
    ("SQLx", "sqlx"),
    ("Tauri", "tauri"),
    ("Bevy", "bevy"),
];

pub(crate) fn check(
    project: &Project,
    guides: &Guides,
    unchecked: &mut Vec<String>,
) -> Option<Finding> {
    // Without instructions, or with some that cannot be read, there is a larger finding.
    if !guides.broken.is_empty() || guides.all.iter().all(|it| it.own_lines().next().is_none()) {
        return None;
    }
    let guidance = guidance(project, guides).to_lowercase();
    let words: BTreeSet<&str> = guidance.split(|c: char| !c.is_alphanumeric()).collect();
    let is_told = |name: &str, more: &str| {
        let is_there = |word: &str| match word.contains(|c: char| !c.is_alphanumeric()) {
            true => guidance.contains(word),
            false => words.contains(word),
        };
        is_there(&name.to_lowercase()) || more.split(' ').any(is_there)
    };
    let mut unguided = BTreeMap::new();
    let mut manifests: Vec<_> =
        project.own().filter(|it| it.matches('/').count() <= MAX_DEPTH).collect();
    manifests.retain(|path| !path.starts_with('.') && !path.starts_with("doc"));
    manifests.sort_by_key(|path| path.len());
    for path in manifests {
        let packages = packages(project, path).unwrap_or_else(|| {
            unchecked.push(format!("{path} cannot be parsed, so what it defines was not checked."));
            Vec::new()
        });
        let by_file =
            BY_FILE.iter().filter(|(_, files, _)| files.split(' ').any(|it| it == name(path)));
        let by_package = BY_PACKAGE
            .iter()
            .filter(|(_, all)| all.split(' ').any(|it| packages.iter().any(|has| has == it)));
        for (name, more) in by_file.map(|(name, _, more)| (*name, *more)).chain(by_package.copied())
        {
            if !unguided.contains_key(name) && !is_told(name, more) {
                unguided.insert(name, path);
            }
        }
    }
    let names = Vec::from_iter(unguided.keys().copied()).join(", ");
    let why = "An agent falls back on its own habits there, which may not be the project's.";
    let task = format!(
        "Add a few lines to the instructions for agents on how this project uses {names}: the commands, \
         and the conventions that the existing code follows. Write only what the code shows."
    );
    let finding =
        Finding::new("unguided", Low, format!("The instructions say nothing of {names}"), why);
    let details = unguided.iter().map(|(name, path)| format!("{path}: {name}"));
    (!unguided.is_empty()).then(|| finding.details(details).task(task))
}

/// The instructions, the pages that they name, and the agents' rules and skills.
fn guidance(project: &Project, guides: &Guides) -> String {
    let mut pages = BTreeSet::new();
    for guide in &guides.all {
        for mention in guide.mentions(Kind::Link).chain(guide.mentions(Kind::Code)) {
            let path = mention.text.split('#').next().unwrap_or_default();
            pages.extend([folder(&guide.path), ""].iter().filter_map(|from| join(from, path)));
        }
    }
    pages.extend(
        project.own().filter(|it| RULES.iter().any(|rules| it.starts_with(rules))).map(Into::into),
    );
    pages.retain(|path| path.ends_with(".md") || path.ends_with(".mdc"));
    pages.retain(|path| guides.get(path).is_none());
    let pages = pages.iter().take(MAX_PAGES).filter_map(|path| project.text(path));
    let own = guides.all.iter().flat_map(|guide| guide.own_lines()).map(Into::into);
    Vec::from_iter(own.chain(pages)).join("\n")
}

/// What a manifest always depends on. `None` if it cannot be parsed.
fn packages(project: &Project, path: &str) -> Option<Vec<String>> {
    let requirement = |line: &str| {
        let mut parts = line.trim().split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
        parts.next().unwrap_or_default().to_lowercase()
    };
    Some(match name(path) {
        "package.json" => {
            let package: Value = serde_json::from_str(&project.text(path)?).ok()?;
            let lists =
                ["dependencies", "devDependencies"].iter().filter_map(|it| package[it].as_object());
            lists.flat_map(|list| list.keys().cloned()).collect()
        }
        "requirements.txt" => project.text(path)?.lines().map(requirement).collect(),
        "Cargo.toml" | "pyproject.toml" => {
            let file: DocumentMut = project.text(path)?.parse().ok()?;
            let holders: [&[&str]; 4] = [&[], &["workspace"], &["project"], &["tool", "poetry"]];
            let list = |keys: &[&str]| {
                keys.iter().try_fold(file.as_item(), |item, key| item.get(key))?.get("dependencies")
            };
            let names = |list: &Item| {
                let table = list.as_table_like().into_iter().flat_map(|it| it.iter());
                let keys =
                    table.filter(|(_, how)| how.get("optional").is_none()).map(|(key, _)| key);
                let lines = list.as_array().into_iter().flatten().filter_map(|it| it.as_str());
                Vec::from_iter(keys.chain(lines).map(requirement))
            };
            holders.into_iter().filter_map(list).flat_map(names).collect()
        }
        _ => Vec::new(),
    })
}
