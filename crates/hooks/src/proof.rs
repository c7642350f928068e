//! The gates that want fresh evidence: before a pull request, and before a turn that edited files ends.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use flowsmith_protocol::{
    Timestamp, ToolKind, Verification,
    method::{HookGate, Wish},
};

use crate::{
    Answer, Deed, Hook, Line, Proof,
    hook::TEXT_BYTES,
    journal::unsettled,
    session::keep,
    words::{ends, shown},
};

/// In one turn, on however many trees: an agent that edits each time must still be able to stop.
const MAX_STOPS_REFUSED: u32 = 3;
const MAX_TREES: usize = 32;
const MAX_WRITTEN: usize = 200;
/// A file's time comes from a clock that is up to a tick behind.
const TICK_MS: u64 = 10;
const MAX_NAMED: usize = 8;
const BEST_LAST: [Verification; 4] =
    [Verification::Failed, Verification::Stale, Verification::Unverified, Verification::Verified];

/// What a turn has edited in one checkout.
struct Work {
    top: PathBuf,
    files: BTreeSet<PathBuf>,
    proof: Result<Proof, String>,
}

impl Work {
    fn verification(&self) -> Verification {
        self.proof.as_ref().map_or(Verification::Unverified, |proof| proof.verification)
    }

    fn named(&self) -> String {
        let names: Vec<_> =
            self.files.iter().take(MAX_NAMED).map(|path| shown(path, &self.top)).collect();
        let more = if self.files.len() > MAX_NAMED { " and more" } else { "" };
        format!("{}{more}", serde_json::Value::from(names))
    }
}

impl Proof {
    fn lack(&self) -> Option<String> {
        let checks = self.wanting.join("; ");
        match self.verification {
            Verification::Verified | Verification::Unverified => None,
            Verification::Stale => Some(format!(
                "the checks are stale: they have not run on the files as they are now ({checks})"
            )),
            Verification::Failed => {
                Some(format!("a check fails on the files as they are now ({checks})"))
            }
        }
    }
}

/// When each shell command ran.
fn commands(lines: &[Line]) -> Vec<RangeInclusive<Timestamp>> {
    let (mut begun, mut spans, mut last) = (HashMap::new(), Vec::new(), None);
    for Line { at, deed } in lines {
        match deed {
            Deed::Running { id } => _ = begun.insert(id, *at),
            Deed::Called(call) if call.kind == ToolKind::Shell => {
                let start = begun.remove(&call.id).or(last).unwrap_or(*at);
                spans.push(start.saturating_sub(TICK_MS)..=*at);
            }
            _ => {}
        }
        last = Some(*at);
    }
    spans
}

impl Hook<'_> {
    pub(crate) fn before_pull_request(&self, command: &str) -> Option<Answer> {
        let proof = self
            .is_on(HookGate::CheckBeforePr)
            .then(|| self.around.proof(self.top, None).ok())??;
        let lack = proof.lack()?;
        let is_first = self.update(|state| {
            let is_first = !state.proposed_on.contains(&proof.tree);
            keep(&mut state.proposed_on, is_first.then_some(proof.tree), MAX_TREES);
            is_first
        });
        if is_first != Some(true) {
            return self.leave_to_user(
                HookGate::CheckBeforePr,
                command,
                format!("Flowsmith: {lack}."),
            );
        }
        let reason = format!(
            "Flowsmith: no pull request yet, since {lack}. {} Open it in a command of its own once they pass.",
            self.how(self.top)
        );
        Some(self.refuse(HookGate::CheckBeforePr, command, reason))
    }

    pub(crate) fn stop(&self) -> Answer {
        let recent = self.session.recent();
        let (works, written) = self.works(unsettled(&recent));
        let is_on = !works.is_empty() && self.is_on(HookGate::CheckBeforeStop);
        for work in works.iter().filter(|_| is_on) {
            if let Ok(proof) = &work.proof
                && let Some(lack) = proof.lack()
                && self.may_refuse_stop(proof)
            {
                let reason = format!(
                    "Flowsmith: you edited files, and {lack}. {}\nMend what your own work broke. If a check cannot pass, say so \
                    plainly in your reply. The files: {}",
                    self.how(&work.top),
                    work.named()
                );
                return self.refuse(HookGate::CheckBeforeStop, "Stop", reason);
            }
        }
        let rank = |work: &&Work| BEST_LAST.iter().position(|it| *it == work.verification());
        let worst = works.iter().min_by_key(rank);
        let verification = worst.map(Work::verification);
        self.update(|state| state.verification = verification.or(state.verification));
        let text = ends(self.event.last_assistant_message.text().trim(), TEXT_BYTES);
        self.note(Deed::Replied { text, verification, written });
        self.around.ask(Wish::Digest);
        let Some(Work { top, proof, .. }) = worst.filter(|_| is_on) else { return Answer::Nothing };
        let work = if top == self.top {
            "this work".into()
        } else {
            format!("the work in {}", top.display())
        };
        Answer::notice(match proof.clone().map(|proof| (proof.lack(), proof.verification)) {
            Ok((None, Verification::Verified)) => {
                "Flowsmith: verified. The checks pass on the files as they are.".into()
            }
            Ok((None, _)) => {
                format!("Flowsmith: {work} is unverified, since the project has no checks.")
            }
            Ok((Some(why), _)) | Err(why) => {
                format!("Flowsmith: {work} is not verified, since {why}.")
            }
        })
    }

    /// The MCP server stands in the folder that the session began in.
    fn how(&self, top: &Path) -> String {
        let tool = ", or the `check` tool of the flowsmith MCP server if your sandbox stops that";
        let place = if top == self.top { String::new() } else { format!(" in {}", top.display()) };
        format!(
            "Run `flowsmith check`{place}{}.",
            if top == self.session.state().folder { tool } else { "" }
        )
    }

    /// Each checkout that these lines edited, wherever the agent stands now; and the files that commands wrote.
    fn works(&self, lines: &[Line]) -> (Vec<Work>, Vec<PathBuf>) {
        let (began_in, spans) = (self.session.state().folder, commands(lines));
        let mut edited = BTreeMap::<PathBuf, BTreeSet<PathBuf>>::new();
        for path in lines.iter().flat_map(|line| line.deed.edits()).collect::<BTreeSet<_>>() {
            // A home folder may be a repository of dotfiles, and holds the agent's own notes.
            let top = self
                .around
                .checkout_of(path)
                .filter(|top| Some(&**top) != self.user_home || *top == began_in);
            if let Some(top) = top.or_else(|| path.starts_with(self.top).then(|| self.top.into())) {
                edited.entry(top).or_default().insert(path.clone());
            }
        }
        let since = spans.iter().map(|span| *span.start()).min();
        for top in
            [self.top, &began_in].into_iter().filter(|top| since.is_some() && top.is_absolute())
        {
            edited.entry(top.into()).or_default();
        }
        let (mut works, mut all_written) = (Vec::new(), Vec::new());
        for (top, mut files) in edited {
            let proof = self.around.proof(&top, since);
            let written = proof.iter().flat_map(|proof| self.written(&top, proof, &spans));
            all_written.extend(written.filter(|path| files.insert(path.clone())));
            works.extend((!files.is_empty()).then_some(Work { top, files, proof }));
        }
        (works, all_written)
    }

    fn may_refuse_stop(&self, proof: &Proof) -> bool {
        let may = self.update(|state| {
            state.verification = Some(proof.verification);
            let may = state.turn.stops_refused < MAX_STOPS_REFUSED
                && !state.stopped_on.contains(&proof.tree);
            state.turn.stops_refused += u32::from(may);
            keep(&mut state.stopped_on, may.then(|| proof.tree.clone()), MAX_TREES);
            may
        });
        may == Some(true)
    }

    /// The files that changed while one of this session's commands ran, unless another session edited them meanwhile.
    fn written(
        &self,
        top: &Path,
        proof: &Proof,
        spans: &[RangeInclusive<Timestamp>],
    ) -> Vec<PathBuf> {
        let during =
            proof.changed.iter().filter(|(_, at)| spans.iter().any(|span| span.contains(at)));
        let mut written: Vec<_> = during.map(|(path, _)| path.clone()).collect();
        if let Some(first) = spans.first().filter(|_| !written.is_empty()) {
            let others = self.sessions.within(top).filter(|(other, _)| *other != self.session);
            let journals = others.map(|(other, _)| other.recent());
            let live = journals
                .take_while(|lines| lines.last().is_some_and(|line| line.at >= *first.start()));
            let calls = live
                .flatten()
                .filter(|line| line.at >= *first.start() && matches!(line.deed, Deed::Called(_)));
            let theirs: HashSet<_> = calls.flat_map(|line| line.deed.edits().to_vec()).collect();
            written.retain(|path| !theirs.contains(path));
        }
        written.truncate(MAX_WRITTEN);
        written
    }
}
