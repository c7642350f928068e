//! Chooses the files to index: by ignore files, by name and by content.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flowsmith_protocol::SkipReason;
use flowsmith_syntax::{is_code, is_doc};
use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::Mutex;

/// Bytes.
const LARGEST_FILE: u64 = 1 << 20;
const LONG_LINE: usize = 1000;

/// A later one overrules an earlier one of the same folder.
const IGNORE_FILES: [&str; 3] = [".gitignore", ".ignore", ".flowsmithignore"];
const TOOL_FOLDERS: &str = ".git .hg .svn .jj node_modules bower_components .yarn .pnpm-store .next \
    .nuxt .svelte-kit .angular .turbo .parcel-cache .cache __pycache__ site-packages .venv .tox .nox \
    .eggs .mypy_cache .pytest_cache .ruff_cache .ipynb_checkpoints .gradle .build .terraform .direnv \
    .idea .vs .moflo";
/// Agents load these by themselves, and `init` fills both with the same texts, which say nothing of the project.
const SKILL_FOLDERS: [&str; 2] = [".claude/skills", ".agents/skills"];
/// What a cache, a virtual environment, a conda environment or a CMake build has in it.
const TOOL_MARKS: [&str; 4] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt"];

const SECRET_FOLDERS: &str = ".ssh .gnupg .aws .kube .secrets";
const SECRET_NAMES: &str = ".envrc .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials \
    .dockercfg .dev.vars .vault-token id_rsa id_dsa id_ecdsa id_ed25519 kubeconfig";
const SECRET_STEMS: &str = "secret secrets credentials";
const SECRET_EXTENSIONS: &str = "pem key p8 p12 pfx jks keystore ppk kdbx tfvars tfstate";
const SAMPLE_WORDS: &str = "example sample template dist defaults schema";
const BINARY_EXTENSIONS: &str = "png jpg jpeg gif webp avif bmp ico icns tif tiff psd heic mp3 mp4 \
    m4a wav ogg flac mov avi mkv webm woff woff2 ttf otf eot pdf doc docx xls xlsx ppt pptx zip gz tgz \
    bz2 xz zst 7z rar tar jar war whl gem deb rpm dmg iso apk exe dll so dylib a o lib rlib rmeta pdb \
    class pyc pyo wasm node bin db sqlite sqlite3 db-wal db-shm parquet npy npz pkl onnx safetensors \
    gguf pt mo ds_store";
const GENERATED_NAMES: &str = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum \
    go.work.sum packages.lock.json package.resolved .terraform.lock.hcl .pnp.cjs";
const GENERATED_ENDINGS: &str = ".lock .lockb .lockfile .js.map .mjs.map .cjs.map .ts.map .mts.map \
    .cts.map .css.map .min.js .min.mjs .min.css -min.js .bundle.js .chunk.js .tsbuildinfo";

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// The verdict on an entry depends only on its path, and not on where the walk starts. So ignore
/// files count from the top of the entry's repository down, and from every parent if it is in none.
/// Those that ignore the very folder do not count in it: a folder that is asked for is never empty
/// for that reason.
pub(crate) fn walker(root: &Path) -> WalkBuilder {
    // The walk's own filters read parents beyond the repository, or else none at all.
    let mut builder = WalkBuilder::new(root);
    let known = Mutex::new(HashMap::new());
    builder.standard_filters(false).follow_links(false).filter_entry(move |entry| {
        let (path, is_folder) = (entry.path(), entry.file_type().is_some_and(|it| it.is_dir()));
        let Some(folder) = path.parent() else { return true };
        entry.file_name() != ".git"
            && !ignores(&rules(folder, &mut known.lock()), path, is_folder)
            && !(is_folder && belongs_to_a_tool(path))
    });
    builder
}

/// Whether a change to it can change which other files are chosen.
pub(crate) fn is_rule(path: &Path) -> bool {
    IGNORE_FILES.iter().chain(&TOOL_MARKS).chain(&[".git"]).any(|name| path.ends_with(name))
}

/// The ignore files that count in a folder, the weakest first.
type Rules = Arc<[Arc<Gitignore>]>;

fn ignores(rules: &Rules, path: &Path, is_folder: bool) -> bool {
    let mut verdicts = rules.iter().rev().map(|file| file.matched(path, is_folder));
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}

fn rules(folder: &Path, known: &mut HashMap<PathBuf, Rules>) -> Rules {
    if let Some(rules) = known.get(folder) {
        return rules.clone();
    }
    let git = git_folder(folder);
    let parent = folder.parent().filter(|_| git.is_none());
    let above = parent.map(|parent| rules(parent, known)).filter(|it| !ignores(it, folder, true));
    let mut files = match above {
        Some(above) => above.to_vec(),
        None => vec![Arc::new(GitignoreBuilder::new(folder).build_global().0)],
    };
    // A linked worktree shares its repository's list.
    let exclude = git.map(|git| {
        let common = fs::read_to_string(git.join("commondir")).unwrap_or_default();
        git.join(common.trim()).join("info/exclude")
    });
    let own = exclude.into_iter().chain(IGNORE_FILES.map(|name| folder.join(name)));
    for file in own.filter(|file| file.is_file()) {
        let mut builder = GitignoreBuilder::new(folder);
        // As in git, a bad pattern is passed over, and a comment may be in any encoding.
        let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
        for line in text.trim_start_matches('\u{feff}').lines() {
            _ = builder.add_line(None, line);
        }
        files.extend(builder.build().ok().map(Arc::new));
    }
    known.entry(folder.into()).or_insert(files.into()).clone()
}

/// For the top of a checkout, where git keeps its files.
fn git_folder(folder: &Path) -> Option<PathBuf> {
    let git = folder.join(".git");
    if !git.metadata().ok()?.is_file() {
        return Some(git);
    }
    Some(folder.join(fs::read_to_string(git).ok()?.strip_prefix("gitdir:")?.trim()))
}

fn belongs_to_a_tool(folder: &Path) -> bool {
    let is_worktree = |git: PathBuf| {
        !git.ends_with(".git") && git.parent().is_some_and(|parent| parent.ends_with("worktrees"))
    };
    folder.file_name().is_some_and(|name| has(TOOL_FOLDERS, &name.to_string_lossy()))
        || SKILL_FOLDERS.iter().any(|skills| folder.ends_with(skills))
        || TOOL_MARKS.iter().any(|mark| folder.join(mark).exists())
        || git_folder(folder).is_some_and(is_worktree)
}

pub(crate) fn by_name(path: &str, size: u64) -> Option<SkipReason> {
    let path = path.to_ascii_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_parsed = is_code(name);
    if folders.split('/').any(|folder| has(SECRET_FOLDERS, folder)) || !is_parsed && is_secret(name)
    {
        Some(SkipReason::Secret)
    } else if !is_parsed && has(BINARY_EXTENSIONS, extension) {
        Some(SkipReason::Binary)
    } else if has(GENERATED_NAMES, name)
        || folders.ends_with(".flowsmith/shared")
        || GENERATED_ENDINGS.split(' ').any(|it| name.ends_with(it))
    {
        Some(SkipReason::Generated)
    } else {
        (size > LARGEST_FILE).then_some(SkipReason::TooLarge)
    }
}

fn is_secret(name: &str) -> bool {
    if name.split(['.', '-', '_']).any(|word| has(SAMPLE_WORDS, word)) {
        return false;
    }
    // A copy such as `server.key.bak` is as secret as the original.
    let name = name.trim_end_matches('~');
    let name =
        [".bak", ".backup", ".old"].iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name);
    let stem = name.trim_start_matches('.').split('.').next().unwrap_or_default();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let holds_data = || {
        extension.is_empty()
            || stem == extension
            || has("json yaml yml toml ini txt csv", extension)
    };
    has(SECRET_NAMES, name)
        || has(SECRET_EXTENSIONS, extension)
        || extension == "env"
        || [".env.", ".env-", ".env_"].iter().any(|start| name.starts_with(start))
        || (has(SECRET_STEMS, stem) || stem.starts_with("client_secret")) && holds_data()
}

pub(crate) fn by_content(path: &str, bytes: Vec<u8>) -> Result<String, SkipReason> {
    // UTF-16 is full of zero bytes too, but its owner can mend it.
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(SkipReason::NotUtf8);
    }
    if bytes[..bytes.len().min(8000)].contains(&0) {
        return Err(SkipReason::Binary);
    }
    let mut text = String::from_utf8(bytes).map_err(|_| SkipReason::NotUtf8)?;
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if is_private_key(path, &text) {
        Err(SkipReason::Secret)
    } else if !is_doc(path) && (says_it_is_generated(&text) || is_minified(&text)) {
        Err(SkipReason::Generated)
    } else {
        Ok(text)
    }
}

/// Code and documents may speak of keys, so they count only if they start with one.
fn is_private_key(path: &str, text: &str) -> bool {
    let first = text.trim_start().lines().next().unwrap_or_default();
    let is_followed_by_key = |(at, mark): (usize, &str)| {
        let rest = text[at + mark.len()..].bytes().take(200).collect::<Vec<_>>();
        let mut runs = rest.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte));
        runs.any(|run| run.len() >= 60)
    };
    first.starts_with("-----BEGIN ") && first.contains("PRIVATE KEY")
        || first.starts_with("PuTTY-User-Key-File-")
        || !is_code(path)
            && !is_doc(path)
            && text.match_indices("PRIVATE KEY-----").any(is_followed_by_key)
}

/// Whether the comments that open the file have one of the marks that generators leave.
fn says_it_is_generated(text: &str) -> bool {
    let head = text[..text.floor_char_boundary(4000)].lines().map(str::trim);
    let is_comment = |line: &&str| line.starts_with(['/', '#', '*', '<', '-', ';']);
    head.filter(|line| !line.is_empty()).take(25).take_while(is_comment).any(|line| {
        let line = line.trim_start_matches(|it: char| "/#*<!-; ".contains(it)).to_ascii_lowercase();
        let openings =
            ["code generated", "generated", "auto", "this file", "this code", "do not edit"];
        line.starts_with("@generated")
            || line.starts_with("auto-generated>")
            || line.starts_with("auto-generated />")
            || openings.iter().any(|opening| line.starts_with(opening))
                && line.contains("generated")
                && (line.contains("do not edit") || line.contains("do not modify"))
    })
}

/// Whether most of it is in long lines that are not prose, which has spaces or is not ASCII.
fn is_minified(text: &str) -> bool {
    let is_dense = |line: &&str| {
        line.len() > LONG_LINE
            && line.bytes().filter(|&byte| byte == b' ' || !byte.is_ascii()).count() * 12
                < line.len()
    };
    let dense: usize = text.lines().filter(is_dense).map(str::len).sum();
    dense > 2 * LONG_LINE && dense * 4 > text.lines().map(str::len).sum::<usize>() * 3
}

#[cfg(test)]
mod tests;
