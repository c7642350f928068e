//! The scripted agent's script, and what it remembers between processes.
//!
//! ```json
//! {"record": "prompts.jsonl",
//!  "sessions": "sessions",
//!  "turns": [{"when": "FAIL", "do": [{"write": {"path": "a.txt", "text": "mended"}}]},
//!            {"once": true, "do": [{"say": "Working."}, "hang"]},
//!            {"do": [{"say": "Done."}]}]}
//! ```
//!
//! | Key | Meaning |
//! |---|---|
//! | `record` | A file that gains a line `{prompt, cwd, session, resumed, pid}` per prompt |
//! | `sessions` | A folder with a file per session; `SCRIPT.sessions` by default. `session/load` succeeds only while that file exists, and only from the folder that the session began in |
//! | `turns` | The first whose `when` is in the prompt plays; with none, the prompt gets an error |
//! | `once` | The turn plays one time across all processes: the file `SCRIPT.once-N` marks turn N (from 0) as played |
//!
//! Relative paths of `record` and `sessions` start at the script's folder. The script is read again for every request.
//! [`Action`] lists what `do` takes.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::json;

const DEMO: &str = include_str!("demo.json");

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    record: Option<PathBuf>,
    sessions: Option<PathBuf>,
    turns: Vec<Turn>,
    /// `None` for the demo, which remembers nothing and loads any session.
    #[serde(skip)]
    file: Option<PathBuf>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Turn {
    #[serde(default)]
    when: String,
    #[serde(default)]
    once: bool,
    #[serde(rename = "do")]
    actions: Vec<Action>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    /// `{"say": TEXT}`: part of the reply.
    Say(String),
    /// `{"json": VALUE}`: part of the reply, in a code block.
    Json(serde_json::Value),
    /// `{"think": TEXT}`: reasoning.
    Think(String),
    /// `{"write": {"path", "text"}}`: an edit, relative to the session's folder.
    Write { path: PathBuf, text: String },
    /// `{"shell": COMMAND}`: a tool call run by `/bin/sh` in the session's folder. The turn goes on if it fails, and
    /// what it starts in the background is left running.
    Shell(String),
    /// `{"ask": {"title", "then": […], "else": […]}}`: asks permission to run a command.
    Ask {
        title: String,
        #[serde(default)]
        then: Vec<Action>,
        #[serde(default, rename = "else")]
        otherwise: Vec<Action>,
    },
    /// `{"pause": MILLISECONDS}`.
    Pause(u64),
    /// `{"flood": {"bytes", "chunk"}}`: that much reply, in pieces of `chunk` bytes that each end a line.
    Flood { bytes: usize, chunk: std::num::NonZeroUsize },
    /// `{"cost": USD}`: adds to the session's total, and reports the total.
    Cost(f64),
    /// `{"context": {"used", "size"}}`: reports how full the context is.
    Context { used: u64, size: u64 },
    /// `{"raw": LINE}`: printed as it is.
    Raw(String),
    /// `{"error": {"code", "message"}}`: ends the turn with this JSON-RPC error.
    Error { code: i64, message: String },
    /// `{"exit": CODE}`: ends the process without a reply.
    Exit(u8),
    /// `"hang"`: silent until cancelled.
    Hang,
    /// `"freeze"`: ignores a cancel, the end of input and TERM.
    Freeze,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub cwd: PathBuf,
    pub usd: f64,
    /// Whether this process got it through `session/load`.
    #[serde(skip)]
    pub resumed: bool,
}

impl Script {
    pub fn read(file: Option<&Path>) -> io::Result<Self> {
        let Some(file) = file else { return Ok(serde_json::from_str(DEMO)?) };
        let text = fs::read_to_string(file)?;
        let script: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        let beside = |path| file.with_file_name(path);
        Ok(Self {
            record: script.record.map(beside),
            sessions: Some(
                script.sessions.map_or_else(|| file.with_added_extension("sessions"), beside),
            ),
            turns: script.turns,
            file: Some(file.into()),
        })
    }

    /// The actions that answer `prompt`. A `once` turn is spent from here on.
    pub fn take_turn(&self, prompt: &str) -> io::Result<&[Action]> {
        for (number, turn) in self.turns.iter().enumerate() {
            if prompt.contains(&turn.when) && (!turn.once || self.claim(number)?) {
                return Ok(&turn.actions);
            }
        }
        Err(io::Error::other("no turn of the script matches the prompt"))
    }

    fn claim(&self, turn: usize) -> io::Result<bool> {
        let Some(file) = &self.file else { return Ok(true) };
        match File::create_new(file.with_added_extension(format!("once-{turn}"))) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            other => other.map(|_| true),
        }
    }

    pub fn record(&self, session: &Session, prompt: &str) -> io::Result<()> {
        let Some(path) = &self.record else { return Ok(()) };
        let Session { id, cwd, resumed, .. } = session;
        let pid = std::process::id();
        let line =
            json!({"prompt": prompt, "cwd": cwd, "session": id, "resumed": resumed, "pid": pid});
        // One write, so that the lines of parallel agents do not mix.
        File::options()
            .create(true)
            .append(true)
            .open(path)?
            .write_all(format!("{line}\n").as_bytes())
    }

    pub fn save(&self, session: &Session) -> io::Result<()> {
        let Some(folder) = &self.sessions else { return Ok(()) };
        fs::create_dir_all(folder)?;
        fs::write(folder.join(&session.id), serde_json::to_vec(session)?)
    }

    pub fn load(&self, id: &str, cwd: &Path) -> Option<Session> {
        let session = match &self.sessions {
            Some(folder) => serde_json::from_slice(&fs::read(folder.join(id)).ok()?).ok()?,
            None => Session { id: id.into(), cwd: cwd.into(), usd: 0.0, resumed: true },
        };
        (session.cwd == cwd).then_some(Session { resumed: true, ..session })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(text: &str) -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("script.json");
        fs::write(&file, text).unwrap();
        (folder, file)
    }

    #[test]
    fn the_first_matching_turn_plays_and_once_outlives_the_process() {
        let (_folder, file) = write(
            r#"{"turns": [{"when": "FAIL", "do": [{"say": "mend"}]},
                {"once": true, "do": ["hang"]}, {"when": "go", "do": [{"exit": 3}]}]}"#,
        );
        let read = || Script::read(Some(&file)).unwrap();
        assert_eq!(read().take_turn("go: FAIL").unwrap(), [Action::Say("mend".into())]);
        assert_eq!(read().take_turn("go").unwrap(), [Action::Hang]);
        assert_eq!(read().take_turn("go").unwrap(), [Action::Exit(3)]);
        assert!(read().take_turn("stop").is_err());
    }

    #[test]
    fn a_session_loads_from_its_own_folder_while_its_file_exists() {
        let (folder, file) = write("\u{feff}{\"sessions\": \"kept\",\r\n\"turns\": []}");
        let script = Script::read(Some(&file)).unwrap();
        script
            .save(&Session { id: "one".into(), cwd: "/a".into(), usd: 0.5, resumed: false })
            .unwrap();
        let loaded = script.load("one", Path::new("/a")).unwrap();
        assert_eq!((loaded.usd, loaded.resumed), (0.5, true));
        assert!(script.load("one", Path::new("/b")).is_none());
        fs::remove_dir_all(folder.path().join("kept")).unwrap();
        assert!(script.load("one", Path::new("/a")).is_none());
    }

    #[test]
    fn a_mistyped_action_is_named() {
        let (_folder, file) = write(r#"{"turns": [{"do": [{"sya": "hi"}]}]}"#);
        assert!(Script::read(Some(&file)).unwrap_err().to_string().contains("`sya`"));
    }
}
