//! Each verdict passes a sound soak, and fails for each thing that can be wrong with one.

use super::*;
use crate::soak::evidence::{Edit, Run};

/// `merged` has landed, and `kept` was aborted.
fn sound() -> (Vec<Job>, Found) {
    let mut found = Found { prompts: "more, please".into(), ..Found::default() };
    let jobs =
        [("merged", Fate::Merged, "done", "merged"), ("kept", Fate::Aborted, "aborted", "open")];
    let jobs = jobs.map(|(name, fate, status, work)| {
        let (id, lines) = (format!("r-{name}"), String::from("a\nb\n"));
        found.runs.push(Run {
            id: id.clone(),
            job: name.into(),
            status: status.into(),
            work: work.into(),
        });
        let edit = Edit { written: vec!["a".into(), "b".into()], ..Edit::default() };
        let edit = match fate {
            Fate::Merged => Edit { landings: 1, on_main: lines, ..edit },
            Fate::Aborted | Fate::Restored => Edit { kept: Some(lines), ..edit },
        };
        found.edits.insert((name.into(), "api".into()), edit);
        Job { started: Some(id), feedback: vec!["more".into()], ..Job::new(name.into(), fate) }
    });
    (jobs.into(), found)
}

fn edit<'a>(found: &'a mut Found, job: &str) -> &'a mut Edit {
    found.edits.get_mut(&(job.into(), "api".into())).unwrap()
}

#[track_caller]
fn fails(verdict: Verdict, words: &str) {
    assert!(verdict.has_failed() && verdict.to_string().contains(words), "{verdict}");
}

#[track_caller]
fn passes(verdict: Verdict) {
    assert!(!verdict.has_failed() && verdict.to_string().contains(": passed."), "{verdict}");
}

#[test]
fn work_that_is_lost_doubled_or_unapproved_fails() {
    let after = |harm: fn(&mut Found)| {
        let (_, mut found) = sound();
        harm(&mut found);
        work(&found)
    };
    passes(after(|_| {}));
    fails(after(|it| edit(it, "merged").on_main = "b\n".into()), "line a is there 0 times");
    fails(after(|it| edit(it, "merged").on_main += "a\n"), "line a is there 2 times");
    fails(after(|it| edit(it, "merged").landings = 2), "landed 2 times");
    fails(after(|it| edit(it, "merged").landings = 0), "landed 0 times");
    fails(after(|it| edit(it, "merged").kept = Some(String::new())), "outlived");
    fails(after(|it| edit(it, "kept").kept = None), "kept in api: the line a is there 0 times");
    fails(after(|it| edit(it, "kept").on_main = "a\n".into()), "unapproved");
    fails(after(|it| it.edits.clear()), "no edit in the ledger");
    fails(after(|it| *it = Found::default()), "no run merged");
}

#[test]
fn a_command_that_is_forgotten_or_doubled_fails() {
    let after = |harm: fn(&mut Vec<Job>, &mut Found)| {
        let (mut jobs, mut found) = sound();
        harm(&mut jobs, &mut found);
        commands(&jobs, &found)
    };
    passes(after(|_, _| {}));
    passes(after(|jobs, _| jobs.push(Job::new("never began".into(), Fate::Merged))));
    fails(after(|_, found| drop(found.runs.pop())), "r-kept was acknowledged and is gone");
    fails(after(|_, found| found.runs.push(found.runs[0].clone())), "one start made 2 runs");
    fails(after(|_, found| found.runs[1].status = "waiting".into()), "r-kept is waiting");
    fails(after(|_, found| found.runs[1].work = "discarded".into()), "aborted and discarded");
    fails(after(|_, found| found.prompts.clear()), "no agent was told");
    fails(after(|jobs, _| jobs[0].faults.push("it hung".into())), "merged: it hung");
}

#[test]
fn damage_and_a_process_that_is_left_fail() {
    passes(stores(&sound().1));
    fails(stores(&Found { damage: vec!["missing blob".into()], ..sound().1 }), "missing blob");
    passes(processes(&[], &[]));
    fails(processes(&["7 sleep".into()], &[]), "7 sleep");
    fails(processes(&[], &["8 guard".into()]), "8 guard");
}

const STEADY: Sample = Sample { pid: 1, anonymous: 20.0, descriptors: 100.0, threads: 10.0 };

#[test]
fn a_leak_fails_and_neither_warming_up_nor_a_spike_does() {
    let calm = |seconds, count: u32, change: fn(&mut Sample, f64)| {
        let sample = |number| {
            let mut sample = STEADY;
            change(&mut sample, f64::from(number) / f64::from(count));
            sample
        };
        flat(&Calm {
            length: Duration::from_secs(seconds),
            samples: (0..count).map(sample).collect(),
        })
    };
    passes(calm(1000, 200, |it, at| it.anonymous *= (at * 5.0).min(1.0)));
    passes(calm(1000, 200, |it, at| it.anonymous *= if at > 0.95 { 3.0 } else { 1.0 }));
    fails(calm(1000, 200, |it, at| it.anonymous += at * 8.0), "anonymous memory grew");
    fails(calm(1000, 200, |it, at| it.descriptors += at * 50.0), "descriptors grew");
    fails(calm(1000, 200, |it, at| it.threads += at * 20.0), "threads grew");
    fails(calm(1000, 200, |it, at| it.pid += u64::from(at > 0.6)), "the daemon ended");
    fails(calm(1000, 0, |_, _| {}), "only 0 samples");
    let short = calm(36, 9, |_, _| {});
    assert!(!short.has_failed() && short.to_string().contains("not judged"), "{short}");
}

#[test]
fn a_start_up_that_grows_with_the_history_fails() {
    passes(start_up(STEADY, Sample { anonymous: 22.0, ..STEADY }, 700));
    fails(start_up(STEADY, Sample { anonymous: 24.0, ..STEADY }, 700), "anonymous memory grew");
    fails(start_up(STEADY, Sample { descriptors: 170.0, ..STEADY }, 700), "descriptors grew");
}
