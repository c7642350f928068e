//! Works out each step's permit from its kind, its `needs` and those around it. Nothing inside can widen them.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Component, Path, PathBuf},
};

use flowsmith_protocol::{
    Capability::{self, *},
    NetScope, Permit, StepPermit, Tier,
};
use serde_json::Value;
use serde_saphyr::Location;

use super::{
    file::File,
    plan::{Gate, Kind, Plan, Step},
    yaml::{Node, Yaml},
};
use crate::deferred::{self, Deferred};

/// One `needs`.
#[derive(Clone, Default)]
pub(super) struct Needs(pub(super) BTreeMap<Capability, Need>);

#[derive(Clone)]
pub(super) struct Need {
    pub(super) at: Location,
    /// Empty for the whole of it. `None` gives it up.
    pub(super) scope: Option<Vec<String>>,
}

/// What a kind of step can have.
#[derive(Clone, Copy, Default)]
pub(super) struct Nature {
    /// It cannot work without these.
    pub(super) must: &'static [Capability],
    /// It has these unless they are taken away.
    pub(super) has: &'static [Capability],
    /// It has these if it declares them.
    pub(super) may: &'static [Capability],
    /// Nothing would hold it to a scope of paths or hosts.
    pub(super) is_whole: bool,
}

impl Nature {
    pub(super) const CHECK: Self =
        Self { must: &[Shell, Net, FsRead, FsWrite], has: &[], may: &[], is_whole: true };

    fn of(kind: &Kind) -> Self {
        match kind {
            Kind::Run { .. } => Self {
                must: &[Shell],
                has: &[FsRead, FsWrite],
                may: &[Net, Git, Credentials, Unguarded],
                is_whole: false,
            },
            Kind::Agent(_) => {
                Self { must: &[Agent], has: &[FsWrite], may: &[Git, Net], is_whole: true }
            }
            Kind::Check { .. } => Self::CHECK,
            Kind::Action { action, with } => action.nature(with),
            Kind::Gate(_) | Kind::Wait { .. } | Kind::Group(_) => Self::default(),
        }
    }

    fn permit(self) -> Permit {
        Permit(self.must.iter().chain(self.has).map(|it| (*it, Vec::new())).collect())
    }
}

impl Step {
    pub fn permit(&self) -> Permit {
        self.permit.clone().unwrap_or_else(|| Nature::of(&self.kind).permit())
    }
}

impl Plan {
    /// Of each step that has any, with what a run of this tier would take away.
    pub fn permits(&self, tier: Option<Tier>) -> Vec<StepPermit> {
        let permit = |step: &Step| {
            let mut permit = step.permit();
            let tier = if let Kind::Agent(agent) = &step.kind {
                Some(agent.tier_under(tier))
            } else {
                tier
            };
            if tier == Some(Tier::ReadOnly) && !permit.eq(&Nature::CHECK.permit()) {
                permit.0.remove(&FsWrite);
            }
            (!permit.0.is_empty()).then(|| StepPermit { step: step.id.clone(), permit })
        };
        self.steps.iter().filter_map(permit).collect()
    }

    /// Has a person agree to what its steps may touch, before the first of them.
    pub fn ask_first(&mut self, title: &str) {
        let line = |it: StepPermit| format!("- {}: {}\n", it.step, it.permit);
        let literal = |text: &str| Some(text.replace('{', "{{ '{' }}"));
        let message = literal(&self.permits(None).into_iter().map(line).collect::<String>());
        let kind = Kind::Gate(Gate { confirm: literal(title), message, ..Gate::default() });
        let (first, id) = (self.steps.len(), "(permissions)".into());
        self.steps.push(Step { id, parent: Some(0), kind, ..Step::default() });
        if let Kind::Group(root) = &mut self.steps[0].kind {
            root.steps.insert(0, first);
        }
    }

    /// The names of those that its steps get.
    pub fn credentials(&self) -> BTreeSet<String> {
        let permits = self.steps.iter().filter_map(|step| step.permit.as_ref());
        permits.filter_map(|it| it.scope(Credentials)).flatten().cloned().collect()
    }
}

/// Whether the entry allows all that `inner` does. True where only the disk can tell.
fn includes(capability: Capability, entry: &str, inner: &str) -> bool {
    match capability {
        Net => match (NetScope::parse(entry), NetScope::parse(inner)) {
            (Ok(entry), Ok(inner)) => entry.includes(&inner),
            _ => true,
        },
        FsRead | FsWrite => {
            let [entry, inner] = [entry, inner].map(tidy);
            let is_anchored =
                |path: &Path| path.has_root() || path.starts_with("~") || path.starts_with("..");
            inner.starts_with(&entry)
                || is_anchored(&entry)
                || (is_anchored(&inner) && !inner.starts_with(".."))
        }
        Agent => entry.eq_ignore_ascii_case(inner),
        _ => entry == inner,
    }
}

fn tidy(path: &str) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in Path::new(&path.replace('\\', "/")).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            part => tidy.push(part),
        }
    }
    tidy
}

fn templates<'a>(value: &'a Value, all: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => all.push(text),
        Value::Array(items) => items.iter().for_each(|it| templates(it, all)),
        Value::Object(fields) => fields.values().for_each(|it| templates(it, all)),
        _ => {}
    }
}

fn credentials_named(kind: &Kind) -> BTreeSet<String> {
    let mut sources = Vec::new();
    match kind {
        Kind::Run { command, .. } => sources.push(command.as_str()),
        Kind::Action { with, .. } => with.values().for_each(|it| templates(it, &mut sources)),
        _ => {}
    }
    let references = sources.into_iter().flat_map(|source| deferred::references(source).0);
    let name = |it| if let Deferred::Credential(name) = it { Some(name.to_owned()) } else { None };
    references.filter_map(name).collect()
}

impl File<'_, '_> {
    pub(super) fn needs(&mut self, node: &Node) -> Needs {
        let mut needs = Needs::default();
        // A list may hold maps too: `[git, net: example.com]`.
        for item in self.read.items(node) {
            let Yaml::Map(entries) = &item.value else {
                let need = Need { at: item.referenced, scope: Some(Vec::new()) };
                needs.0.extend(self.read.word(item).map(|it| (it, need)));
                continue;
            };
            for (name, scope) in entries {
                match name.value.parse() {
                    Ok(capability) => {
                        let need =
                            Need { at: name.referenced, scope: self.scope(capability, scope) };
                        needs.0.insert(capability, need);
                    }
                    Err(error) => self.read.note(name.referenced, error),
                }
            }
        }
        for (capability, need) in &needs.0 {
            let Some(scope) = &need.scope else { continue };
            let around = self.around(*capability);
            let wider = around.iter().flatten().find_map(|outer| {
                scope.iter().find(|inner| !outer.iter().any(|it| includes(*capability, it, inner)))
            });
            let what = match (&around, wider) {
                (None, _) => format!("`{capability}`"),
                (_, Some(entry)) => format!("`{capability}` for \"{entry}\""),
                _ => continue,
            };
            self.read.note(
                need.at,
                format!("{what} is more than the \"needs\" around this step allow; add it there"),
            );
        }
        needs
    }

    fn scope(&mut self, capability: Capability, node: &Node) -> Option<Vec<String>> {
        if let Yaml::Scalar(Value::Bool(is_wanted)) = node.value {
            return is_wanted.then(Vec::new);
        }
        let entry = |node| {
            let entry = self.read.text(node)?.trim().to_owned();
            let fault = match capability {
                Shell | Git | Browser | BrowserEvaluate | Unguarded => {
                    Some(format!("`{capability}` takes no scope"))
                }
                _ if entry.is_empty() => Some("this is empty".into()),
                _ if entry.contains("{{") => {
                    Some("a scope is known before the run, so it holds no template".into())
                }
                Net => NetScope::parse(&entry).err(),
                _ => None,
            };
            fault.map_or(Some(entry), |fault| self.read.problem(node.referenced, fault))
        };
        let items = match &node.value {
            Yaml::List(items) => &items[..],
            Yaml::Scalar(Value::Null) => &[],
            _ => std::slice::from_ref(node),
        };
        Some(items.iter().filter_map(entry).collect())
    }

    /// The scopes that the file and the groups around give it. `None` if one of them leaves it out.
    fn around(&self, capability: Capability) -> Option<Vec<Vec<String>>> {
        let scopes = self.shared.ceilings.iter().map(|it| it.0.get(&capability)?.scope.clone());
        Some(scopes.collect::<Option<Vec<_>>>()?.into_iter().filter(|it| !it.is_empty()).collect())
    }

    /// Gives a step that is no group its permit.
    pub(super) fn grant(&mut self, step: &mut Step, own: &Needs, at: Location) {
        if step.group().is_some() {
            return;
        }
        let (nature, mut permit) = (Nature::of(&step.kind), Permit::default());
        let what = match &step.kind {
            Kind::Action { action, .. } => action.to_string(),
            _ => format!("a step with \"{}\"", step.step_kind()),
        };
        let known = [nature.must, nature.has, nature.may].concat();
        for (capability, need) in own.0.iter().filter(|(it, _)| !known.contains(it)) {
            self.read.note(need.at, format!("{what} cannot have `{capability}`"));
        }
        for capability in known {
            let scope = match own.0.get(&capability) {
                Some(need) => need.scope.clone(),
                None => (!nature.may.contains(&capability)).then(Vec::new),
            };
            let scopes = self.around(capability).zip(scope).map(|(mut all, own)| {
                all.extend((!own.is_empty()).then_some(own));
                all
            });
            let is_too_fine =
                nature.is_whole && capability != Agent && scopes.iter().any(|it| !it.is_empty());
            match scopes {
                Some(_) if is_too_fine => self
                    .read
                    .note(at, format!("{what} cannot be held to a scope of `{capability}`")),
                Some(scopes) => drop(permit.0.insert(capability, scopes)),
                None if nature.must.contains(&capability) => self.read.note(
                    at,
                    format!(
                        "{what} cannot work without `{capability}`, which \"needs\" leaves out"
                    ),
                ),
                None => {}
            }
        }
        self.name_credentials(&step.kind, &mut permit, own, at);
        self.hold_to(&step.kind, &permit, at);
        if let Kind::Agent(agent) = &mut step.kind
            && !permit.has(FsWrite)
        {
            agent.tier = Some(Tier::ReadOnly);
        }
        step.permit = Some(permit).filter(|permit| *permit != nature.permit());
    }

    /// Makes the innermost scope the very names that the step gets. An action declares one by naming it.
    fn name_credentials(&mut self, kind: &Kind, permit: &mut Permit, own: &Needs, at: Location) {
        let mut names = credentials_named(kind);
        let need = own.0.get(&Credentials);
        if matches!(kind, Kind::Action { .. }) && need.is_none() && !names.is_empty() {
            permit.0.extend(self.around(Credentials).map(|scopes| (Credentials, scopes)));
        }
        for name in names.iter().filter(|name| !permit.allows(Credentials, |it| it == *name)) {
            let line = format!("needs: {{ credentials: [{name}] }}");
            self.read.note(at, format!("the credential {name} is not declared; add `{line}`"));
        }
        names.extend(need.iter().flat_map(|need| need.scope.clone()).flatten());
        match (permit.0.get_mut(&Credentials), need) {
            (Some(_), Some(need)) if names.is_empty() => self
                .read
                .note(need.at, "name the credentials that the step gets: `credentials: [NAME]`"),
            (Some(scopes), _) => {
                let names = Vec::from_iter(names);
                scopes.retain(|scope| !names.iter().all(|name| scope.contains(name)));
                scopes.push(names);
            }
            (None, _) => {}
        }
    }

    /// Refuses what the step plainly reaches for outside its scopes.
    fn hold_to(&mut self, kind: &Kind, permit: &Permit, at: Location) {
        let wanted = match kind {
            Kind::Action { action, with } => action.targets(with),
            Kind::Agent(agent) => agent.agent.iter().map(|it| (Agent, it.clone())).collect(),
            _ => Vec::new(),
        };
        for (capability, target) in wanted.into_iter().filter(|(_, it)| !it.contains('{')) {
            if permit.has(capability)
                && !permit.allows(capability, |it| includes(capability, it, &target))
            {
                self.read.note(
                    at,
                    format!("\"{target}\" is outside the step's scope of `{capability}`"),
                );
            }
        }
    }
}
