//! What a task asks for, as against what it only mentions.

use flowsmith_protocol::method::TaskRole::{self, *};

use crate::{
    scores::{ROLES, Scores},
    seeds::{Cue, Force, SEEDS},
    wording::{terms, units},
};

/// The roles whose work ends in words, which a coder may then be told to act on.
const ADVISERS: [TaskRole; 4] = [Architect, Reviewer, Researcher, Coordinator];
/// The log-odds by which a role that is only mentioned stays behind the coder.
const BEHIND: f32 = 3.0;

// Lists of phrases, written as `units` gives them.
const CODING: &str =
    "implement,fix,refactor,rename,debug,patch,address,incorporate,act on,实 现,修 复,重 构";
/// These are coding verbs only with `ADVICE`.
const FOLLOWING: &str =
    "apply,resolve,handle,follow,build,finish,make the change,respond to,按 照,根 据";
const ADVICE: &str =
    "review comment,pr comment,feedback,suggestion,reviewer,the design in,adr,评 审 意 见";
const BRINGING: &str = "make,get,change,update";
const TESTS_AS_GOAL: &str = "test pass,test passe,test passing,test to pass,test green,test go green,suite pass,\
    suite green,test found,test caught,test revealed,by fixing,by implementing,implement the spec";
const UPKEEP: &str = "update,upgrade,bump,refresh,regenerate,edit,tidy,tidy up,clean up,improve,write,add,更 新,升 级";
const FILLERS: &str =
    "the,a,an,our,my,all,some,to,of,project,api,user,dev,npm,outdated,missing,一 下";
const CHORES: &str = "doc,documentation,docstring,readme,changelog,release note,dependency,dep,lockfile,lock file,\
    package,version,license,copyright,文 档,依 赖";

const JOINERS: &str = "and,but,so,please";
const FORBIDDING: &str = "don t,dont,do not,no need,you don t need,you don t have to,i don t want,i don t need,\
    we don t need,不 要,不 用,不 需 要,不 必,无 需,别 写,别 加,别 改,别 动";
/// After these a "don't" says what is wanted.
const STILL_WANTED: &str = "let,allow,forget,know,understand,让,忘";
const NEEDLESS: &str = "not needed,not required,not necessary,aren t needed,isn t needed,\
    aren t required,isn t required,unnecessary,can wait";
const LEAVING_OUT: &str = "no,not,skip,without,never";
const WANTED: &str = "needed,required,necessary,please";
/// In the middle of a clause, these begin another.
const TURNS: [&str; 12] = [
    " but ",
    " just ",
    " and don",
    " and do not ",
    " and skip ",
    " with no test",
    " without writing ",
    " without adding ",
    " without touching ",
    " without changing ",
    " without running ",
    " - ",
];

fn length_at(units: &[String], phrase: &str) -> Option<usize> {
    let length = phrase.split(' ').count();
    units.get(..length)?.iter().eq(phrase.split(' ')).then_some(length)
}

/// The longest phrase of `list` that opens `units`, and what follows it.
fn after<'a>(units: &'a [String], list: &'static str) -> Option<(&'static str, &'a [String])> {
    let found = list.split(',').filter_map(|it| Some((length_at(units, it)?, it)));
    found.max().map(|(length, phrase)| (phrase, &units[length..]))
}

fn skipping<'a>(mut units: &'a [String], list: &'static str) -> &'a [String] {
    while let Some((_, rest)) = after(units, list) {
        units = rest;
    }
    units
}

fn has(units: &[String], list: &'static str) -> bool {
    list.split(',')
        .any(|phrase| (0..units.len()).any(|at| length_at(&units[at..], phrase).is_some()))
}

/// Together they are the whole text.
fn clauses(text: &str) -> Vec<&str> {
    let lower = text.to_ascii_lowercase();
    let mut cuts =
        Vec::from_iter(TURNS.iter().flat_map(|it| lower.match_indices(it)).map(|it| it.0));
    for (at, mark) in text.char_indices() {
        let end = at + mark.len_utf8();
        if "()—，。；！".contains(mark) || ",;:.!?".contains(mark) && text[end..].starts_with(' ')
        {
            cuts.push(end);
        }
    }
    cuts.extend([0, text.len()]);
    cuts.sort_unstable();
    cuts.dedup();
    cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect()
}

/// `is_aside` if it stands beside a request. Before one, "no tests" is more likely the complaint.
fn rules_out(clause: &[String], is_aside: bool) -> bool {
    let clause = skipping(clause, JOINERS);
    if let Some((_, rest)) = after(clause, FORBIDDING) {
        return after(rest, STILL_WANTED).is_none();
    }
    let is_short = clause.len() <= 5;
    match after(clause, LEAVING_OUT).or_else(|| after(clause, "with no")) {
        Some(("without", _)) => is_aside,
        Some((_, rest)) => has(rest, WANTED) || is_aside && is_short,
        None => is_short && has(clause, NEEDLESS),
    }
}

/// The task without the clauses that say what is not to be done, unless it has no others.
pub(crate) fn asked(text: &str) -> String {
    let all = Vec::from_iter(clauses(text).into_iter().map(|it| (it, units(it))));
    let mut kept = String::new();
    for (at, (clause, own)) in all.iter().enumerate() {
        let mut later = all[at + 1..].iter().map(|it| &it.1).filter(|it| !it.is_empty());
        let is_aside =
            at > 0 || later.next().is_some_and(|next| after(next, "just,only").is_some());
        if !rules_out(own, is_aside) {
            kept.push_str(clause);
        }
    }
    if kept.len() == text.len() || terms(&kept).is_empty() {
        return text.into();
    }
    kept.trim_matches([' ', ',', ';', '(', '，']).into()
}

/// A coder's task that has other roles' words in it.
pub(crate) struct Coding {
    /// The words that show it.
    pub(crate) cue: Cue,
    mentioned: Vec<TaskRole>,
}

impl Coding {
    pub(crate) fn of(units: &[String], cues: &[Cue]) -> Option<Self> {
        let start = SEEDS.without_courtesies(units);
        let coding = |text, mentioned| {
            Some(Self { cue: Cue { role: Coder, text, force: Force::Opener }, mentioned })
        };
        if let Some((verb, object)) = after(start, UPKEEP)
            && after(skipping(object, FILLERS), CHORES).is_some()
        {
            let is_named =
                |role| cues.iter().any(|it| it.role == role && it.force == Force::Strong);
            return coding(verb, ROLES.into_iter().filter(|role| !is_named(*role)).collect());
        }
        let verb =
            after(start, CODING).or_else(|| after(start, FOLLOWING).filter(|_| has(start, ADVICE)));
        let is_for_tests = has(start, TESTS_AS_GOAL) && !has(start, "flaky,mock,fixture,assertion");
        let (verb, _) = verb.or_else(|| after(start, BRINGING).filter(|_| is_for_tests))?;
        coding(verb, ADVISERS.into_iter().chain(is_for_tests.then_some(Tester)).collect())
    }

    /// What speaks for a role that is only mentioned speaks for the coder.
    pub(crate) fn correct(&self, scores: &mut Scores) {
        let others = || self.mentioned.iter().filter(|it| **it != Coder).map(|it| *it as usize);
        let coder = others().map(|at| scores[at]).fold(scores[Coder as usize], f32::max);
        scores[Coder as usize] = coder;
        others().for_each(|at| scores[at] = scores[at].min(coder - BEHIND));
    }
}
