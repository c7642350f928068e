//! Writes the files of a run's record. They follow the log and are never read back, so a write can always be made again.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use flowsmith_discipline::files::{Carryover, NAMES};
use flowsmith_engine::{Action, run::Run};
use flowsmith_failure::{Explained, Result, require_folder};
use flowsmith_home::Paths;
use flowsmith_protocol::{RunId, RunStatus, RunView, StepKind, StepStatus, StepView, rpc::Error};
use parking_lot::Mutex;

use crate::{
    daemon::{Core, Daemon},
    documents::is_behind_link,
    ledger::Ledger,
    runs::LiveRun,
};

/// The run at rest whose files may not have been written. A restart goes through the others anyway.
const OWED: &str = "record/owed";
/// Commits that come this close together share one write.
const GATHER: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(crate) struct RecordFiles {
    is_due: AtomicBool,
    /// The state that was last written. Held while writing, so that an older one never follows a newer.
    seq: Mutex<u64>,
    problem: Mutex<Option<Error>>,
}

impl RecordFiles {
    pub(crate) fn warning(&self) -> Option<String> {
        let problem = self.problem.lock();
        problem.as_ref().map(|error| format!("The plan's files are not up to date: {error}"))
    }

    fn write(&self, paths: &Paths, run: &Run, carryover: &Carryover) {
        let mut seq = self.seq.lock();
        if *seq <= run.seq {
            *seq = run.seq;
            let problem = write_all(paths, run, carryover).err();
            *self.problem.lock() = problem;
        }
    }
}

/// A note that a finished run ends with is its answer, so the view has that one's text.
pub(crate) fn add_last_word(view: &mut RunView, run: &Run) {
    let is_leaf = |step: &&StepView| !matches!(step.kind, StepKind::Group | StepKind::Call);
    let last = view.steps.iter().filter(is_leaf).rfind(|step| step.status == StepStatus::Done);
    let ends_with_note = last
        .is_some_and(|it| it.kind == StepKind::Action && it.title == Action::RecordNote.as_str());
    let newest = run.record().and_then(|it| it.notes.iter().max_by_key(|note| note.at));
    if let Some(newest) = newest.filter(|_| view.status == RunStatus::Done && ends_with_note) {
        let notes = view.record.iter_mut().flat_map(|record| &mut record.notes);
        notes.filter(|note| note.title == newest.title).for_each(|note| note.clone_from(newest));
    }
}

pub(crate) fn has_files(run: &Run) -> bool {
    run.spec.plan.uses(Action::RecordOpen)
}

pub(crate) fn carryover(run: &Run, ledger: &Ledger) -> Carryover {
    let task = flowsmith_text::redact(&run.spec.task).0.into_owned();
    run.carryover(task, |id| ledger.load_session(id).ok())
}

/// The fact to commit with the run's events.
pub(crate) fn owed_by(run: &Run) -> Option<(String, Option<String>)> {
    (has_files(run) && run.is_at_rest()).then(|| (OWED.into(), Some(run.id.to_string())))
}

impl Daemon {
    /// Writes it first, since a handoff is no event of the run.
    pub(crate) fn handoff_file(&self, id: RunId) -> Option<PathBuf> {
        Some(self.refresh_record(id)?.join("HANDOFF.md"))
    }

    /// Writes the files off the lock, and gives their folder.
    fn refresh_record(&self, id: RunId) -> Option<PathBuf> {
        let core = self.core.lock();
        let live = core.runs.get(&id).filter(|live| has_files(&live.run))?;
        let (run, files) = (live.run.clone(), live.files.clone());
        let carryover = carryover(&run, &core.ledger);
        drop(core);
        files.write(&self.paths, &run, &carryover);
        Some(run.record()?.folder.clone())
    }

    /// A run that waits or has ended has its files before anyone hears of that. Otherwise they follow, off the lock.
    pub(crate) fn write_record(self: &Arc<Self>, live: &LiveRun, ledger: &mut Ledger) {
        if !has_files(&live.run) {
            return;
        }
        if live.run.status() != RunStatus::Running {
            live.files.write(&self.paths, &live.run, &carryover(&live.run, ledger));
            if live.run.is_at_rest() {
                // If this fails, the next start writes the same files again.
                let _ = ledger.set_facts(vec![(OWED.into(), None)]);
            }
        } else if !live.files.is_due.swap(true, Ordering::AcqRel) {
            let (daemon, files, id) = (self.clone(), live.files.clone(), live.run.id);
            tokio::spawn(async move {
                tokio::time::sleep(GATHER).await;
                tokio::task::spawn_blocking(move || {
                    files.is_due.store(false, Ordering::Release);
                    daemon.refresh_record(id);
                });
            });
        }
    }

    pub(crate) fn recover_records(self: &Arc<Self>, core: &mut Core) -> Result<()> {
        let owed = core.ledger.fact(OWED)?.and_then(|id| id.parse::<RunId>().ok());
        // A history that cannot be read says so when it is asked for.
        let _ = owed.map(|id| core.run(id).map(drop));
        for live in core.runs.values() {
            self.write_record(live, &mut core.ledger);
        }
        Ok(())
    }
}

fn write_all(paths: &Paths, run: &Run, carryover: &Carryover) -> Result<()> {
    let Some(record) = run.record() else { return Ok(()) };
    let files: Vec<_> =
        NAMES.iter().filter_map(|name| Some((*name, run.record_file(name, carryover)?))).collect();
    let write = |base: &Path, folder: &Path| {
        // In a folder of the person's, what is there before this run's first write is not ours.
        let claim = (folder.parent() != Some(&paths.workspace(run.spec.workspace))).then(|| {
            let place = flowsmith_engine::digest(
                folder.components().map(|it| it.as_os_str().as_encoded_bytes()),
            );
            paths.kept(run.id, &format!(".claims/{place}"))
        });
        write_into(base, folder, &files, claim.as_deref())
    };
    let own = write(record.folder.parent().unwrap_or(&run.root), &record.folder);
    let checkout = &run.projects[0].spec.repo;
    // The engine has refused a path that leads out of the checkout.
    let copy = record
        .copy_to
        .as_ref()
        .map(|to| require_folder(checkout).and_then(|()| write(checkout, &checkout.join(to))));
    own.and(copy.unwrap_or(Ok(())))
}

fn write_into(
    base: &Path,
    folder: &Path,
    files: &[(&str, String)],
    claim: Option<&Path>,
) -> Result<()> {
    if is_behind_link(base, folder) {
        return Err(Error::failed(format!("{} is behind a symbolic link", folder.display())));
    }
    fs::create_dir_all(folder).cannot("create", folder)?;
    let holds = |file: &Path, text: &str| {
        file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() == text.len() as u64)
            && fs::read(file).is_ok_and(|bytes| bytes == text.as_bytes())
    };
    if let Some(claim) = claim.filter(|claim| !claim.exists()) {
        for name in NAMES {
            save(&folder.join(name))?;
        }
        fs::create_dir_all(claim).cannot("create", claim)?;
    }
    for (name, text) in files {
        let file = folder.join(name);
        if !holds(&file, text) {
            // The rename takes the place of a link, and does not follow it.
            let mut draft = tempfile::NamedTempFile::new_in(folder).cannot("write", &file)?;
            draft.write_all(text.as_bytes()).cannot("write", &file)?;
            draft.persist(&file).map_err(|it| it.error).cannot("write", &file)?;
        }
    }
    Ok(())
}

/// Moves a file to `NAME.bak`, or to `NAME.bak.2` and so on if that is taken.
fn save(file: &Path) -> Result<()> {
    let is_free = |path: &Path| path.symlink_metadata().is_err();
    if is_free(file) {
        return Ok(());
    }
    let first = file.with_added_extension("bak");
    let later = (2..).map(|number: u32| first.with_added_extension(number.to_string()));
    let free = [first.clone()].into_iter().chain(later).find(|path| is_free(path));
    fs::rename(file, free.unwrap_or(first)).cannot("save", file)
}
