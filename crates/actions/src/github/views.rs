//! Gives the API's objects the names and shapes of `gh --json`, in snake case, which spells rely on.

use flowsmith_protocol::rpc::Error;
use serde_json::{Value, json};

use super::{With, list, text};
use crate::{Done, Reach, Result};

pub async fn repo(with: With, reach: &Reach) -> Result<Done> {
    let gh = with.repo(reach).await?;
    let repo = gh.repo().await?;
    let roles =
        [("admin", "ADMIN"), ("maintain", "MAINTAIN"), ("push", "WRITE"), ("triage", "TRIAGE")];
    let role = roles.into_iter().find(|(name, _)| repo["permissions"][name] == true);
    let methods = [
        ("allow_squash_merge", "squash"),
        ("allow_merge_commit", "merge"),
        ("allow_rebase_merge", "rebase"),
    ];
    let methods = methods.into_iter().filter(|(name, _)| repo[name] == true).map(|it| it.1);
    let data = json!({
        "name": repo["name"], "owner": person(&repo["owner"]), "name_with_owner": repo["full_name"],
        "url": repo["html_url"], "description": text(&repo["description"]),
        "default_branch": repo["default_branch"], "default_branch_ref": {"name": repo["default_branch"]},
        "is_private": repo["private"], "is_fork": repo["fork"], "is_archived": repo["archived"],
        "viewer_permission": role.map_or("READ", |it| it.1), "merge_methods": methods.collect::<Value>(),
    });
    Ok(Done::new(text(&repo["full_name"]), chosen(data, &with)?))
}

/// Only the step's `fields`, if it names any. `createdAt` means `created_at`.
pub(super) fn chosen(all: Value, with: &With) -> Result<Value> {
    let (fields, plain) = (with.list("fields"), |name: &str| name.replace('_', "").to_lowercase());
    let Some(known) = all.as_object().filter(|_| !fields.is_empty()) else { return Ok(all) };
    let pick = |field: &String| {
        let found = known.iter().find(|(name, _)| plain(name) == plain(field));
        found.map(|(name, value)| (name.clone(), value.clone())).ok_or_else(|| {
            let names: Vec<_> = known.keys().map(String::as_str).collect();
            Error::invalid(format!("there is no field {field:?}"))
                .hint(format!("The fields are {}.", names.join(", ")))
        })
    };
    fields.iter().map(pick).collect()
}

fn person(user: &Value) -> Value {
    json!({"login": user["login"].as_str().unwrap_or("ghost")})
}

pub(super) fn state(item: &Value) -> String {
    let is_merged = item["merged_at"].is_string() || item["pull_request"]["merged_at"].is_string();
    if is_merged { "MERGED".into() } else { text(&item["state"]).to_uppercase() }
}

pub(super) fn label_names(labels: &Value) -> Vec<&str> {
    list(labels).iter().map(|label| text(&label["name"])).collect()
}

/// Its comments and sub-issues are still to be filled in.
pub(super) fn issue(issue: &Value) -> Value {
    let label = |it: &Value| json!({"name": it["name"], "color": it["color"], "description": text(&it["description"])});
    let milestone = issue["milestone"]
        .as_object()
        .map(|it| json!({"number": it.get("number"), "title": it.get("title")}));
    json!({
        "number": issue["number"], "id": issue["node_id"], "title": issue["title"], "body": text(&issue["body"]),
        "state": state(issue), "closed": issue["state"] == "closed",
        "state_reason": text(&issue["state_reason"]).to_uppercase(), "url": issue["html_url"],
        "labels": list(&issue["labels"]).iter().map(label).collect::<Value>(),
        "label_names": label_names(&issue["labels"]), "author": person(&issue["user"]),
        "assignees": list(&issue["assignees"]).iter().map(person).collect::<Value>(), "milestone": milestone,
        "created_at": issue["created_at"], "updated_at": issue["updated_at"], "closed_at": issue["closed_at"],
        "is_pr": issue["pull_request"].is_object(), "comments": [], "sub_issues": [],
    })
}

pub(super) fn sub_issue(issue: &Value) -> Value {
    let repo = text(&issue["repository_url"]).split_once("/repos/").map(|it| it.1);
    json!({"number": issue["number"], "title": issue["title"], "state": state(issue), "url": issue["html_url"], "repo": repo})
}

pub(super) fn comment(comment: &Value) -> Value {
    json!({
        "id": comment["id"], "author": person(&comment["user"]), "association": comment["author_association"],
        "body": text(&comment["body"]), "url": comment["html_url"], "created_at": comment["created_at"],
    })
}

pub(super) fn is_from_fork(pull: &Value) -> bool {
    pull["head"]["repo"]["full_name"] != pull["base"]["repo"]["full_name"]
}

pub(super) fn pull(pull: &Value) -> Value {
    json!({
        "number": pull["number"], "title": pull["title"], "state": state(pull), "url": pull["html_url"],
        "head_ref_name": pull["head"]["ref"], "base_ref_name": pull["base"]["ref"], "commit": pull["head"]["sha"],
        "draft": pull["draft"], "author": person(&pull["user"]), "is_cross_repository": is_from_fork(pull),
    })
}
