//! `read_context` and `write_artifact`.

use std::fs;

use flowsmith_engine::session::Surroundings;
use flowsmith_failure::{Explained, Result};
use flowsmith_home::config::read_text;
use flowsmith_protocol::{Notes, rpc::Error};

use super::Caller;

const KEYS: &str = "task\nconversation\nnotes\nchanges\nchecks";
const MAX_ARTIFACT_BYTES: usize = 1 << 20;
const MAX_ARTIFACTS: usize = 1_000;

impl Caller {
    pub(super) async fn read_context(&self, key: &str) -> Result<String> {
        let (setting, session) = (&self.setting, &self.setting.session);
        let run = session
            .run
            .map(|run| setting.daemon.core.lock().run(run).map(|live| live.run.clone()))
            .transpose()?;
        let outputs = run.as_ref().map(|run| run.outputs()).unwrap_or_default();
        let text = match key.split_once(':').unwrap_or((key, "")) {
            ("", _) => {
                let steps = outputs.iter().map(|(name, _)| format!("step:{name}"));
                let artifacts = self.artifacts().into_iter().map(|name| format!("artifact:{name}"));
                [KEYS.into()]
                    .into_iter()
                    .chain(steps)
                    .chain(artifacts)
                    .collect::<Vec<_>>()
                    .join("\n")
            }
            ("task", _) => {
                run.as_ref().map_or(session.message.prompt.clone(), |run| run.spec.task.clone())
            }
            ("conversation", _) => session.briefing(&Surroundings::default()).unwrap_or_default(),
            ("notes", _) => {
                let sessions =
                    run.iter().flat_map(|run| run.sessions()).filter(|id| *id != session.id);
                let mut core = setting.daemon.core.lock();
                let mut all: Vec<_> = sessions
                    .filter_map(|id| Some(core.session(id).ok()?.session.notes.clone()))
                    .collect();
                all.push(session.notes.clone());
                all.retain(|notes| *notes != Notes::default());
                serde_json::to_string_pretty(&all).explained()?
            }
            ("changes", _) => setting.surroundings(true).await.changed_files.join("\n"),
            ("checks", _) => setting.checks()?.join("\n\n"),
            ("step", name)
                if let Some((_, output)) = outputs.iter().find(|(step, _)| step == name) =>
            {
                output.clone()
            }
            ("artifact", name) if self.artifacts().iter().any(|known| known == name) => {
                read_text(&setting.artifacts().join(name))?.unwrap_or_default()
            }
            _ => {
                return Err(Error::invalid(format!("there is no key `{key}`"))
                    .hint("Call this with no key to list them."));
            }
        };
        Ok(if text.is_empty() { "(nothing)".into() } else { text })
    }

    fn artifacts(&self) -> Vec<String> {
        let files = self
            .setting
            .artifacts()
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.path().is_file());
        let mut names: Vec<_> =
            files.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        names
    }

    pub(super) fn write_artifact(&self, name: &str, content: &str) -> Result<String> {
        if name.starts_with('.')
            || !(1..=200).contains(&name.len())
            || name.contains(|c: char| c.is_control() || "/\\".contains(c))
        {
            return Err(Error::invalid(
                "an artifact's name is a plain file name of up to 200 bytes, with no folder",
            ));
        }
        let path = self.setting.artifacts().join(name);
        if content.len() > MAX_ARTIFACT_BYTES
            || (!path.exists() && self.artifacts().len() >= MAX_ARTIFACTS)
        {
            return Err(Error::invalid(format!(
                "there can be {MAX_ARTIFACTS} artifacts of up to 1 MiB each"
            )));
        }
        fs::write(&path, content).cannot("write", &path)?;
        Ok(format!("Saved as {}", path.display()))
    }
}
