//! Works out every change before any is made.

mod file;

use std::path::Path;

use flowsmith_engine::digest;
use flowsmith_protocol::{
    method::{WiredAgent, WiringAction, WiringChange, WiringView},
    rpc::Error,
};
use serde_json::Value;

use crate::{
    Result, Site, agents, claude, codex,
    draft::{self, Draft, read_if_there, real, unreadable},
    exclude, gates, instructions,
    part::{Job, Part, Said},
    record::Record,
    rivals::{MOFLO, Rivals},
    site::NAME,
    status, switches,
    text::{plain, saved_like},
    trust,
};

pub struct Plan<'a> {
    pub(crate) job: Job<'a>,
    drafts: Vec<Draft>,
    /// As it is, and as it will be.
    old: Record,
    new: Record,
    is_removal: bool,
    /// The agents that the plan is for.
    agents: Vec<&'static str>,
    /// Those that are wired now.
    pub(crate) wired: Vec<&'static str>,
    /// Whether what looks like ours is ours. In a project that was never wired, it is the person's own work.
    was_wired: bool,
    has_replaced: bool,
    notes: Vec<String>,
}

impl<'a> Plan<'a> {
    pub(crate) fn empty(site: &'a Site, is_removal: bool) -> Result<Self> {
        let record = Record::read(site)?;
        let hooks = site.root.join(codex::HOOKS);
        let written = record.files.get(&real(&hooks)).map(|entry| plain(&entry.written));
        let codex_hooks = [read_if_there(&hooks)].into_iter().chain(written).collect();
        let rivals = Rivals::find(&site.root, &record.rivals);
        let job = Job { site, program: site.program()?, rivals, codex_hooks };
        let wired: Vec<_> =
            agents::all().filter(|id| status::is_wired(&job, &record, id)).collect();
        let has_hooks = wired.iter().any(|id| !status::hook_programs(&job, id).is_empty());
        Ok(Self {
            was_wired: has_hooks || !record.files.is_empty(),
            old: record.clone(),
            new: record,
            job,
            drafts: Vec::new(),
            is_removal,
            agents: Vec::new(),
            wired,
            has_replaced: false,
            notes: Vec::new(),
        })
    }

    /// Wires the agents that are `named`, or else those that are installed or wired already.
    pub fn wiring(site: &'a Site, named: &[String]) -> Result<Self> {
        if site.variable("HOME").is_some_and(|home| real(&home) == site.root) {
            return Err(Error::refused(
                "this is your home folder, whose settings hold for every project",
            )
            .hint("Change to a project's folder."));
        }
        let mut plan = Self::empty(site, false)?;
        let mut asked = if named.is_empty() { site.installed.clone() } else { named.into() };
        if named.is_empty() {
            asked.extend(plan.wired.iter().map(|id| String::from(*id)));
            if !asked.iter().any(|id| id == "claude" || id == "codex") {
                asked.extend(["claude".into(), "codex".into()]);
                plan.notes.push("Neither Claude Code nor Codex is on your PATH. Both are wired, for when one is.".into());
            }
        }
        plan.agents = agents::all().filter(|id| asked.iter().any(|it| it == id)).collect();
        asked.retain(|id| !plan.agents.contains(&id.as_str()));
        if !asked.is_empty() {
            let fault = format!("project file is known for {}", asked.join(" or "));
            let cure = format!(
                "`{} mcp` as an MCP server in the agent's own settings.",
                plan.job.program.quoted
            );
            if plan.agents.is_empty() {
                return Err(Error::refused(format!("no {fault}")).hint(format!("Add {cure}")));
            }
            plan.notes.push(format!("No {fault}: add {cure}"));
        }
        for agent in plan.agents.clone() {
            for (path, part) in agents::files(&plan.job, agent, false) {
                plan.wire(agent, &path, &part)?;
            }
        }
        plan.exclude()?;
        if plan.agents.contains(&"codex") {
            plan.trust()?;
        }
        plan.migrate()?;
        plan.note_what_is_ignored();
        if plan.job.program.path != NAME {
            let note = "This Flowsmith is not the `flowsmith` on your PATH, so the files name its path. \
                Before you commit them, put it there and run `init` again.";
            plan.notes.push(note.into());
        }
        plan.new.agents.extend(plan.agents.iter().map(|id| String::from(*id)));
        Ok(plan)
    }

    /// Keeps Claude Code's personal settings out of `git status`, if it is we who make them.
    fn exclude(&mut self) -> Result<()> {
        let site = self.job.site;
        let local = real(&site.root.join(claude::LOCAL_SETTINGS));
        let is_made = |it: &Draft| it.real == local && it.before.is_none() && it.is_change();
        if self.drafts.iter().any(is_made)
            && let (Some(list), Ok(name)) = (exclude::file(site), local.strip_prefix(&site.root))
            && !exclude::is_ignored(site, name)
        {
            self.wire("claude", &list, &Part::GitExclude(name.into()))?;
        }
        Ok(())
    }

    fn trust(&mut self) -> Result<()> {
        let site = self.job.site;
        let hooks = self.text_of(&site.root.join(codex::HOOKS));
        let main_hooks = read_if_there(&site.main.join(codex::HOOKS));
        let is_main_wired =
            |file: &Path| trust::holds(&self.job, &read_if_there(file), &main_hooks);
        match trust::file(site) {
            Some(file) if site.main != site.root && is_main_wired(&file) => {}
            _ if site.main != site.root => self.notes.push(format!(
                "Codex takes a worktree's hooks from the main checkout: run `init` in {} too.",
                site.main.display()
            )),
            Some(file) => self.wire("codex", &file, &Part::CodexTrust(plain(&hooks)))?,
            None => self
                .notes
                .push("HOME is not set, so trust the hooks in Codex, with `/hooks`.".into()),
        }
        Ok(())
    }

    /// The person's files stay as they are, even where that keeps an agent from reading them.
    fn note_what_is_ignored(&mut self) {
        let site = self.job.site;
        let strict = [
            ("claude", claude::SETTINGS),
            ("claude", claude::LOCAL_SETTINGS),
            ("claude", agents::SHARED_SERVERS),
            ("codex", codex::HOOKS),
        ];
        for (agent, name) in strict.into_iter().filter(|(agent, _)| self.agents.contains(agent)) {
            let saved = self.text_of(&site.root.join(name));
            let (reader, text, faults) = match agent {
                "claude" => ("Claude Code", plain(&saved), "a comment or a trailing comma"),
                _ => ("Codex", saved, "a byte-order mark, a comment or a trailing comma"),
            };
            if !text.is_empty() && serde_json::from_str::<Value>(&text).is_err() {
                self.notes.push(format!("{reader} ignores {name} while it has {faults}."));
            }
        }
        for agent in &self.agents {
            let hooks = switches::hooks_off(&self.job, agent);
            self.notes.extend(hooks.map(|it| format!("{it}, which stops ours too.")));
            let server = switches::server_off(&self.job, agent);
            self.notes.extend(server.map(|it| format!("{it}, which disables our MCP server.")));
        }
        if let Some(file) = instructions::hider(site).filter(|_| self.agents.contains(&"claude")) {
            self.notes.push(format!(
                "{} keeps Claude Code from reading AGENTS.md. Add a CLAUDE.md here with the line `@AGENTS.md`.",
                site.shown(&file).display()
            ));
        }
    }

    /// Settings and learnings come over once, so that what the person then changes stays changed.
    pub fn migrates(&self) -> &[&'static str] {
        let is_due = !self.is_removal && (self.has_replaced || !self.was_wired);
        if is_due { &self.job.rivals.0 } else { &[] }
    }

    fn migrate(&mut self) -> Result<()> {
        let (root, names) = (&self.job.site.root, self.migrates().to_vec());
        self.new.rivals.extend(names.iter().map(|name| String::from(*name)));
        if names.contains(&MOFLO) {
            let off = gates::switched_off(root)?;
            if !off.is_empty() {
                self.wire("", &gates::file(root), &Part::Gates(off))?;
            }
        }
        self.notes.extend(names.iter().map(|name| {
            format!("{name}'s data, scripts and other skills stay. Uninstall its package, or an update may wire it again.")
        }));
        Ok(())
    }

    /// Takes back the wiring of the agents that are `named`, or else of all.
    pub fn removal(site: &'a Site, named: &[String]) -> Result<Self> {
        let mut plan = Self::empty(site, true)?;
        let goes = |id: &&str| named.is_empty() || named.iter().any(|it| it == id);
        let staying: Vec<_> = plan.wired.iter().copied().filter(|id| !goes(id)).collect();
        let needed = staying.iter().flat_map(|id| agents::files(&plan.job, id, false));
        let needed = needed.filter(|(_, part)| !matches!(part, Part::OtherInstructions));
        let needed: Vec<_> = needed.map(|(path, _)| real(&path)).collect();
        plan.agents = plan.wired.iter().copied().filter(goes).collect();
        plan.new.agents.retain(|id| !goes(&id.as_str()));
        for agent in agents::all().filter(goes) {
            for (path, part) in agents::files(&plan.job, agent, true) {
                if !needed.contains(&real(&path)) {
                    plan.unwire(agent, &path, &part)?;
                }
            }
        }
        if let Some(list) = exclude::file(site).filter(|_| goes(&"claude"))
            && !exclude::other_checkouts(site).any(|top| claude::has_local_hooks(&plan.job, &top))
        {
            plan.unwire("claude", &list, &Part::GitExclude(Default::default()))?;
        }
        if let Some(file) = trust::file(site).filter(|_| goes(&"codex") && site.main == site.root) {
            plan.unwire("codex", &file, &Part::CodexTrust(String::new()))?;
            plan.keep_trust_of_others(&file)?;
        }
        if staying.is_empty() {
            plan.unwire("", &gates::file(&site.root), &Part::Gates(Vec::new()))?;
            plan.new.files.clear();
        }
        Ok(plan)
    }

    fn keep_trust_of_others(&mut self, file: &Path) -> Result<()> {
        let hooks = plain(&self.text_of(&self.job.site.root.join(codex::HOOKS)));
        let saved = self.text_of(file);
        let moved = trust::follow(&self.job, &plain(&saved), &self.job.codex_hooks[0], &hooks);
        let moved = saved_like(&saved, &moved.map_err(|why| unreadable(file, &why))?);
        if moved != saved {
            let parts = vec!["keep your own hooks trusted".into()];
            self.put("codex", file, Some(moved), Said { parts, ..Said::default() })?;
        }
        Ok(())
    }

    /// With nothing yet about the project's traits or learnings.
    pub fn view(&self) -> WiringView {
        let site = self.job.site;
        let drafts = || self.drafts.iter().filter(|draft| draft.is_change());
        let change = |draft: &Draft| WiringChange {
            path: site.shown(&draft.path),
            action: match (&draft.before, &draft.after) {
                (None, _) => WiringAction::Create,
                (_, None) => WiringAction::Delete,
                _ => WiringAction::Update,
            },
            agents: draft.agents.clone(),
            parts: draft.parts.clone(),
            target: (draft.real != draft.path).then(|| site.shown(&draft.real)),
        };
        let agent = |id: &&str| WiredAgent {
            id: String::from(*id),
            installed: site.installed.iter().any(|it| it == id),
            wired: self.wired.contains(id),
        };
        WiringView {
            root: site.root.clone(),
            applied: false,
            command: self.job.program.path.clone(),
            project: Default::default(),
            agents: self.agents.iter().map(agent).collect(),
            changes: drafts().map(change).collect(),
            migrates: self.migrates().iter().map(|name| String::from(*name)).collect(),
            learnings: None,
            notes: self.notes.clone(),
            digest: digest(
                drafts().map(|it| format!("{:?}", (&it.real, &it.parts, it.after.is_some()))),
            ),
        }
    }

    /// A wiring's record is written before its files and a removal's after them, so a crash loses no original.
    pub fn apply(mut self) -> Result<WiringView> {
        let (mut view, site) = (self.view(), self.job.site);
        let record = |new: &Record| {
            if new.files.is_empty() && self.old.files.is_empty() || *new == self.old {
                Ok(())
            } else {
                new.write(site)
            }
        };
        draft::write(&self.drafts, || if self.is_removal { Ok(()) } else { record(&self.new) })?;
        draft::prune(&self.new.folders);
        if self.is_removal {
            self.new.folders.retain(|folder| folder.exists());
            record(&self.new)?;
        }
        view.applied = true;
        view.agents.iter_mut().for_each(|agent| agent.wired = !self.is_removal);
        Ok(view)
    }
}
