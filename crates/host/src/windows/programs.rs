//! Which file a program's name means, and what runs that file.
//!
//! The rest of Flowsmith names `/bin/sh` and `bash`. Here they mean those of Git for Windows, and never the `bash.exe`
//! that leads into WSL.

use std::{
    env,
    ffi::{OsStr, OsString},
    fs::File,
    io::Read,
    path::{self, Path, PathBuf},
};

use crate::{
    Env, Error, Launch, Result,
    command_line::{Reader, Shim},
    own_variables,
};

const SHELL: &str = "/bin/sh";
/// No shim is longer.
const HEAD_BYTES: u64 = 4096;

/// How to run a launch's program.
pub(super) struct Runner {
    pub file: PathBuf,
    pub reader: Reader,
    /// They go before the launch's own.
    pub args: Vec<OsString>,
}

/// The POSIX shell, for a process that no [`Host`](crate::Host) starts. `None` without Git for Windows.
pub fn system_shell() -> Option<PathBuf> {
    find(SHELL.as_ref(), &Env::new(own_variables().collect()))
}

pub(crate) fn executable(launch: &Launch) -> Option<PathBuf> {
    search(&launch.program, path_of(launch), &launch.cwd)
}

pub(crate) fn find(name: &OsStr, env: &Env) -> Option<PathBuf> {
    executable(&Launch::new(name, "/", env.clone()))
}

pub(super) fn runner(launch: &Launch) -> Result<Runner> {
    let helper = |name: &str| search(name.as_ref(), path_of(launch), &launch.cwd);
    let file = match launch.executable() {
        Err(_) if launch.program == SHELL => {
            return Err(Error::NotFound { program: "sh (it comes with Git for Windows)".into() });
        }
        found => plain(&found?).to_owned(),
    };
    let no_interpreter = || Error::NoInterpreter { program: file.clone() };
    let native = |file, args| Runner { file, reader: Reader::Native, args };
    if has_extension(&file, &["cmd", "bat"]) {
        let beside = |name: &str| file.with_file_name(name);
        return Ok(match Shim::read(&head(&file)) {
            Some(Shim::Program(target)) => native(beside(target), Vec::new()),
            Some(Shim::Node(script)) => {
                let node = Some(beside("node.exe")).filter(|node| node.is_file());
                let node = node.or_else(|| helper("node.exe")).ok_or_else(no_interpreter)?;
                native(node, vec![beside(script).into()])
            }
            None => Runner { file, reader: Reader::Batch, args: Vec::new() },
        });
    }
    if is_script(&file) {
        // The POSIX layer reads the first line, and knows where `/usr/bin/env` is.
        let args = vec![
            "-c".into(),
            r#"exec "$0" "$@""#.into(),
            file.to_string_lossy().replace('\\', "/").into(),
        ];
        return Ok(Runner {
            file: helper(SHELL).ok_or_else(no_interpreter)?,
            reader: Reader::Posix,
            args,
        });
    }
    let runtimes = ["msys-2.0.dll", r"..\usr\bin\msys-2.0.dll"];
    let is_shell = file.file_stem().is_some_and(|name| name == "sh" || name == "bash");
    // `bin\sh.exe` hands its line to the one in `usr\bin`. `bin\git.exe` is native.
    let is_posix =
        runtimes[..=usize::from(is_shell)].iter().any(|it| file.with_file_name(it).is_file());
    Ok(Runner {
        file,
        reader: if is_posix { Reader::Posix } else { Reader::Native },
        args: Vec::new(),
    })
}

/// Without the `\\?\` that `canonicalize` adds and most programs refuse, where it means the same.
pub(super) fn plain(path: &(impl AsRef<OsStr> + ?Sized)) -> &Path {
    dunce::simplified(Path::new(path))
}

pub(super) fn has_extension(file: &Path, any: &[&str]) -> bool {
    file.extension().is_some_and(|own| any.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

pub(super) fn is_script(file: &Path) -> bool {
    !has_extension(file, &["exe", "com"]) && head(file).starts_with("#!")
}

pub(super) fn windows_folder() -> PathBuf {
    env::var_os("SystemRoot").map_or(r"C:\Windows".into(), PathBuf::from)
}

/// A file that cannot be read has none.
fn head(file: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(file).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

fn path_of(launch: &Launch) -> Option<&OsStr> {
    let extra = launch.extra_env.iter().map(|(name, value)| (name, value));
    let found = launch.env.iter().chain(extra).rfind(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    found.map(|(_, value)| value.as_os_str())
}

fn search(name: &OsStr, path: Option<&OsStr>, cwd: &Path) -> Option<PathBuf> {
    let cwd = path::absolute(cwd).ok()?;
    let system = windows_folder().join("System32");
    let path = path.unwrap_or(system.as_os_str());
    // It tries each ending in PATHEXT, and never the working folder unless PATH names it.
    let which = |name: &OsStr| which::which_in(name, Some(path), &cwd).ok();
    let text = name.to_string_lossy();
    let posix = ["/bin/", "/usr/bin/"].into_iter().find_map(|folder| text.strip_prefix(folder));
    if let Some(tool) = posix.or(matches!(&*text, "sh" | "bash").then_some(&text)) {
        return in_git(tool, which("git".as_ref()));
    }
    let script =
        || Some(cwd.join(name)).filter(|file| text.contains(['/', '\\']) && file.is_file());
    path::absolute(which(name).or_else(script)?).ok()
}

/// The programs in `bin` put Git's other tools on PATH, so they come first.
fn in_git(tool: &str, git: Option<PathBuf>) -> Option<PathBuf> {
    // `git.exe` is in `cmd`, `bin` or `mingw64\bin`.
    let around = git.iter().flat_map(|git| git.ancestors().skip(2).take(2)).map(PathBuf::from);
    let usual = [("ProgramFiles", "Git"), ("LOCALAPPDATA", r"Programs\Git")];
    let usual = usual
        .into_iter()
        .filter_map(|(name, rest)| Some(Path::new(&env::var_os(name)?).join(rest)));
    let root = around.chain(usual).find(|root| root.join(r"usr\bin\sh.exe").is_file())?;
    let files =
        ["bin", r"usr\bin"].map(|folder| root.join(folder).join(tool).with_extension("exe"));
    files.into_iter().find(|file| file.is_file())
}
