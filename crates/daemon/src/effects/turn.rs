//! An agent step's turn, which its session runs, and the document that the step leaves.

use std::{fs::File, io::Read, path::Path};

use flowsmith_engine::{
    run::{Outcome, Place, Turn},
    session::{Input, Message},
};
use flowsmith_failure::{Explained, Result};
use flowsmith_protocol::{Tier, rpc::Reason};

use super::Job;
use crate::{documents::write_document, sessions::Opening};

/// Of a diff in a prompt. A longer one is left in a file.
const DIFF_BYTES: u64 = 100 << 10;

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
            mut prompt,
            typed,
            skills,
            tools,
            writes,
            with_diff,
            losses,
        } = turn.clone();
        let (daemon, folder) = (&self.daemon, self.folder(place)?.to_owned());
        daemon.restore_documents(self.run)?;
        if with_diff {
            prompt += &self.diff_passage(&folder, &format!("{id}-{number}")).await?;
            self.redactor().await?.text(&mut prompt);
        }
        let writes =
            writes.map(|all| all.iter().map(|&it| self.projects[it].spec.folder.clone()).collect());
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
        let confinement = daemon.warden().confinement(tier).await?;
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
                typed,
                skills,
                tools,
                writes,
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
        daemon.restore_documents(self.run)?;
        Ok(session.end.filter(|_| !session.lost).map_or(Outcome::Lost, Outcome::Turn))
    }

    /// A read-only agent may have no shell to ask git with.
    async fn diff_passage(&self, folder: &Path, name: &str) -> Result<String> {
        let path =
            self.daemon.paths.artifacts(&self.run.to_string()).join(format!("changes-{name}.diff"));
        self.daemon.write_diff(self.run, folder, &path).await?;
        let mut start = Vec::new();
        let read =
            File::open(&path).and_then(|file| file.take(DIFF_BYTES + 1).read_to_end(&mut start));
        if read.cannot("read", &path)? as u64 > DIFF_BYTES {
            return Ok(format!(
                "\n\nThe change is too long to quote. Read its diff in {}.",
                path.display()
            ));
        }
        std::fs::remove_file(&path).cannot("remove", &path)?;
        if start.is_empty() {
            return Ok("\n\nNo file has been changed so far.".into());
        }
        Ok(format!(
            "\n\nThe change, against each base branch:\n\n{}",
            flowsmith_engine::run::fenced(&String::from_utf8_lossy(&start))
        ))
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
            let _editing = self.daemon.folders.edit(folder);
            write_document(folder, path, text)?;
        }
        let says_something = text.is_none_or(|text| !text.trim().is_empty());
        Ok(Outcome::Document {
            present: says_something && file.metadata().is_ok_and(|it| it.is_file() && it.len() > 0),
        })
    }
}
