//! Merges a pull request at the commit that was looked at, and never past branch protection unless told to.
//!
//! GitHub lets an administrator's token through without a word, so the refusal has to be ours.

use std::time::Duration;

use flowsmith_protocol::rpc::Error;
use serde_json::{Value, json};

use super::{Gh, With, gh::unless_missing, segment, text, views};
use crate::{Done, Reach, Result};

/// GitHub works out in the background whether a pull request can merge. These add up to half a minute.
const PAUSES_MS: [u64; 7] = [250, 500, 1000, 2000, 4000, 8000, 16_000];

pub async fn merge(with: With, reach: &Reach) -> Result<Done> {
    let method = with.choice("method", &["squash", "merge", "rebase"])?;
    let (commit, deletes) = (with.commit()?, with.flag("delete_branch")? != Some(false));
    let is_admin = with.flag("admin")? == Some(true);
    let (gh, number) = target(&with, reach).await?;
    let mut pull = decided(&gh, number).await?;
    let (head, was_merged) = (text(&pull["head"]["sha"]).to_owned(), pull["merged"] == true);
    if let Some(commit) = commit.filter(|it| !head.starts_with(it)) {
        // Someone may have added to it and merged it themselves.
        let path = format!("compare/{commit}...{head}?per_page=1");
        if !was_merged || gh.find(&path).await?.is_none_or(|it| it["status"] != "ahead") {
            return Err(moved(number, &head, &commit));
        }
    }
    if !was_merged {
        if let Some(error) = obstacle(&gh, &pull, is_admin).await? {
            return Err(error);
        }
        let given = [("commit_title", with.word("title")), ("commit_message", with.text("body"))];
        let mut request: Value =
            given.into_iter().filter_map(|(name, it)| Some((name, it?))).collect();
        (request["merge_method"], request["sha"]) = (method.into(), head.into());
        match gh.send("PUT", &format!("pulls/{number}/merge"), &request).await {
            Ok(merge) => pull["merge_commit_sha"] = merge["sha"].clone(),
            // The answer may have been lost.
            Err(error) => {
                let now = gh.get(&format!("pulls/{number}")).await.ok();
                pull = now.filter(|it| it["merged"] == true).ok_or(error)?;
            }
        }
    }
    let mut output = if was_merged {
        format!("#{number} was already merged")
    } else {
        format!("Merged #{number}")
    };
    if deletes && let Err(error) = delete_branch(&gh, &pull).await {
        output += &format!(". Its branch stays: {}", error.message);
    }
    let data = json!({"merged": true, "method": method, "pr_number": number, "pr_url": pull["html_url"], "commit": pull["merge_commit_sha"]});
    Ok(Done::new(output, data))
}

/// By `head`, the open pull request of that branch, or else its newest.
async fn target(with: &With, reach: &Reach) -> Result<(Gh, u64)> {
    let Some(head) = with.word("head").filter(|_| with.word("pr").or(with.word("issue")).is_none())
    else {
        return with.target(reach, ["pr", "issue"]).await;
    };
    let gh = with.repo(reach).await?;
    let all = gh.pulls_of(&head, with.word("base").as_deref(), "all").await?;
    let pull = all.iter().find(|it| it["state"] == "open").or(all.first());
    let number = pull.and_then(|it| it["number"].as_u64());
    Ok((
        gh,
        number.ok_or_else(|| Error::refused(format!("the branch {head} has no pull request")))?,
    ))
}

pub(super) fn moved(number: u64, head: &str, commit: &str) -> Error {
    Error::refused(format!("the head of #{number} is {head}, and not {commit}, which was checked"))
        .hint("Look at what was pushed, and check it again.")
}

pub(super) async fn decided(gh: &Gh, number: u64) -> Result<Value> {
    let mut pauses = PAUSES_MS.into_iter();
    loop {
        let pull = gh.get(&format!("pulls/{number}")).await?;
        match pauses.next().filter(|_| pull["state"] == "open" && pull["mergeable"].is_null()) {
            Some(pause) => tokio::time::sleep(Duration::from_millis(pause)).await,
            None => return Ok(pull),
        }
    }
}

/// Why it may not be merged now. A state that we do not know counts as protection.
pub(super) async fn obstacle(gh: &Gh, pull: &Value, is_admin: bool) -> Result<Option<Error>> {
    let (number, base) = (&pull["number"], text(&pull["base"]["ref"]));
    let stop =
        |why: &str, hint: &str| Ok(Some(Error::refused(format!("#{number} {why}")).hint(hint)));
    let protected = |why: &str| {
        let hint =
            "Meet the rules and try again. `admin: true` merges past them, where GitHub lets you.";
        stop(&format!("is held by the branch protection of {base}: {why}"), hint)
    };
    match text(&pull["mergeable_state"]) {
        _ if pull["state"] != "open" => stop("is closed", "Reopen it, or open another."),
        _ if pull["draft"] == true => stop("is a draft", "Mark it as ready for review."),
        "dirty" => stop(&format!("conflicts with {base}"), "Resolve the conflicts and push."),
        _ if is_admin => Ok(None),
        "clean" | "has_hooks" | "unstable" => {
            let rules =
                unless_missing(gh.all(&format!("rules/branches/{}", segment(base)), None).await);
            // A plan without rulesets refuses the question.
            let rules = rules.or_else(|error| {
                error.message.contains("Upgrade to").then_some(None).ok_or(error)
            })?;
            let has_queue = rules.iter().flatten().any(|rule| rule["type"] == "merge_queue");
            if has_queue { protected("it must go through the merge queue") } else { Ok(None) }
        }
        "unknown" => stop("may not be mergeable: GitHub has not worked that out yet", "Try again."),
        "behind" => protected("its branch must be brought up to date"),
        _ => protected("a required check or review is missing"),
    }
}

/// Never a fork's branch, a protected one, or one that has gained commits since.
async fn delete_branch(gh: &Gh, pull: &Value) -> Result<()> {
    if views::is_from_fork(pull) {
        return Ok(());
    }
    let name: Vec<_> = text(&pull["head"]["ref"]).split('/').map(segment).collect();
    let name = name.join("/");
    let Some(branch) = gh.find(&format!("branches/{name}")).await? else { return Ok(()) };
    if branch["protected"] == true {
        return Err(Error::refused("it is protected"));
    }
    if branch["commit"]["sha"] != pull["head"]["sha"] {
        return Err(Error::refused("it has newer commits"));
    }
    match gh.send("DELETE", &format!("git/refs/heads/{name}"), &Value::Null).await {
        // GitHub may be deleting it too.
        Err(error) if !error.message.contains("does not exist") => Err(error),
        _ => Ok(()),
    }
}
