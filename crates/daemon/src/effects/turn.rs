//! An agent step's turn, which its session runs, and the document that the step leaves.

use std::fs;

use flowsmith_engine::{
    run::{Outcome, Place, Turn},
    session::{Input, Message},
};
use flowsmith_protocol::{
    Tier,
    rpc::{Error, Reason},
};

use super::Job;
use crate::{
    failure::{Explained, Result},
    sessions::Opening,
};

impl Job {
    pub(super) async fn turn(&self, turn: &Turn) -> Result<Outcome> {
        let Turn {
            session: id,
            number,
            place,
            agent,
            model,
            effort,
            tier,
            needs_git,
            prompt,
            losses,
        } = turn.clone();
        let (daemon, folder) = (&self.daemon, self.folder(place)?.to_owned());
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
        let confinement = daemon.confinement(tier).await?;
        // A step that is labelled with the run's sandbox must not get a weaker one.
        let confinement = if tier == Tier::FullAccess {
            confinement
        } else {
            confinement.min(self.spec.confinement)
        };
        let _stays_in_memory = {
            let mut core = daemon.core.lock();
            let continuity = self.spec.continuity.clone();
            let message = Message {
                number,
                agent,
                model,
                effort,
                tier,
                prompt,
                needs_git,
                continuity,
                confinement,
                ..Message::default()
            };
            match core.session(id).map(|live| live.session.newest().number) {
                Ok(newest) if newest >= number => {}
                Ok(_) => daemon.feed_session(&mut core, id, Input::Send(message), None)?,
                Err(error) if error.data.reason == Reason::NotFound => {
                    daemon.open_session(
                        &mut core,
                        id,
                        Opening { folder, run: Some(self.run), parent: None, env: None },
                        message,
                    )?;
                }
                Err(error) => return Err(error),
            }
            // Those who wait on the run for this turn's log now wait on the session.
            self.wrote.send_replace(());
            core.session(id)?.changed.subscribe()
        };
        if self.cancel.run_until_cancelled(daemon.turn_ended(id, number)).await.is_none() {
            daemon.interrupt(id).await?;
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
