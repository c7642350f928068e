//! The files of a run's stage documents. The run's history holds their text; the files are for people and agents to read.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_discipline::files::NAMES;
use flowsmith_engine::run::{Input, RECORD_FOLDER};
use flowsmith_failure::{Explained, Result};
use flowsmith_home::config::read_text;
use flowsmith_protocol::{
    RunId,
    method::RunDocument,
    rpc::{Error, Reason},
};

use crate::{
    daemon::{Core, Daemon},
    record::carryover,
};

impl Daemon {
    pub(crate) fn document(
        self: &Arc<Self>,
        RunDocument { run, path }: RunDocument,
    ) -> Result<String> {
        let mut core = self.core.lock();
        // A file that cannot be read is reported when the stage is to be left.
        let _ = self.take_edits(&mut core, run);
        core.run(run)?;
        let state = &core.runs[&run].run;
        let of_record = NAMES.map(|name| format!("{RECORD_FOLDER}/{name}"));
        if let Some(at) = of_record.iter().position(|own| *own == path) {
            let absent = || Error::new(Reason::NotFound, format!("{run} has no {path} so far"));
            return state
                .record_file(NAMES[at], &carryover(state, &core.ledger))
                .ok_or_else(absent);
        }
        let papers = || state.papers();
        let found = papers().find(|(own, ..)| *own == path).map(|(_, text, _)| text.to_owned());
        found.ok_or_else(|| {
            let mut known: Vec<_> = papers().map(|(path, ..)| path).collect();
            known.extend(of_record.iter().filter(|_| state.record().is_some()).map(String::as_str));
            let hint = if known.is_empty() {
                "It has none yet.".into()
            } else {
                format!("It has {}.", known.join(", "))
            };
            Error::invalid(format!("{run} has no document {path}")).hint(hint)
        })
    }

    /// Takes up what a person has changed in the documents of the stage that waits.
    pub(crate) fn take_edits(self: &Arc<Self>, core: &mut Core, id: RunId) -> Result<()> {
        let run = &core.run(id)?.run;
        let mut edits = Vec::new();
        for (path, own, _) in
            run.papers().filter(|(path, ..)| run.editable_papers().any(|it| it == *path))
        {
            match read_text(&run.root.join(path))? {
                None => write_document(&run.root, path, own)?,
                // An editor empties a file for a moment as it saves.
                Some(text) if text.trim().is_empty() => {}
                Some(text) => edits.push(Input::Edited { path: path.into(), text }),
            }
        }
        for edit in edits {
            self.feed_run(core, id, edit, None)?;
        }
        Ok(())
    }

    /// Puts back what a stage was left with, where there was no sandbox to keep it so. The other text stays beside it.
    pub(crate) fn restore_documents(&self, id: RunId) -> Result<()> {
        let mut core = self.core.lock();
        let run = &core.run(id)?.run;
        for (path, text, _) in run.papers().filter(|(.., is_sealed)| *is_sealed) {
            let file = run.root.join(path);
            let found = read_text(&file).ok().flatten();
            if found
                .is_none_or(|it| it.trim_start_matches('\u{feff}').trim().lines().ne(text.lines()))
            {
                let _ = fs::rename(&file, file.with_added_extension("edited"));
                write_document(&run.root, path, text)?;
            }
        }
        Ok(())
    }
}

pub(crate) fn write_document(folder: &Path, path: &str, text: &str) -> Result<()> {
    let file = folder.join(path);
    if is_behind_link(folder, &file) {
        return Err(Error::failed(format!("the document {path} is behind a symbolic link")));
    }
    file.parent().map(fs::create_dir_all).transpose().cannot("write", &file)?;
    fs::write(&file, format!("{}\n", text.trim_end())).cannot("write", &file)
}

/// A link that the repository or an agent planted must not lead a write elsewhere.
pub(crate) fn is_behind_link(folder: &Path, path: &Path) -> bool {
    // A final slash would make the system follow the link.
    let path: PathBuf = path.components().collect();
    path.ancestors().take_while(|part| *part != folder).any(Path::is_symlink)
}
