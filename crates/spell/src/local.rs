//! The steps that reach no service: agent, wait, prompt and memory.

use flowsmith_protocol::Capability::{Agent, FsRead, FsWrite, Git, Memory};
use serde_saphyr::Location;

use crate::{
    Lowering,
    keys::time,
    scope::Field,
    step::Step,
    text::{Piece, Place, attribute},
    tree::Map,
};

impl Lowering<'_> {
    pub(crate) fn agent(&mut self, step: &mut Step<'_>) -> Option<()> {
        self.expect(step, &["prompt", "agentType", "background", "model", "timeout"]);
        self.confine(step, &[Agent, Git]);
        let node = self.required(step.config, "prompt", &step.what())?;
        let own = self.words(node);
        let role = step.config.get("agentType").map(|it| self.words(it)).unwrap_or_default();
        let mut prompt = own.clone();
        if !role.is_empty() {
            // In a spell, the scope lists roles.
            if let (Some((roles, at)), [Piece::Text(role)]) =
                (step.needs.all.remove(&Agent), &role[..])
                && !roles.is_empty()
                && !roles.contains(role)
            {
                self.read.note(at, format!("the agentType \"{role}\" is outside this scope"));
            }
            let around = ["Your role: ", ".\n\n"].map(|text| vec![Piece::Text(text.into())]);
            prompt = [&around[0][..], &role, &around[1], &own].concat();
        }
        let model = step.config.get("model").map(|it| self.words(it));
        self.ask_agent(step, prompt, model, node.referenced);
        step.give(
            ["result", "response", "output"].map(|name| (name, Field::Own("(@.output | trim)"))),
        );
        step.give([("agentType", Field::Given(role)), ("prompt", Field::Given(own))]);
        Some(())
    }

    pub(crate) fn ask_agent(
        &mut self,
        step: &mut Step<'_>,
        prompt: Vec<Piece>,
        model: Option<Vec<Piece>>,
        at: Location,
    ) {
        let agent = Map::new(at)
            .with("prompt", self.template(prompt, Place::Open, at))
            // Only Claude Code knows the models that such a command names.
            .with("use", model.as_ref().filter(|_| step.kind == "bash").map(|_| "claude"))
            .with("model", model.map(|model| self.template(model, Place::Open, at)))
            .with("tier", self.tier(step));
        if [FsRead, FsWrite]
            .iter()
            .any(|it| step.needs.scope(*it).is_some_and(|scope| !scope.is_empty()))
        {
            self.warn(at, "this runs as an agent step, which path scopes do not narrow; its permissionLevel does");
        }
        step.made.set("agent", agent);
        step.made.set("needs", step.needs.only(&[Agent, Git]));
        step.made.set("timeout", self.timeout(step.config, "timeout", 0));
    }

    /// No level lifts the sandbox: `autonomous` gets the run's own tier.
    pub(crate) fn tier(&mut self, step: &Step<'_>) -> Option<&'static str> {
        let levels = &["readonly", "standard", "elevated", "autonomous"];
        match self.word(step.keys.get("permissionLevel")?, "permissionLevel", levels)? {
            "readonly" => Some("read-only"),
            "autonomous" => None,
            _ => Some("workspace-write"),
        }
    }

    pub(crate) fn wait(&mut self, step: &mut Step<'_>) -> Option<()> {
        self.expect(step, &["duration"]);
        self.grant(step, &[]);
        let node = self.required(step.config, "duration", &step.what())?;
        if node.value.json().to_string().contains('{') {
            let ms = self.words(node);
            let time = [&ms[..], &[Piece::Text("ms".into())]].concat();
            step.made.set("wait", self.template(time, Place::Open, node.referenced));
            step.give([("waited", Field::Given(ms))]);
        } else {
            let ms = self.milliseconds(step.config, "duration")?;
            step.made.set("wait", time(ms));
            step.give([("waited", Field::fixed(ms))]);
        }
        Some(())
    }

    pub(crate) fn prompt(&mut self, step: &mut Step<'_>) -> Option<()> {
        self.expect(
            step,
            &["message", "options", "outputVar", "default", "fallbackDaysAgo", "saveAs"],
        );
        self.grant(step, &[]);
        let (config, at) = (step.config, step.at);
        let node = self.required(config, "message", &step.what())?;
        let message = self.words(node);
        let mut default = config.get("default").map(|it| self.words(it)).unwrap_or_default();
        let secret = self.plain(config, "saveAs");
        let response = if let Some(name) = &secret {
            // A gate's answer is stored with the run, so the secret can only come from the store of credentials.
            let stored = format!("{{{{ {} }}}}", attribute("credentials", name));
            step.made.set("title", self.plain(config, "message"));
            step.act("value.compare", Map::new(node.referenced).with("left", stored));
            self.scope.secrets.insert(name.clone());
            Field::Given(vec![Piece::Credential(name.clone())])
        } else {
            if let Some(days) = config.get("fallbackDaysAgo") {
                let with = Map::new(at).with("days_ago", self.setting(days, Place::Open));
                let (helper, date) = self.scope.helper("date", at);
                self.scope.before.push(helper.action("value.date", with));
                default = vec![Piece::value(match &default[..] {
                    [] => format!("{date}.value"),
                    _ => format!("({} or {date}.value)", self.joined(default, at)),
                })];
            }
            let options =
                config.get("options").map(|all| self.read.items(all)).filter(|all| !all.is_empty());
            let options = options
                .map(|all| all.iter().map(|it| self.text(it, Place::Open)).collect::<Vec<_>>());
            let gate = Map::new(at)
                .with("question", self.template(message.clone(), Place::Open, node.referenced))
                .with("options", options)
                .with("default", self.template(default.clone(), Place::Open, at));
            step.made.set("gate", gate);
            Field::Own("@.output")
        };
        let variable = self.plain(config, "outputVar");
        step.sets.extend(variable.clone().map(|name| (name, vec!["response".into()])));
        let answered = match (&secret, default.iter().all(Piece::is_known)) {
            (None, true) => format!(
                "({}.output != {} | string)",
                attribute("steps", &step.gives.id),
                self.joined(default.clone(), at)
            ),
            _ => "false".into(),
        };
        let options =
            config.get("options").filter(|it| !it.value.json().to_string().contains("{env."));
        step.give([
            ("response", response),
            ("message", Field::Given(message)),
            ("options", options.map_or(Field::fixed("none"), |it| Field::Given(self.pieces(it)))),
            ("outputVar", Field::Given(variable.map(Piece::Text).into_iter().collect())),
            ("default", Field::Given(default)),
            ("interactive", Field::fixed(answered)),
            ("fromStore", Field::fixed(secret.is_some())),
        ]);
        Some(())
    }

    pub(crate) fn memory(&mut self, step: &mut Step<'_>) -> Option<()> {
        self.expect(step, &["action", "namespace", "key", "value", "query", "limit", "tags"]);
        let config = step.config;
        let action = self.required(config, "action", &step.what())?;
        let action = self.word(action, "memory action", &["read", "write", "search"])?;
        let (ours, needed, optional): (_, &[&str], &[&str]) = match action {
            "read" => ("memory.read", &["namespace", "key"], &[]),
            "write" => ("memory.store", &["namespace", "key", "value"], &["tags"]),
            _ => ("memory.search", &["namespace", "query"], &["limit", "tags"]),
        };
        let mut with = Map::new(config.at);
        for key in needed.iter().chain(optional) {
            let what = format!("a memory step that does \"{action}\"");
            let value = if needed.contains(key) {
                self.required(config, key, &what)
            } else {
                config.get(key)
            };
            let value = value.map(|value| match *key {
                // The action takes text, and writes a list or a map as JSON.
                "value" if !matches!(value.value, flowsmith_engine::Yaml::Scalar(_)) => {
                    let pieces = self.pieces(value);
                    self.template(pieces, Place::Open, value.referenced)
                }
                _ => self.setting(value, Place::Open),
            });
            with.set(key, value);
        }
        // A learning is otherwise private to the branch that was checked out.
        step.act(ours, with.with("everyone", (action == "write").then_some(true)));
        self.grant(step, &[Memory]);
        step.give(match action {
            "read" => {
                [("value", Field::Own("(@.value | from_json)")), ("found", Field::Own("@.found"))]
            }
            "write" => [("written", Field::Own("@.ok")), ("key", Field::Own("@.key"))],
            _ => [("results", Field::Own("@.results")), ("count", Field::Own("@.count"))],
        });
        Some(())
    }
}
