//! The gates that want fresh evidence: before a pull request, and before a turn that edited files ends.

use std::{
    collections::{HashMap, HashSet},
    ops::RangeInclusive,
    path::PathBuf,
};

use flowsmith_protocol::{
    Timestamp, ToolKind, Verification,
    method::{HookGate, Wish},
};

use crate::{
    Answer, Deed, Hook, Line, Proof, hook::TEXT_BYTES, journal::unsettled, session::keep,
    words::ends,
};

/// In one turn, on however many trees: an agent that edits each time must still be able to stop.
const MAX_STOPS_REFUSED: u32 = 3;
const MAX_TREES: usize = 32;
const MAX_WRITTEN: usize = 200;
/// A file's time comes from a clock that is up to a tick behind.
const TICK_MS: u64 = 10;
const HOW: &str = "Run `flowsmith check`, or the `check` tool of the flowsmith MCP server if your sandbox stops that.";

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
        let proof = self.is_on(HookGate::CheckBeforePr).then(|| self.around.proof(None).ok())??;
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
            "Flowsmith: no pull request yet, since {lack}. {HOW} Open it in a command of its own once they pass."
        );
        Some(self.refuse(HookGate::CheckBeforePr, command, reason))
    }

    pub(crate) fn stop(&self) -> Answer {
        let recent = self.session.recent();
        let lines = unsettled(&recent);
        let edited: HashSet<_> = lines.iter().flat_map(|line| line.deed.edits()).collect();
        let has_edited = edited.iter().any(|path| path.starts_with(self.top));
        let spans = commands(lines);
        let since = spans.iter().map(|span| *span.start()).min();
        let proof = (has_edited || since.is_some()).then(|| self.around.proof(since));
        let written = proof
            .iter()
            .flatten()
            .flat_map(|proof| self.written(proof, &spans))
            .filter(|path| !edited.contains(path))
            .collect::<Vec<_>>();
        let proof = proof.filter(|_| has_edited || !written.is_empty());
        let is_on = proof.is_some() && self.is_on(HookGate::CheckBeforeStop);

        if let Some(Ok(proof)) = proof.as_ref().filter(|_| is_on)
            && let Some(lack) = proof.lack()
            && self.may_refuse_stop(proof)
        {
            let then =
                "Mend what your work broke. If a check cannot pass, say so plainly in your reply.";
            return self.refuse(
                HookGate::CheckBeforeStop,
                "Stop",
                format!("Flowsmith: you edited files, and {lack}. {HOW} {then}"),
            );
        }
        let verification = proof
            .as_ref()
            .map(|proof| proof.as_ref().map_or(Verification::Unverified, |it| it.verification));
        self.update(|state| state.verification = verification.or(state.verification));
        let text = ends(self.event.last_assistant_message.text().trim(), TEXT_BYTES);
        self.note(Deed::Replied { text, verification, written });
        self.around.ask(Wish::Digest);
        let Some(proof) = proof.filter(|_| is_on) else { return Answer::Nothing };
        Answer::notice(match proof.map(|proof| (proof.lack(), proof.verification)) {
            Ok((None, Verification::Verified)) => {
                "Flowsmith: verified. The checks pass on the files as they are.".into()
            }
            Ok((None, _)) => {
                "Flowsmith: this work is unverified, since the project has no checks.".into()
            }
            Ok((Some(why), _)) | Err(why) => {
                format!("Flowsmith: this work is not verified, since {why}.")
            }
        })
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
    fn written(&self, proof: &Proof, spans: &[RangeInclusive<Timestamp>]) -> Vec<PathBuf> {
        let during =
            proof.changed.iter().filter(|(_, at)| spans.iter().any(|span| span.contains(at)));
        let mut written: Vec<_> = during.map(|(path, _)| path.clone()).collect();
        if let Some(first) = spans.first().filter(|_| !written.is_empty()) {
            let others = self.sessions.within(self.top).filter(|(other, _)| *other != self.session);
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
