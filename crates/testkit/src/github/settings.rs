//! The repository itself: its settings, people, branches and their protection.

use serde_json::{Value, json};

use super::{
    server::{Reply, Request},
    state::{Repo, list, permission, text},
};

const SWITCHES: [&str; 8] = [
    "enforce_admins",
    "required_linear_history",
    "allow_force_pushes",
    "allow_deletions",
    "block_creations",
    "required_conversation_resolution",
    "lock_branch",
    "allow_fork_syncing",
];

pub(super) fn route(repo: &mut Repo, request: &Request<'_>) -> Option<Reply> {
    let is_admin = repo.fields["permissions"]["admin"] == true;
    Some(match (request.method, request.path) {
        ("GET", []) => Reply::ok(&repo.fields),
        ("PATCH", []) if is_admin => {
            for (name, value) in request.body.as_object()? {
                repo.fields[name] = value.clone();
            }
            Reply::ok(&repo.fields)
        }
        ("GET", ["collaborators", login, "permission"]) => {
            Reply::ok(&json!({"permission": permission(login), "role_name": permission(login)}))
        }
        ("GET", ["rules", "branches", ..]) => request.page(repo.rules.clone(), None),
        ("GET", ["contents", path @ ..]) => {
            let branch = request.query("ref").unwrap_or(text(&repo.fields["default_branch"]));
            let file = format!("{branch}:{}", path.join("/"));
            Reply::ok(&json!({"type": "file", "sha": repo.bare.ask(&["rev-parse", &file]).ok()?}))
        }
        ("GET", ["compare", range]) => {
            let (from, to) = range.split_once("...")?;
            Reply::ok(
                &json!({"status": if repo.bare.contains(to, from) { "ahead" } else { "diverged" }}),
            )
        }
        ("DELETE", ["git", "refs", "heads", branch @ ..]) => delete(repo, &branch.join("/")),
        (_, ["branches", branch @ .., "protection"]) if is_admin => {
            protection(repo, &branch.join("/"), request)?
        }
        ("GET", ["branches", branch @ ..]) => {
            let name = branch.join("/");
            let (tip, is_protected) = (repo.bare.tip(&name)?, repo.protections.contains_key(&name));
            Reply::ok(&json!({"name": name, "commit": {"sha": tip}, "protected": is_protected}))
        }
        _ => return None,
    })
}

fn delete(repo: &Repo, branch: &str) -> Reply {
    if repo.bare.tip(branch).is_none() {
        return Reply::error(422, "Reference does not exist");
    }
    if repo.protections.contains_key(branch) || repo.fields["default_branch"] == branch {
        return Reply::error(422, "Cannot delete this branch");
    }
    repo.bare.run(&["update-ref", "-d", &format!("refs/heads/{branch}")]);
    Reply::raw(204, "")
}

fn protection(repo: &mut Repo, branch: &str, request: &Request<'_>) -> Option<Reply> {
    // The mock's owner is on the free plan.
    if repo.fields["private"] == true {
        let message =
            "Upgrade to GitHub Pro or make this repository public to enable this feature.";
        return Some(Reply::error(403, message));
    }
    if repo.bare.tip(branch).is_none() {
        return Some(Reply::error(404, "Branch not found"));
    }
    if request.method == "PUT" {
        let required = [
            "required_status_checks",
            "enforce_admins",
            "required_pull_request_reviews",
            "restrictions",
        ];
        if let Some(name) = required.iter().find(|name| request.body.get(name).is_none()) {
            return Some(Reply::error(
                422,
                &format!("Invalid request.\n\n\"{name}\" wasn't supplied."),
            ));
        }
        let is_switch = |it: &Value| it.is_boolean() || it.is_null();
        if let Some(name) = SWITCHES.iter().find(|name| !is_switch(&request.body[name])) {
            return Some(Reply::error(
                422,
                &format!("Invalid request.\n\n{name} is not a boolean."),
            ));
        }
        repo.protections.insert(branch.into(), stored(&request.body));
    }
    let rules = repo.protections.get(branch);
    Some(rules.map_or_else(|| Reply::error(404, "Branch not protected"), Reply::ok))
}

/// A request replaces all the rules, and they are read back in another shape.
pub(super) fn stored(request: &Value) -> Value {
    let people = |given: &Value| -> Value {
        let kind = |(kind, key): (&'static str, &str)| {
            let named = list(&given[kind]).iter().map(|name| json!({key: name.as_str()}));
            (kind, named.collect::<Value>())
        };
        [("users", "login"), ("teams", "slug"), ("apps", "slug")].into_iter().map(kind).collect()
    };
    let switch = |name| (name, json!({"enabled": request[name] == true}));
    let mut rules: Value = SWITCHES.into_iter().map(switch).collect();
    if let required @ Value::Object(_) = &request["required_status_checks"] {
        let app = |it: &Value| it["app_id"].as_u64();
        let checks = list(&required["checks"]).iter();
        rules["required_status_checks"] = json!({
            "strict": required["strict"],
            "contexts": checks.clone().map(|it| &it["context"]).collect::<Vec<_>>(),
            "checks": checks.map(|it| json!({"context": it["context"], "app_id": app(it)})).collect::<Value>(),
        });
    }
    if let Value::Object(mut reviews) = request["required_pull_request_reviews"].clone() {
        for name in ["dismissal_restrictions", "bypass_pull_request_allowances"] {
            reviews.get_mut(name).into_iter().for_each(|given| *given = people(given));
        }
        rules["required_pull_request_reviews"] = reviews.into();
    }
    if request["restrictions"].is_object() {
        rules["restrictions"] = people(&request["restrictions"]);
    }
    rules
}
