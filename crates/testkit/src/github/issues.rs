//! Issues with their labels, comments and sub-issues. A pull request is an issue too.

use serde_json::{Value, json};

use super::{
    server::{Reply, Request},
    state::{Repo, TIME, list, text},
};

pub(super) fn route(repo: &mut Repo, request: &Request<'_>) -> Option<Reply> {
    let body = &request.body;
    let (number, rest) = match (request.method, request.path) {
        ("PATCH", ["issues", "comments", id]) => {
            let comment = &mut repo.said.get_mut(id.parse::<usize>().ok()?.checked_sub(1)?)?.2;
            comment["body"] = body["body"].clone();
            return Some(Reply::ok(comment));
        }
        (_, ["issues", number, rest @ ..]) => (repo.number(number)?, rest),
        _ => return None,
    };
    if let Some(refusal) = too_long(body) {
        return Some(refusal);
    }
    let item = repo.item(number);
    Some(match (request.method, rest) {
        ("GET", []) => Reply::ok(&item.fields),
        ("PATCH", []) => {
            for name in ["title", "body", "state", "state_reason"] {
                body.get(name).into_iter().for_each(|value| item.fields[name] = value.clone());
            }
            item.fields["closed_at"] = json!((item.fields["state"] == "closed").then_some(TIME));
            Reply::ok(&item.fields)
        }
        ("POST", ["labels"]) => {
            list(&body["labels"]).iter().for_each(|name| item.add_label(text(name)));
            Reply::ok(&item.fields["labels"])
        }
        ("DELETE", ["labels", name]) => {
            let labels = item.fields["labels"].as_array_mut()?;
            match labels.iter().position(|it| text(&it["name"]).eq_ignore_ascii_case(name)) {
                Some(at) => drop(labels.remove(at)),
                None => return Some(Reply::error(404, "Label does not exist")),
            }
            Reply::ok(&item.fields["labels"])
        }
        ("GET", ["sub_issues"]) => {
            let children = item.children.clone().into_iter();
            request.page(children.map(|it| repo.item(it).fields.clone()).collect(), None)
        }
        ("GET", ["comments"]) => request.page(repo.remarks(number, "comments"), None),
        ("POST", ["comments"]) if text(&body["body"]).trim().is_empty() => Reply::invalid(
            json!({"field": "data", "code": "unprocessable", "message": "Body cannot be blank"}),
        ),
        ("POST", ["comments"]) => {
            Reply::json(201, &repo.remark(number, "comments", "ada", json!({"body": body["body"]})))
        }
        _ => return None,
    })
}

pub(super) fn too_long(body: &Value) -> Option<Reply> {
    let limits = [("title", 256), ("body", 65_536)];
    let (field, most) =
        limits.into_iter().find(|(it, most)| text(&body[it]).chars().count() > *most)?;
    let message = format!("{field} is too long (maximum is {most} characters)");
    Some(Reply::invalid(json!({"field": field, "code": "custom", "message": message})))
}
