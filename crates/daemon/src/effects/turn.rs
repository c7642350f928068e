//! An agent step's turn, which its session runs, and the document that the step leaves.

use std::fs;

use flowsmith_engine::{
    run::{Outcome, Place, Turn},
    session::Message,
};
use flowsmith_protocol::{Tier, rpc::Error};

use super::Job;
use crate::{
    failure::{Explained, Result},
    sessions::Sending,
};

impl Job {
    pub(super) async fn turn(&self, turn: &Turn) -> Result<Outcome> {
        let Turn { session: id, number, place, agent, model, tier, prompt, losses } = turn.clone();
        let (daemon, folder, env) =
            (&self.daemon, self.folder(place)?.to_owned(), self.env().await);
        if losses > 0 {
            self.pin(place).await?;
        }
        // The agent sees what the checks made of the files, and could not otherwise have it land.
        for project in self
            .within(place)
            .map(|project| &self.projects[project].spec)
            .filter(|spec| spec.branch.is_some() && tier != Tier::ReadOnly)
        {
            let folder = daemon.folders.get(&project.folder);
            if folder.lock().await.is_none() {
                flowsmith_git::adopt_residue(&daemon.paths.residue(&project.folder)).explained()?;
            }
        }
        let extra_env = self.variables(&env, &folder);
        let _stays_in_memory = {
            let mut core = daemon.core.lock();
            if !core.session(id).is_ok_and(|live| live.session.message.number >= number) {
                let message = Message { number, agent, model, tier, prompt };
                daemon.send(
                    &mut core,
                    id,
                    Sending { folder, run: Some(self.run), message, env, extra_env },
                    None,
                )?;
                // Those who wait on the run for this turn's log now wait on the session.
                self.wrote.send_replace(());
            }
            core.session(id)?.changed.subscribe()
        };
        if self.cancel.run_until_cancelled(daemon.turn_ended(id, number)).await.is_none() {
            daemon.core.lock().session(id)?.interrupt();
        }
        let session = daemon.turn_ended(id, number).await?;
        Ok(session.end.filter(|_| !session.lost).map_or(Outcome::Lost, Outcome::Turn))
    }

    /// Keeps what an interrupted agent left, before an agent touches it again.
    async fn pin(&self, place: Place) -> Result<()> {
        for project in self.within(place).filter(|&project| self.projects[project].spec.is_git) {
            let (git, spec) = (self.git().await, &self.projects[project].spec);
            let snapshot = git.snapshot(&spec.folder, None).await.explained()?;
            git.repo(&spec.repo).pin(&self.key(project), &snapshot.raw).await.explained()?;
        }
        Ok(())
    }

    pub(super) fn document(&self, place: Place, path: &str, text: Option<&str>) -> Result<Outcome> {
        let folder = self.folder(place)?;
        let file = folder.join(path);
        if let Some(text) = text {
            // A link that the repository or an agent planted must not lead the write elsewhere.
            let mut inside = file.ancestors().take_while(|part| *part != folder);
            if inside.any(|part| part.is_symlink()) {
                return Err(Error::failed(format!(
                    "the document {path} is behind a symbolic link"
                )));
            }
            let _editing = self.daemon.folders.edit(folder);
            file.parent().map(fs::create_dir_all).transpose().cannot("write", &file)?;
            fs::write(&file, format!("{}\n", text.trim_end())).cannot("write", &file)?;
        }
        let says_something = text.is_none_or(|text| !text.trim().is_empty());
        Ok(Outcome::Document {
            present: says_something && file.metadata().is_ok_and(|it| it.is_file() && it.len() > 0),
        })
    }
}
