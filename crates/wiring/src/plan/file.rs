//! Adds one file to a plan, and keeps the record of what it would be without us.

use std::path::{Path, PathBuf};

use flowsmith_protocol::rpc::Error;

use super::Plan;
use crate::{
    Result,
    draft::{Draft, missing_folders, read, real, unreadable},
    part::{Part, Said},
    record::Entry,
    site::NAME,
    skills,
    text::{plain, saved_like},
};

impl Plan<'_> {
    /// As it will be.
    pub(super) fn text_of(&self, path: &Path) -> String {
        self.current(path).ok().flatten().unwrap_or_default()
    }

    fn current(&self, path: &Path) -> Result<Option<String>> {
        let real = real(path);
        self.drafts
            .iter()
            .find(|it| it.real == real)
            .map_or_else(|| read(path), |it| Ok(it.after.clone()))
    }

    fn said(&self, path: &Path) -> Said {
        Said { path: self.job.site.shown(path), ..Said::default() }
    }

    /// What a file that holds `saved` would be without us.
    fn undone(
        &self,
        path: &Path,
        part: &Part,
        saved: &str,
        said: &mut Said,
    ) -> Result<Option<String>> {
        let entry = self.old.files.get(&real(path));
        if let Some(entry) = entry.filter(|entry| entry.written == saved) {
            if matches!(part, Part::Skill(_)) {
                // It names a skill that was edited before the last wiring.
                skills::strip(saved, "", said);
            }
            return Ok(entry.original.clone());
        }
        if entry.is_none()
            && !saved.to_lowercase().contains(NAME)
            && !matches!(part, Part::CodexTrust(_))
        {
            return Ok(Some(saved.into()));
        }
        let text = plain(saved);
        let original = entry.map(|entry| plain(entry.original.as_deref().unwrap_or_default()));
        let rest = part.strip(&self.job, &text, original.as_deref(), said);
        let rest = rest.map_err(|why| unreadable(path, &why))?;
        if rest == text || !rest.trim().is_empty() {
            return Ok(Some(saved_like(saved, &rest)));
        }
        // Nothing else is in it. It goes, unless it was there before or a link needs it.
        let is_json = path.extension().is_some_and(|it| it == "json" || it == "jsonc");
        let is_kept = entry.map_or(path.is_symlink(), |entry| entry.original.is_some());
        Ok(is_kept.then(|| saved_like(saved, if is_json { "{}\n" } else { "" })))
    }

    pub(super) fn wire(&mut self, agent: &str, path: &Path, part: &Part) -> Result<()> {
        let (before, real, mut said) = (self.current(path)?, real(path), self.said(path));
        let saved = before.as_deref().unwrap_or_default();
        let wired =
            part.wire(&self.job, &plain(saved), &mut said).map_err(|why| unreadable(path, &why))?;
        let after = match wired.as_str() {
            _ if said.parts.is_empty() => before.clone(),
            "" if matches!(part, Part::Skill(_)) => None,
            wired => Some(saved_like(saved, wired)),
        };
        // A repository can bring a link to any file of the person's, and anything passes for Markdown.
        let is_markdown =
            |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
        if after != before
            && is_markdown(path)
            && !is_markdown(&real)
            && !real.starts_with(&self.job.site.root)
        {
            let why = format!("it is a link to {}, which is not Markdown", real.display());
            return Err(unreadable(path, &why));
        }
        let original = match (self.new.files.get(&real), &before) {
            (Some(entry), _) if self.drafts.iter().any(|it| it.real == real) => {
                entry.original.clone()
            }
            (_, Some(saved)) if self.was_wired => {
                self.undone(path, part, saved, &mut Said::default())?
            }
            _ => before.clone(),
        };
        self.own_folders(&real, before.is_some() && original.is_none());
        match after.clone() {
            Some(written) => self.new.files.insert(real, Entry { original, written }),
            None => self.new.files.remove(&real),
        };
        self.put(agent, path, after, said)
    }

    pub(super) fn unwire(&mut self, agent: &str, path: &Path, part: &Part) -> Result<()> {
        let real = real(path);
        let entry = self.new.files.remove(&real);
        if let Some(draft) = self.drafts.iter().find(|it| it.real == real) {
            let is_reader =
                self.agents.contains(&agent) && !matches!(part, Part::OtherInstructions);
            let after = draft.after.clone();
            return if is_reader { self.put(agent, path, after, Said::default()) } else { Ok(()) };
        }
        let saved = match read(path) {
            Ok(Some(saved)) => saved,
            Err(error) if entry.is_some() => return Err(error),
            Ok(None) | Err(_) => return Ok(()),
        };
        let mut said = self.said(path);
        let after = match self.undone(path, part, &saved, &mut said) {
            // The person's own file, which we have no sign of having touched.
            Err(_)
                if entry.is_none()
                    && matches!(part, Part::CodexTrust(_))
                    && !self.wired.contains(&agent) =>
            {
                return Ok(());
            }
            after => after?,
        };
        said.parts.push(match (part, entry) {
            (Part::Skill(_), _) if after.is_none() => "skill".into(),
            _ if after.is_none() => "it holds only Flowsmith's parts".into(),
            (_, Some(entry)) if entry.original == after => "as it was before".into(),
            _ => "take out Flowsmith's parts".into(),
        });
        self.own_folders(&real, after.is_none());
        self.put(agent, path, after, said)
    }

    /// Notes the folders that are there only for `file`. Of a file that came with a clone, all in the project may be.
    fn own_folders(&mut self, file: &Path, is_ours_alone: bool) {
        self.new.folders.extend(missing_folders(file));
        if is_ours_alone && !self.old.files.contains_key(file) {
            let root = &self.job.site.root;
            let inside = file.ancestors().skip(1).filter(|it| it.starts_with(root) && it != root);
            self.new.folders.extend(inside.map(PathBuf::from));
        }
    }

    pub(super) fn put(
        &mut self,
        agent: &str,
        path: &Path,
        after: Option<String>,
        said: Said,
    ) -> Result<()> {
        let real = real(path);
        let index = self.drafts.iter().position(|it| it.real == real).unwrap_or(self.drafts.len());
        if index == self.drafts.len() {
            let (path, before) = (path.into(), read(path)?);
            self.drafts.push(Draft {
                path,
                real,
                before,
                after: None,
                agents: Vec::new(),
                parts: Vec::new(),
            });
        }
        let draft = &mut self.drafts[index];
        draft.after = after;
        if draft.is_change() && draft.real.metadata().is_ok_and(|it| it.permissions().readonly()) {
            return Err(Error::refused(format!("{} is read-only", path.display())).hint(
                "Make it writable, or leave its agent out with `--agent`. Nothing was written.",
            ));
        }
        draft.parts.extend(said.parts);
        if !agent.is_empty() && !draft.agents.iter().any(|it| it == agent) {
            draft.agents.push(agent.into());
        }
        self.has_replaced |= said.has_replaced;
        for note in said.notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        Ok(())
    }
}
