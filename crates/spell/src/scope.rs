//! What each `{name}` of a spell stands for, at the step that is being lowered.

use std::collections::{BTreeMap, BTreeSet};

use flowsmith_engine::{closest, suggestion};
use serde_saphyr::Location;

use crate::{
    Lowering,
    keys::{is_same, snake_case},
    text::{Piece, attribute, quoted},
    tree::Map,
};

/// Outputs that repeat others can double an expression at each step.
const MAX_EXPRESSION_BYTES: usize = 64 << 10;

/// An output of a step.
#[derive(Clone)]
pub(crate) enum Field {
    /// An expression in which `@` is the step.
    Own(&'static str),
    /// A field of the step that has MoFlo's keys in snake_case, at any depth.
    Snake(String),
    /// Known without running the step.
    Given(Vec<Piece>),
    /// An expression of the condition's two ways: the first if it held.
    Either(String, String),
    /// The outputs of these steps, by id.
    Members(Vec<String>),
    /// The same, for each round of a loop.
    Rounds(Vec<String>),
}

impl Field {
    pub(crate) fn fixed(expression: impl ToString) -> Self {
        Self::Given(vec![Piece::value(expression.to_string())])
    }
}

/// A step that has been lowered.
#[derive(Clone, Default)]
pub(crate) struct Known {
    pub(crate) id: String,
    pub(crate) fields: Vec<(String, Field)>,
    /// Holds any output that `fields` does not list.
    pub(crate) rest: Option<Field>,
    /// The innermost loop that it is in.
    pub(crate) within: Option<String>,
    /// The conditions on which it runs.
    pub(crate) guards: Vec<String>,
}

pub(crate) struct Loop {
    pub(crate) id: String,
    pub(crate) item: String,
    pub(crate) index: String,
    pub(crate) is_snake: bool,
}

#[derive(Default)]
pub(crate) struct Scope {
    pub(crate) args: Vec<String>,
    /// The expressions of the arguments that are lists.
    pub(crate) lists: Vec<String>,
    /// The spell's `mofloLevel`.
    pub(crate) level: Option<&'static str>,
    /// Each id of the spell, with the one that it has in the workflow.
    pub(crate) ids: BTreeMap<String, String>,
    /// The workflow's ids.
    pub(crate) taken: BTreeSet<String>,
    /// The names that some step gives, seen from here or not.
    pub(crate) promised: BTreeSet<String>,
    pub(crate) steps: BTreeMap<String, Known>,
    /// The names that have a value here, each with the step's id and the path that it is short for.
    pub(crate) names: Vec<(String, Vec<String>)>,
    pub(crate) loops: Vec<Loop>,
    pub(crate) guards: Vec<String>,
    /// The credentials that the spell has declared as prerequisites, or with `saveAs`.
    pub(crate) secrets: BTreeSet<String>,
    /// The id of the step that is being lowered, and the helpers that must run just before it.
    pub(crate) current: String,
    pub(crate) before: Vec<Map>,
    /// The checks that run before any step.
    pub(crate) checks: Vec<Map>,
    /// How many references so far have needed a step or a loop.
    pub(crate) results_used: usize,
}

impl Scope {
    /// An id that no other step has.
    pub(crate) fn fresh(&mut self, wish: &str) -> String {
        let is_plain = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        let plain: String =
            wish.chars().map(|c| if is_plain(c) { c } else { '-' }).take(64).collect();
        let stem: String = plain.chars().take(56).collect();
        let numbered = (2..).map(|n| format!("{stem}-{n}"));
        let id = std::iter::once(plain).chain(numbered).find(|id| !self.taken.contains(id));
        self.taken.extend(id.clone());
        id.unwrap_or_default()
    }

    /// A step of the lowering's own, named after the current one.
    pub(crate) fn helper(&mut self, job: &str, at: Location) -> (Map, String) {
        let id = self.fresh(&format!("{}-{job}", self.current));
        (Map::step(&id, at), attribute("steps", &id))
    }

    pub(crate) fn name(&mut self, name: &str, path: &[&str]) {
        self.names.push((name.into(), path.iter().map(|it| (*it).into()).collect()));
    }
}

/// Follows `path` into a value.
fn descend(mut value: String, is_snake: bool, path: &[&str]) -> Vec<Piece> {
    for (index, key) in path.iter().enumerate() {
        value = match key.parse::<usize>() {
            Ok(position) => format!("{value}[{position}]"),
            _ if *key == "length" && index + 1 == path.len() => {
                format!("({value}.length if {value} is mapping else {value} | length)")
            }
            _ if is_snake => attribute(&value, &snake_case(key)),
            _ => attribute(&value, key),
        };
    }
    vec![Piece::Value { expression: value, is_snake }]
}

impl Lowering<'_> {
    /// `None` for braces that hold no variable, and stay as they are.
    pub(crate) fn resolve(&mut self, reference: &str, at: Location) -> Option<Vec<Piece>> {
        let path: Vec<_> = reference.split('.').collect();
        if path.contains(&"") {
            return None;
        }
        match self.find(&path, at) {
            Ok(Some(pieces))
                if pieces.iter().map(Piece::size).sum::<usize>() > MAX_EXPRESSION_BYTES =>
            {
                self.read
                    .note(at, format!("{{{reference}}} stands for more than 64 KB of the spell"));
                Some(Vec::new())
            }
            Ok(found) => found,
            Err(why) => {
                self.read.note(at, format!("{{{reference}}}: {why}"));
                Some(Vec::new())
            }
        }
    }

    fn find(&mut self, path: &[&str], at: Location) -> Result<Option<Vec<Piece>>, String> {
        let scope = &self.scope;
        let argument = |name: &str, rest| descend(attribute("args", name), false, rest);
        match *path {
            ["args", name, ref rest @ ..] if scope.args.iter().any(|it| it == name) => {
                return Ok(Some(argument(name, rest)));
            }
            ["args", name, ..] => {
                let known: Vec<_> = scope.args.iter().map(String::as_str).collect();
                let help = match &known[..] {
                    [] => "; declare it under \"arguments\"".into(),
                    _ => suggestion(name, &known),
                };
                return Err(format!("no argument named \"{name}\"{help}"));
            }
            ["env", name] if !scope.secrets.contains(name) => {
                return Ok(Some(vec![Piece::Env(name.into())]));
            }
            ["env" | "credentials", _, ..] => {
                return Ok(Some(vec![Piece::Credential(path[1..].join("."))]));
            }
            _ => {}
        }
        let of_loop = |path: &[&str]| {
            scope.loops.iter().rev().find_map(|it| {
                let field = [(&it.item, "item"), (&it.index, "index")];
                let (_, field) =
                    field.into_iter().find(|(name, _)| Some(&name.as_str()) == path.first())?;
                Some(descend(
                    attribute(&attribute("steps", &it.id), field),
                    it.is_snake,
                    &path[1..],
                ))
            })
        };
        if let Some(pieces) = of_loop(path).or_else(|| of_loop(path.strip_prefix(&["loop"])?)) {
            self.scope.results_used += 1;
            return Ok(Some(pieces));
        }
        if let Some((_, long)) = scope.names.iter().rfind(|(name, _)| name == path[0]) {
            let long = long.clone();
            let rest: Vec<_> =
                long[1..].iter().map(String::as_str).chain(path[1..].iter().copied()).collect();
            self.scope.results_used += 1;
            return self.output(&long[0], None, &rest, at).map(Some);
        }
        if scope.args.iter().any(|it| it == path[0]) {
            return Ok(Some(argument(path[0], &path[1..])));
        }
        self.unknown(path, at).map(|()| None)
    }

    /// Fails for a name that was meant as a variable. `{print}` and `{user.name}` may well be awk and Python.
    fn unknown(&mut self, path: &[&str], at: Location) -> Result<(), String> {
        let (scope, root) = (&self.scope, path[0]);
        let of_loops = scope.loops.iter().flat_map(|it| [&it.item, &it.index]);
        let known = scope.names.iter().map(|(name, _)| name).chain(&scope.args).chain(of_loops);
        let roots = ["args", "env", "credentials"].into_iter().filter(|_| path.len() > 1);
        let slip = closest(root, known.map(String::as_str).chain(roots)).filter(|_| root.len() > 2);
        let help = slip.map(|it| format!("; did you mean \"{it}\"?")).unwrap_or_default();
        match *path {
            [_, _, ..] if scope.promised.contains(root) => {
                Err(format!("\"{root}\" does not end before this step starts"))
            }
            ["loop", name, ..] => {
                Err(format!("no loop around this step has a variable \"{name}\""))
            }
            [_, field, ..]
                if slip.is_some() || ["stdout", "stderr", "exitCode"].contains(&field) =>
            {
                Err(format!("nothing is named \"{root}\"{help}"))
            }
            _ => {
                if slip.is_some() || scope.promised.contains(root) {
                    let name = path.join(".");
                    self.warn(
                        at,
                        format!("{{{name}}} is no variable here, and stays as it is{help}"),
                    );
                }
                Ok(())
            }
        }
    }

    /// `lane` picks a round of the loop that the step is in. After its loop, a step is seen in the last round.
    pub(crate) fn output(
        &mut self,
        name: &str,
        lane: Option<&str>,
        path: &[&str],
        at: Location,
    ) -> Result<Vec<Piece>, String> {
        // A step that had a problem of its own gives nothing to complain about.
        let Some(known) = self.scope.steps.get(name).cloned() else { return Ok(Vec::new()) };
        let mut step = attribute("steps", &known.id);
        let is_past =
            known.within.as_ref().is_some_and(|id| self.scope.loops.iter().all(|it| it.id != *id));
        if is_past {
            step = format!("{step}.lanes[{}]", lane.unwrap_or("-1"));
        }
        let Some((key, rest)) = path.split_first() else {
            if let (Some(all), []) = (&known.rest, &known.fields[..]) {
                return self.field(all, &step, &[], at);
            }
            // What a step repeats from its config may need a loop's item, or be a secret.
            let is_told = |field: &Field| match field {
                Field::Given(pieces) => !is_past && pieces.iter().all(Piece::is_known),
                Field::Members(_) | Field::Rounds(_) => lane.is_none(),
                Field::Own(_) | Field::Snake(_) | Field::Either(..) => true,
            };
            let mut entries = Vec::new();
            for (key, field) in known.fields.iter().filter(|(_, field)| is_told(field)) {
                let pieces = self.field(field, &step, &[], at)?;
                entries.push((key.clone(), self.joined(pieces, at)));
            }
            return Ok(vec![Piece::value(dictionary(entries))]);
        };
        // A step that a jump has passed has no outputs, which must not pass for empty ones.
        if known.guards.iter().any(|guard| !self.scope.guards.contains(guard)) {
            step = format!("({step} | unskipped({}))", quoted(name.trim()));
        }
        match (known.fields.iter().find(|(name, _)| is_same(name, key)), &known.rest) {
            (Some((_, field)), _) => self.field(field, &step, rest, at),
            (None, Some(all)) => self.field(all, &step, path, at),
            (None, None) => {
                let fields: Vec<_> = known.fields.iter().map(|(name, _)| name.as_str()).collect();
                Err(format!("\"{}\" has no \"{key}\"{}", name.trim(), suggestion(key, &fields)))
            }
        }
    }

    fn field(
        &mut self,
        field: &Field,
        step: &str,
        path: &[&str],
        at: Location,
    ) -> Result<Vec<Piece>, String> {
        Ok(match (field, path) {
            (Field::Own(value), _) => descend(value.replace('@', step), false, path),
            (Field::Snake(name), _) => descend(attribute(step, name), true, path),
            (Field::Either(yes, no), _) => {
                descend(format!("({yes} if {step}.result else {no})"), false, path)
            }
            (Field::Given(pieces), []) => pieces.iter().cloned().map(Piece::into_data).collect(),
            (Field::Given(pieces), _) => {
                let is_snake = matches!(pieces[..], [Piece::Value { is_snake: true, .. }]);
                descend(self.joined(pieces.clone(), at), is_snake, path)
            }
            (Field::Members(names), []) => vec![Piece::value(self.members(names, None, at)?)],
            (Field::Members(names), [name, rest @ ..]) if names.iter().any(|it| it == name) => {
                self.output(name, None, rest, at)?
            }
            (Field::Members(names), [name, ..]) => {
                let names: Vec<_> = names.iter().map(String::as_str).collect();
                return Err(format!(
                    "no step in it is named \"{name}\"{}",
                    suggestion(name, &names)
                ));
            }
            // An expression cannot build a list item by item, but a template can.
            (Field::Rounds(names), _) => {
                let first = names.first().and_then(|name| self.scope.ids.get(name));
                let first = attribute("steps", first.map_or("", String::as_str));
                let round = self.members(names, Some("n"), at)?;
                let list = format!(
                    "[{{% for n in range({first}.lanes | length) %}}{{{{ ',' if n else '' }}}}{{{{ {round} }}}}{{% endfor %}}]"
                );
                let (helper, rounds) = self.scope.helper("rounds", at);
                self.scope
                    .before
                    .push(helper.action("value.set", Map::new(at).with("value", list)));
                descend(format!("({rounds}.value | from_json)"), false, path)
            }
        })
    }

    fn members(
        &mut self,
        names: &[String],
        lane: Option<&str>,
        at: Location,
    ) -> Result<String, String> {
        let mut entries = Vec::new();
        for name in names {
            let pieces = self.output(name, lane, &[], at)?;
            entries.push((name.clone(), self.joined(pieces, at)));
        }
        Ok(dictionary(entries))
    }
}

/// The spaces keep its braces from reading as a template's.
pub(crate) fn dictionary(entries: Vec<(String, String)>) -> String {
    let entries: Vec<_> =
        entries.iter().map(|(key, it)| format!("{}: {it}", quoted(key))).collect();
    format!("{{ {} }}", entries.join(", "))
}
