//! Merges everyone's learnings into a team or sync file, and such a file into them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use flowsmith_protocol::{LearningSource, Timestamp, method::Transfer};

use super::{
    Error, Result, files,
    ledger::{self, Ledger},
    lines::{self, Lines},
    note, rows,
    version::History,
};
use crate::Memory;

/// From the top of a checkout. The folder is ours alone, so its `.gitattributes` is too.
pub const TEAM_FILE: &str = ".flowsmith/shared/learnings.jsonl";
const ATTRIBUTES: &str = "# Git keeps the lines of both sides, and Flowsmith works out which count.\n\
                          *.jsonl merge=union\n";

/// A team or sync file that has been read.
pub struct Exchange {
    path: PathBuf,
    lines: Lines,
    is_the_teams: bool,
}

impl Exchange {
    /// The team file, from a commit. `path` names it in messages.
    pub fn team(path: &Path, bytes: &[u8]) -> Result<Self> {
        Ok(Self { is_the_teams: true, ..Self::parse(path, bytes)? })
    }

    /// The team file of a checkout.
    pub fn team_in(top: &Path) -> Result<Self> {
        let path = team_file(top)?;
        Self::team(&path, &files::read(&path)?)
    }

    pub(super) fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Err(Error::Unknown { path: path.into(), why: "it is UTF-16 text".into() });
        }
        let lines = Lines::parse(bytes);
        if let Some(found) = lines.format.filter(|&found| found > lines::VERSION) {
            return Err(Error::Newer { path: path.into(), found, known: lines::VERSION });
        }
        Ok(Self { path: path.into(), lines, is_the_teams: false })
    }

    pub fn is_empty(&self) -> bool {
        self.lines.histories.is_empty()
    }

    pub(super) fn has_header(&self) -> bool {
        self.lines.format.is_some()
    }

    /// With a note for each line that cannot be read.
    pub fn report(&self) -> Transfer {
        let mut report = Transfer { paths: vec![self.path.clone()], ..Transfer::default() };
        for line in &self.lines.unreadable {
            report.skipped += 1;
            let place = format!("{}:{}", self.path.display(), line.number);
            note(
                &mut report,
                format!("{place} cannot be read, and is left as it is: {}.", line.why),
            );
        }
        report
    }

    pub(super) fn absorb(&self, ledger: &Ledger) -> Result<Transfer> {
        let mut report = self.report();
        let merge = if self.is_the_teams { History::follow } else { History::merge };
        ledger.absorb(&self.lines.histories, merge, LearningSource::Team, &mut report)?;
        Ok(report)
    }
}

/// A repository is somebody else's data, and a link in it could lead to any file.
fn team_file(top: &Path) -> Result<PathBuf> {
    let parts = Path::new(TEAM_FILE).ancestors().filter(|part| part.file_name().is_some());
    match parts.map(|part| top.join(part)).find(|part| part.is_symlink()) {
        Some(path) => Err(Error::Link { path }),
        None => Ok(top.join(TEAM_FILE)),
    }
}

impl Memory {
    /// Writes the team file of a checkout, or `elsewhere`. It takes nothing from the file.
    pub fn export_team(
        &self,
        top: &Path,
        elsewhere: Option<&Path>,
        now: Timestamp,
    ) -> Result<Transfer> {
        if let Some(path) = elsewhere.filter(|path| *path != top.join(TEAM_FILE)) {
            let mut report = self.export_lines(existing(path, false)?, false, now)?;
            report.notes.push(format!(
                "Only {TEAM_FILE} is imported by itself. For git to merge this file, give it `merge=union` in a .gitattributes."
            ));
            return Ok(report);
        }
        let path = team_file(top)?;
        let mut report = self.export_lines(existing(&path, true)?, false, now)?;
        let attributes = path.with_file_name(".gitattributes");
        if attributes.symlink_metadata().is_err() {
            fs::write(&attributes, ATTRIBUTES).map_err(Error::file("write", &attributes))?;
            report.paths.push(attributes);
        }
        Ok(report)
    }

    /// Merges into a file for another machine. It takes nothing from the file.
    pub fn export_sync(&self, path: &Path, now: Timestamp) -> Result<Transfer> {
        self.export_lines(existing(path, false)?, true, now)
    }

    /// Without `every_deletion`, the file does not learn the name of a deleted key that it never had.
    fn export_lines(
        &self,
        mut file: Exchange,
        every_deletion: bool,
        now: Timestamp,
    ) -> Result<Transfer> {
        let (mut ours, private) =
            self.transact(false, |db| Ok((Ledger { db, now }.everything()?, rows::private(db)?)))?;
        let (mut report, lines) = (file.report(), &mut file.lines);
        for (name, history) in &ours {
            if every_deletion || history.content().is_some() {
                lines.histories.entry(name.clone()).or_default();
            }
        }
        let mut has_changed = lines.is_untidy || lines.format.is_none();
        for (name, history) in &mut lines.histories {
            let before = history.clone();
            history.merge(&ours.remove(name).unwrap_or_default());
            history.keep_extra(&before);
            history.retire(|content| content.has_expired(now));
            ledger::count(&mut report, before.content(), history.content(), false);
            has_changed |= !before.heads().eq(history.heads());
        }
        if has_changed {
            files::write(&file.path, &lines.write()?)?;
        }
        if private > 0 {
            report.skipped += private as u64;
            report.notes.push(format!("Left out {private} of branches that have not landed."));
        }
        Ok(report)
    }
}

/// The team's own file may have been written by hand, and so lack the header.
fn existing(path: &Path, is_the_teams: bool) -> Result<Exchange> {
    let occupied = || Error::Occupied { path: path.into(), wanted: "a team or sync file" };
    let bytes = match files::is_vacant(path) {
        true => Vec::new(),
        false if files::is_database(path)? => return Err(occupied()),
        false => files::read(path)?,
    };
    let file = Exchange::parse(path, &bytes)?;
    let is_blank = file.is_empty() && file.lines.unreadable.is_empty();
    let is_ours = file.has_header() || is_blank || is_the_teams && !file.is_empty();
    is_ours.then_some(file).ok_or_else(occupied)
}
