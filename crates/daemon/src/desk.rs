//! The person's own machine: its folders, for choosing one, and its editors.

use std::{
    ffi::OsStr,
    fs, io,
    path::{Component, Path, PathBuf},
    time::Duration,
};

use flowsmith_failure::{Explained, Result};
use flowsmith_home::is_checkout;
use flowsmith_host::{Env, Launch, desktop_opener, find_program, in_applications};
use flowsmith_protocol::{
    EditorView, FolderEntry, FolderView,
    method::{EditorList, EditorOpen, FolderList},
    rpc::{Error, Reason},
};

use crate::daemon::Daemon;

const MAX_ENTRIES: usize = 2000;
/// An editor that has not failed by then counts as open.
const STARTING: Duration = Duration::from_secs(1);
const FILE_MANAGER: &str = "files";

/// Each id and name, the names of its program, and that program's place in a macOS application.
const EDITORS: &[(&str, &str, &[&str], Option<&str>)] = &[
    (
        "vscode",
        "VS Code",
        &["code"],
        Some("Visual Studio Code.app/Contents/Resources/app/bin/code"),
    ),
    ("vscode-insiders", "VS Code Insiders", &["code-insiders"], None),
    ("vscodium", "VSCodium", &["codium"], None),
    ("cursor", "Cursor", &["cursor"], Some("Cursor.app/Contents/Resources/app/bin/cursor")),
    ("windsurf", "Windsurf", &["windsurf"], None),
    ("trae", "Trae", &["trae"], None),
    ("zed", "Zed", &["zeditor", "zed"], Some("Zed.app/Contents/MacOS/cli")),
    (
        "sublime",
        "Sublime Text",
        &["subl"],
        Some("Sublime Text.app/Contents/SharedSupport/bin/subl"),
    ),
    ("idea", "IntelliJ IDEA", &["idea"], Some("IntelliJ IDEA.app/Contents/MacOS/idea")),
    ("webstorm", "WebStorm", &["webstorm"], None),
    ("pycharm", "PyCharm", &["pycharm"], None),
    ("goland", "GoLand", &["goland"], None),
    ("rustrover", "RustRover", &["rustrover"], None),
    ("clion", "CLion", &["clion"], None),
    ("phpstorm", "PhpStorm", &["phpstorm"], None),
    ("rider", "Rider", &["rider"], None),
    ("android-studio", "Android Studio", &["android-studio", "studio"], None),
];

impl Daemon {
    pub(crate) async fn list_folders(&self, params: FolderList) -> Result<FolderView> {
        let typed = params.path.filter(|path| !path.as_os_str().is_empty()).unwrap_or("~".into());
        let home = self.env.get(OsStr::new("HOME")).map_or(Path::new("/"), Path::new);
        let path = typed.strip_prefix("~").map_or(typed.clone(), |rest| home.join(rest));
        require_absolute(&path)?;
        // A network drive can take its time.
        let listed = tokio::task::spawn_blocking(move || folders(tidy(&path))).await;
        listed.map_err(|error| Error::failed(error.to_string()))?
    }

    pub(crate) async fn list_editors(&self, _: EditorList) -> Result<Vec<EditorView>> {
        Ok(editors(&self.env_or_own(None).await).map(|(view, _)| view).collect())
    }

    pub(crate) async fn open_editor(&self, EditorOpen { editor, path }: EditorOpen) -> Result<()> {
        // An absolute path cannot be taken for a flag.
        require_absolute(&path)?;
        let found = fs::metadata(&path).map_err(|error| unreadable(&path, error))?;
        let env = self.env_or_own(None).await;
        let (view, program) =
            editors(&env).find(|(view, _)| view.id == editor).ok_or_else(|| {
                Error::new(Reason::NotFound, format!("the editor {editor} is not installed")).hint(
                    "Put its command on your login shell's PATH, and run `flowsmith daemon stop`.",
                )
            })?;
        let folder = if found.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        // Given a file, the desktop might run it.
        let shown = if editor == FILE_MANAGER { folder } else { &path };
        let keeper = Launch::new(flowsmith_host::current_exe().explained()?, "/", env.clone());
        let keeper = keeper.args(["daemon", "keep", "--"]).arg(&program).arg(shown);
        let exit = flowsmith_host::spawn_keeper(keeper).explained()?;
        match tokio::time::timeout(STARTING, exit).await {
            Ok(Some(exit)) if !exit.success() => {
                Err(Error::failed(format!("{} did not open ({exit})", view.name))
                    .hint(format!("Run {} in a terminal to see why.", program.display())))
            }
            _ => Ok(()),
        }
    }
}

fn editors(env: &Env) -> impl Iterator<Item = (EditorView, PathBuf)> {
    let found = EDITORS.iter().filter_map(|&(id, name, programs, application)| {
        let on_path = programs.iter().find_map(|program| find_program(program, env));
        Some((id, name, on_path.or_else(|| in_applications(application?, env))?))
    });
    let all = found.chain(desktop_opener(env).map(|it| (FILE_MANAGER, "File manager", it)));
    all.map(|(id, name, program)| (EditorView { id: id.into(), name: name.into() }, program))
}

pub(crate) fn require_absolute(path: &Path) -> Result<()> {
    if path.is_absolute() {
        return Ok(());
    }
    Err(Error::invalid(format!("{} is not a whole path", path.display())).hint("Start it with /."))
}

/// Without `.` and `..`. Links stay, so that going up leads back to where the person came from.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            tidy.pop();
        } else {
            tidy.push(part);
        }
    }
    tidy
}

fn folders(path: PathBuf) -> Result<FolderView> {
    let all = fs::read_dir(&path).map_err(|error| unreadable(&path, error))?.flatten();
    let is_folder = |entry: &fs::DirEntry| {
        entry.file_type().is_ok_and(|it| it.is_dir() || (it.is_symlink() && entry.path().is_dir()))
    };
    let all: Vec<_> = all.filter(is_folder).map(|entry| entry.file_name()).collect();
    // JSON cannot carry a name that is not Unicode.
    let mut names: Vec<_> = all.iter().filter_map(|name| name.to_str()).collect();
    names.sort_by_cached_key(|name| (name.starts_with('.'), name.to_lowercase(), *name));
    names.truncate(MAX_ENTRIES);
    let entry = |name: &&str| FolderEntry {
        name: (*name).into(),
        is_folder: true,
        is_repo: is_checkout(&path.join(name)),
    };
    Ok(FolderView {
        parent: path.parent().map(Into::into),
        is_repo: is_checkout(&path),
        entries: names.iter().map(entry).collect(),
        omitted: all.len() - names.len(),
        path,
    })
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    let path = path.display();
    match error.kind() {
        io::ErrorKind::NotFound => Error::new(Reason::NotFound, format!("{path} does not exist"))
            .hint("Check its spelling, and whether it has moved."),
        io::ErrorKind::NotADirectory => Error::invalid(format!("{path} is not a folder"))
            .hint("Choose the folder that holds it."),
        _ => Error::failed(format!("cannot read {path}: {error}")),
    }
}
