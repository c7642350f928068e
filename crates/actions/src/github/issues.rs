//! Reads and changes issues. All but reading works on a pull request in the same way.

use flowsmith_protocol::rpc::{Error, Reason};
use serde_json::{Value, json};

use super::{Gh, With, gh::unless_missing, segment, text, views};
use crate::{Done, Reach, Result};

/// Starts the last line of a comment with a marker, which GitHub does not show.
const MARK: &str = "<!-- flowsmith:";
/// Starts the line above it, in a reply that names the comments that it answers.
const ANSWERS: &str = "<!-- answers:";
const EITHER: [&str; 2] = ["issue", "pr"];

pub async fn issue(with: With, reach: &Reach) -> Result<Done> {
    let (gh, number) = with.target(reach, EITHER).await?;
    let issue = gh.get(&format!("issues/{number}")).await?;
    let mut data = views::chosen(views::issue(&issue), &with)?;
    if let Some(comments) = data.get_mut("comments") {
        let all = gh.all(&format!("issues/{number}/comments"), None).await?;
        *comments = all.iter().map(views::comment).collect();
    }
    if let Some(children) = data.get_mut("sub_issues") {
        // An older GitHub Enterprise Server has no such list.
        let all = unless_missing(gh.all(&format!("issues/{number}/sub_issues"), None).await)?;
        *children = all.iter().flatten().map(views::sub_issue).collect();
    }
    let output = format!("#{number} {}\n\n{}", text(&issue["title"]), text(&issue["body"]));
    Ok(Done::new(output.trim_end(), data))
}

pub async fn edit(with: With, reach: &Reach) -> Result<Done> {
    let (gh, number) = with.target(reach, EITHER).await?;
    // An empty value is most likely a step that gave nothing, which must not wipe the text.
    let given = ["title", "body"].map(|name| (name, with.required(name).ok()));
    let change: Value = given.into_iter().filter_map(|(name, it)| Some((name, it?))).collect();
    let (path, is_unchanged) = (format!("issues/{number}"), change == json!({}));
    let issue =
        if is_unchanged { gh.get(&path).await? } else { gh.send("PATCH", &path, &change).await? };
    let (labels, is_relabelled) = relabel(&gh, &issue, &with).await?;
    let updated = is_relabelled || !is_unchanged;
    let output =
        if updated { format!("Updated #{number}") } else { format!("#{number} needed no change") };
    let data = json!({"updated": updated, "number": number, "url": issue["html_url"], "label_names": labels});
    Ok(Done::new(output, data))
}

pub async fn label(with: With, reach: &Reach) -> Result<Done> {
    edit(with, reach).await
}

/// The labels afterwards, and whether they changed. GitHub ignores their letter case.
pub(super) async fn relabel(gh: &Gh, issue: &Value, with: &With) -> Result<(Vec<String>, bool)> {
    let among =
        |all: &[String], name: &str| all.iter().any(|it| it.to_lowercase() == name.to_lowercase());
    let (mut add, remove) = (with.list("add"), with.list("remove"));
    let labels = views::label_names(&issue["labels"]).into_iter().map(String::from);
    let (gone, mut kept): (Vec<_>, Vec<_>) =
        labels.partition(|it| among(&remove, it) && !among(&add, it));
    add.retain(|name| !among(&kept, name));
    let path = format!("issues/{}/labels", issue["number"]);
    for name in &gone {
        unless_missing(
            gh.send("DELETE", &format!("{path}/{}", segment(name)), &Value::Null).await,
        )?;
    }
    if !add.is_empty() {
        let all = gh.send("POST", &path, &json!({"labels": add})).await?;
        kept = views::label_names(&all).into_iter().map(String::from).collect();
    }
    Ok((kept, !add.is_empty() || !gone.is_empty()))
}

pub async fn comment(with: With, reach: &Reach) -> Result<Done> {
    let (mut body, mut marker) = (with.required("body")?, with.word("marker"));
    let ids: Vec<_> = with.list("answers").iter().map(|id| segment(id)).collect();
    if let Some(first) = ids.first() {
        body = format!("{body}\n\n{ANSWERS} {} -->", ids.join(" "));
        marker.get_or_insert_with(|| format!("answers-{first}"));
    }
    let (gh, number) = with.target(reach, EITHER).await?;
    let (comment, updated) = post(&gh, number, &body, marker.as_deref()).await?;
    let url = text(&comment["html_url"]);
    Ok(Done::new(url, json!({"commented": true, "updated": updated, "number": number, "url": url})))
}

/// The ids that a comment with a marker says that it answers. `None` for any other comment.
pub(super) fn answered_by(body: &str) -> Option<Vec<String>> {
    let mut lines = body.lines().map(str::trim_end).filter(|line| !line.is_empty());
    lines.next_back().filter(|last| last.starts_with(MARK))?;
    let ids = lines.next_back().and_then(|it| it.strip_prefix(ANSWERS)?.strip_suffix("-->"));
    Some(ids.unwrap_or_default().split_whitespace().map(Into::into).collect())
}

/// The comment, and whether it took the place of an earlier one.
async fn post(gh: &Gh, number: u64, body: &str, marker: Option<&str>) -> Result<(Value, bool)> {
    let path = format!("issues/{number}/comments");
    let Some(marker) = marker else {
        return Ok((gh.send("POST", &path, &json!({"body": body})).await?, false));
    };
    let mark = format!("{MARK}{} -->", segment(marker));
    let body = json!({"body": format!("{body}\n\n{mark}")});
    let mut marked = gh.all(&path, None).await?;
    marked.retain(|it| text(&it["body"]).trim_end().ends_with(&mark));
    // Anyone can copy a marker, and a maintainer's token could edit their comment.
    if !marked.is_empty() {
        match gh.get("/user").await {
            Ok(me) => marked.retain(|it| it["user"]["login"] == me["login"]),
            // An app's token is no user's.
            Err(Error { data, .. }) if data.reason == Reason::Refused => {
                marked.retain(|it| it["user"]["type"] == "Bot");
            }
            Err(error) => return Err(error),
        }
    }
    Ok(match marked.first() {
        Some(own) if own["body"] == body["body"] => (own.clone(), true),
        Some(own) => {
            (gh.send("PATCH", &format!("issues/comments/{}", own["id"]), &body).await?, true)
        }
        None => (gh.send("POST", &path, &body).await?, false),
    })
}

pub async fn close(with: With, reach: &Reach) -> Result<Done> {
    let reason = with.choice("reason", &["completed", "not_planned"])?;
    let (gh, number) = with.target(reach, EITHER).await?;
    let path = format!("issues/{number}");
    let mut issue = gh.get(&path).await?;
    if let Some(body) = with.word("body") {
        post(&gh, number, &body, Some(with.word("marker").as_deref().unwrap_or("closed"))).await?;
    }
    let was_open = issue["state"] == "open";
    if was_open {
        let mut change = json!({"state": "closed"});
        if !issue["pull_request"].is_object() {
            change["state_reason"] = reason.into();
        }
        issue = gh.send("PATCH", &path, &change).await?;
    }
    let output = if was_open {
        format!("Closed #{number}")
    } else {
        format!("#{number} was already closed")
    };
    Ok(Done::new(
        output,
        json!({"updated": was_open, "number": number, "state": views::state(&issue)}),
    ))
}
