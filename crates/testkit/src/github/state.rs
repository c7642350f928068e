//! What the mock holds, mostly in the shapes that the API gives.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Check, Commit, HOST, bare::Bare, script::Cue};

pub(super) const TIME: &str = "2026-01-02T03:04:05Z";

#[derive(Default)]
pub(super) struct State {
    pub repos: BTreeMap<String, Repo>,
    pub cues: Vec<(String, Cue)>,
    pub requests: Vec<String>,
}

type Ci = Box<dyn FnMut(&Commit) -> Vec<Check> + Send>;

pub(super) struct Repo {
    pub bare: Bare,
    pub fields: Value,
    /// Issues and pull requests, by their number less one.
    pub items: Vec<Item>,
    /// Comments, reviews and review comments, by their id less one, each with its item and kind.
    pub said: Vec<(u64, &'static str, Value)>,
    pub ci: Option<Ci>,
    /// By their id less one, each with its commit.
    pub checks: Vec<(String, Check)>,
    pub protections: BTreeMap<String, Value>,
    pub rules: Vec<Value>,
    pub undecided: u32,
}

pub(super) struct Item {
    pub fields: Value,
    pub children: Vec<u64>,
    pub pull: Option<Pull>,
}

#[derive(Clone, Default)]
pub(super) struct Pull {
    pub owner: String,
    pub head: String,
    pub base: String,
    /// It follows the branch while the request is open.
    pub sha: String,
    pub is_draft: bool,
    pub merge: Option<String>,
}

impl Pull {
    pub fn new(owner: &str, head: &str, base: &str) -> Self {
        Self { owner: owner.into(), head: head.into(), base: base.into(), ..Self::default() }
    }
}

impl Item {
    pub fn add_label(&mut self, name: &str) {
        let labels = self.fields["labels"].as_array_mut().expect("it was made with a list");
        if !labels.iter().any(|it| text(&it["name"]).eq_ignore_ascii_case(name)) {
            labels.push(json!({"name": name, "color": "ededed", "description": null}));
        }
    }
}

impl Repo {
    pub fn new(name: &str, bare: Bare) -> Self {
        let fields = json!({
            "name": name, "full_name": format!("acme/{name}"), "owner": {"login": "acme"},
            "html_url": format!("http://{HOST}/acme/{name}"), "description": null,
            "default_branch": "main", "private": false, "fork": false, "archived": false,
            "allow_squash_merge": true, "allow_merge_commit": true, "allow_rebase_merge": true,
            "allow_auto_merge": false, "allow_update_branch": false, "delete_branch_on_merge": false,
            "permissions": {"admin": true, "maintain": true, "push": true, "triage": true, "pull": true},
        });
        Self {
            bare,
            fields,
            items: Vec::new(),
            said: Vec::new(),
            ci: None,
            checks: Vec::new(),
            protections: BTreeMap::new(),
            rules: Vec::new(),
            undecided: 0,
        }
    }

    pub fn open(&mut self, author: &str, title: &str, body: &Value, pull: Option<Pull>) -> u64 {
        let number = self.items.len() as u64 + 1;
        let kind = if pull.is_some() { "pull" } else { "issues" };
        let url = format!("{}/{kind}/{number}", text(&self.fields["html_url"]));
        let mut fields = json!({
            "number": number, "title": title, "state": "open", "state_reason": null, "html_url": url,
            "body": if body == "" { &Value::Null } else { body },
            "repository_url": format!("http://api.{HOST}/repos/{}", text(&self.fields["full_name"])),
            "user": user(author), "labels": [], "assignees": [], "milestone": null,
            "created_at": TIME, "updated_at": TIME, "closed_at": null,
        });
        if pull.is_some() {
            fields["pull_request"] = json!({"html_url": url, "merged_at": null});
        }
        self.items.push(Item { fields, children: Vec::new(), pull });
        number
    }

    pub fn item(&mut self, number: u64) -> &mut Item {
        self.items.get_mut(number as usize - 1).expect("the issue exists")
    }

    /// The number in a path, if there is such an item.
    pub fn number(&self, text: &str) -> Option<u64> {
        text.parse().ok().filter(|it| (1..=self.items.len() as u64).contains(it))
    }

    pub fn pulls(&self) -> Vec<u64> {
        (1..).zip(&self.items).filter(|(_, it)| it.pull.is_some()).map(|(at, _)| at).collect()
    }

    pub fn remark(&mut self, on: u64, kind: &'static str, author: &str, mut said: Value) -> Value {
        let id = self.said.len() + 1;
        said["id"] = id.into();
        said["user"] = user(author);
        said["author_association"] = match author {
            "ada" | "reader" => "MEMBER",
            "bob" => "COLLABORATOR",
            _ => "NONE",
        }
        .into();
        said["html_url"] =
            format!("{}#{kind}-{id}", text(&self.item(on).fields["html_url"])).into();
        said[if kind == "reviews" { "submitted_at" } else { "created_at" }] = TIME.into();
        self.said.push((on, kind, said.clone()));
        said
    }

    pub fn remarks(&self, number: u64, kind: &str) -> Vec<Value> {
        let own = self.said.iter().filter(|it| (it.0, it.1) == (number, kind));
        own.map(|it| it.2.clone()).collect()
    }
}

pub(super) fn user(login: &str) -> Value {
    json!({"login": login, "type": if login.ends_with("[bot]") { "Bot" } else { "User" }})
}

/// Every repository is public, so a stranger may read.
pub(super) fn permission(login: &str) -> &'static str {
    match login {
        "ada" => "admin",
        "bob" => "write",
        _ => "read",
    }
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
