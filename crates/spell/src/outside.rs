//! The steps that reach a service, each of which is one of the engine's actions under other names.

use flowsmith_engine::{Node, Yaml};
use flowsmith_protocol::Capability::{self, *};

use crate::{
    Lowering,
    bash::TIMEOUT_MS,
    keys::{Keys, snake_case, time},
    scope::Field,
    step::Step,
    text::Place,
    tree::{Item, Map, node},
};

/// What MoFlo allows a step that sets no time of its own.
pub(crate) const RUNNER_TIMEOUT_MS: u64 = 300_000;

/// A step type. Keys and outputs are written as MoFlo's name, then `>` and ours if that is not the same in snake_case.
/// A `*` after MoFlo's name marks what is required.
struct Service {
    kind: &'static str,
    has: &'static [Capability],
    /// The keys of all its actions.
    shared: &'static str,
    /// Keys that are not just renamed.
    apart: &'static str,
    /// MoFlo's action, ours, and its own keys.
    actions: &'static [(&'static str, &'static str, &'static str)],
    gives: &'static str,
}

const MAIL: &str = "totalEmails emails emailsWithAttachments newestTimestamp totalBeforeFilter sinceDate downloaded count email sent query totalResults";

#[rustfmt::skip]
const SERVICES: &[Service] = &[
    Service {
        kind: "github", has: &[Shell, Net, Credentials], shared: "repo", apart: "labels", gives: "",
        actions: &[
            ("issue-fetch", "github.issue", "issue* fields"),
            ("issue-edit", "github.edit", "issue* title body"),
            ("pr-create", "github.propose", "title* body base head draft"),
            ("pr-merge", "github.merge", "pr issue head mergeMethod>method deleteBranch admin"),
            ("pr-find", "github.find", "head base search state limit"),
            ("label", "github.label", "issue pr"),
            ("comment", "github.comment", "issue pr body*"),
            ("repo-info", "github.repo", "fields"),
        ],
    },
    Service {
        kind: "mcp", has: &[Shell, Net, FsRead, FsWrite, Credentials], shared: "servers", apart: "",
        gives: "content isError structuredContent toolName server tools servers",
        actions: &[
            ("call", "mcp.call", "server* tool* arguments"),
            ("list-tools", "mcp.tools", "server*"),
            ("list-servers", "mcp.servers", ""),
        ],
    },
    Service {
        kind: "browser", has: &[Browser, BrowserEvaluate, Net, FsRead, FsWrite, Credentials],
        shared: "headless userDataDir>profile", apart: "actions", gives: "actionsExecuted screenshot_path",
        actions: &[("run", "browser.run", "")],
    },
    Service {
        kind: "slack", has: &[Net, Credentials], apart: "", gives: "ts channel status>code",
        shared: "text* blocks attachments username iconEmoji threadTs unfurlLinks",
        actions: &[
            ("post-webhook", "slack.webhook", "webhookUrl>url channel"),
            ("post-message", "slack.post", "token channel* api"),
        ],
    },
    Service {
        kind: "imap", has: &[Net, FsWrite, Credentials], apart: "uid", gives: MAIL,
        shared: "host port user password security mailbox limit sinceDate>since sinceDays uids",
        actions: &[
            ("read-inbox", "imap.read", ""),
            ("download-attachments", "imap.download", "downloadDir>folder"),
        ],
    },
    Service {
        kind: "graph", has: &[Net, FsWrite, Credentials], apart: "", gives: MAIL,
        shared: "accessToken>token api limit sinceDate>since sinceDays",
        actions: &[
            ("read-inbox", "graph.read", "query"),
            ("download-attachments", "graph.download", "id downloadDir>folder"),
        ],
    },
    Service {
        kind: "outlook", has: &[Browser, BrowserEvaluate, Net, FsWrite, Credentials], gives: MAIL,
        shared: "accessToken>token api", apart: "userDataDir headless",
        actions: &[
            ("read-inbox", "graph.read", "limit sinceDate>since sinceDays"),
            ("search", "graph.read", "query* limit sinceDate>since sinceDays"),
            ("read-email", "graph.get", "emailIndex>index"),
            ("download-attachments", "graph.download", "emailIndex>index downloadDir>folder"),
            ("send-email", "graph.send", "to* subject body"),
        ],
    },
    // Only a custom step's tool.
    Service {
        kind: "http", has: &[Net, FsWrite, Credentials], shared: "url* headers query", apart: "body",
        gives: "status>code headers body data>json",
        actions: &[
            ("get", "http.request", ""), ("post", "http.request", ""), ("put", "http.request", ""),
            ("patch", "http.request", ""), ("delete", "http.request", ""),
        ],
    },
];

/// MoFlo's name, ours, and whether it is required.
fn pairs(list: &'static str) -> impl Iterator<Item = (&'static str, String, bool)> {
    list.split_whitespace().map(|pair| {
        let (theirs, ours) = pair.split_once('>').unwrap_or((pair, pair.trim_end_matches('*')));
        (theirs.trim_end_matches('*'), snake_case(ours), theirs.ends_with('*'))
    })
}

/// `None` if no service has that name.
pub(crate) fn capabilities(kind: &str) -> Option<&'static [Capability]> {
    SERVICES.iter().find(|it| it.kind == kind).map(|it| it.has)
}

impl Lowering<'_> {
    pub(crate) fn outside(&mut self, step: &mut Step<'_>) -> Option<()> {
        let service = SERVICES.iter().find(|it| it.kind == step.kind)?;
        let (kind, config) = (service.kind, step.config);
        let verbs: Vec<_> = service.actions.iter().map(|(verb, ..)| *verb).collect();
        let verb = match (kind, config.get("action")) {
            ("mcp", None) | ("browser", _) => verbs[0],
            _ => {
                let verb = self.required(config, "action", &step.what())?;
                self.word(verb, &format!("{kind} action"), &verbs)?
            }
        };
        let (_, action, own) = service.actions.iter().find(|(it, ..)| *it == verb)?;
        let keys = || pairs(service.shared).chain(pairs(own));
        let known = keys().chain(pairs(service.apart)).map(|(theirs, ..)| theirs);
        self.expect(step, &known.chain(["action", "timeout"]).collect::<Vec<_>>());

        let (mut with, what) =
            (Map::new(config.at), format!("{} that does \"{verb}\"", step.what()));
        for (theirs, ours, is_required) in keys() {
            let value =
                if is_required { self.required(config, theirs, &what) } else { config.get(theirs) };
            with.set(&ours, value.map(|value| self.setting(value, Place::With)));
        }
        let gives = pairs(service.gives).map(|(theirs, ours, _)| match theirs {
            "structuredContent" => (theirs, Field::Own("@.structured_content")),
            "data" => (theirs, Field::Own("@.json")),
            _ => (theirs, Field::Snake(ours)),
        });
        step.give(gives);
        self.confine(step, service.has);
        let given = self.milliseconds(config, "timeout");
        let mut timeout = given.unwrap_or(TIMEOUT_MS);
        match kind {
            "github" => {
                self.labels(config, verb, &mut with);
                step.gives.rest = Some(Field::Snake("data".into()));
                timeout = given.unwrap_or(RUNNER_TIMEOUT_MS);
            }
            // The server has as long again to start.
            "mcp" => timeout += TIMEOUT_MS,
            "browser" => {
                with.set("actions", self.browser_actions(step, given));
                timeout = timeout.max(RUNNER_TIMEOUT_MS);
            }
            "slack" => step.give([("ok", Field::Own("@.ok"))]),
            "imap" if config.get("uids").is_none() => {
                with.set("uids", config.get("uid").map(|it| vec![self.setting(it, Place::With)]))
            }
            // It opens no browser, and its hosts are not the web app's.
            "outlook" => {
                step.needs = step.needs.only(&[FsWrite, Credentials]);
                with.set("index", (*action == "graph.download" && !with.has("index")).then_some(0));
            }
            "http" => {
                with.set("method", verb.to_uppercase());
                if let Some(body) = config.get("body") {
                    let key = if matches!(body.value, Yaml::Scalar(_)) { "body" } else { "json" };
                    with.set(key, self.setting(body, Place::With));
                }
            }
            _ => {}
        }
        step.act(action, with);
        step.made.set("needs", step.needs.clone());
        step.made.set("timeout", (timeout > 0).then(|| time(timeout)));
        Some(())
    }

    /// `{add, remove}`, or those to add.
    fn labels(&mut self, config: Keys<'_>, verb: &str, with: &mut Map) {
        let takes: &[_] = match verb {
            "issue-edit" | "label" => &["add", "remove"],
            "pr-create" => &["add"],
            _ => return,
        };
        let labels = if verb == "label" {
            self.required(config, "labels", "\"label\"")
        } else {
            config.get("labels")
        };
        match labels {
            Some(labels @ Node { value: Yaml::Map(_), .. }) => {
                let labels = self.keys(labels, "\"labels\"", takes);
                for key in takes {
                    with.set(key, labels.get(key).map(|it| self.setting(it, Place::With)));
                }
            }
            labels => with.set("add", labels.map(|it| self.setting(it, Place::With))),
        }
    }

    /// The step's `timeout` is each action's, unless that has its own.
    fn browser_actions(&mut self, step: &mut Step<'_>, timeout: Option<u64>) -> Option<Node> {
        #[rustfmt::skip]
        const KEYS: &[&str] = &[
            "url", "selector", "value", "outputVar", "button", "count", "direction", "amount", "key", "expression",
            "text", "urlPattern", "path", "timeout",
        ];
        #[rustfmt::skip]
        const VERBS: &[&str] = &[
            "open", "click", "fill", "type", "select", "get-text", "get-value", "screenshot", "wait", "evaluate",
            "scroll", "hover", "press",
        ];
        let list = self.required(step.config, "actions", &step.what())?;
        step.gives.rest = Some(Field::Own("@.values"));
        if let Yaml::Scalar(_) = list.value {
            return Some(self.setting(list, Place::With));
        }
        let mut actions = Vec::new();
        for action in self.read.items(list) {
            let keys = self.keys(action, "a browser action", &[KEYS, &["action"]].concat());
            let verb = self.required(keys, "action", "a browser action");
            let mut made = Map::new(keys.at)
                .with("action", verb.and_then(|it| self.word(it, "browser action", VERBS)))
                .with("timeout", timeout);
            for key in KEYS {
                made.set(&snake_case(key), keys.get(key).map(|it| self.setting(it, Place::With)));
            }
            step.sets.extend(self.plain(keys, "outputVar").map(|name| (name.clone(), vec![name])));
            actions.extend(made.place(keys.at));
        }
        Some(node(Yaml::List(actions), list.referenced))
    }
}
