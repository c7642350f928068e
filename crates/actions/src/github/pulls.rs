//! Finds pull requests, and opens one only where none is open.

use flowsmith_protocol::rpc::Error;
use serde_json::{Value, json};

use super::{Gh, With, git, issues::relabel, segment, text, views};
use crate::{Done, Reach, Result};

/// How many of the newest are looked through for what GitHub cannot filter by.
const MAX_SCANNED: usize = 1000;
const CLOSING: [&str; 9] =
    ["close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved"];

pub struct Proposal<'a> {
    pub head: &'a str,
    pub base: &'a str,
    pub title: &'a str,
    pub body: &'a str,
    pub is_draft: bool,
}

impl Gh {
    /// GitHub ignores a head without its owner, whose name in the remote's address may be an old one.
    async fn qualified(&self, head: &str) -> Result<String> {
        if head.contains(':') {
            return Ok(head.into());
        }
        Ok(format!("{}:{head}", text(&self.repo().await?["owner"]["login"])))
    }

    /// A branch's pull requests, newest first. A fork's branch that only shares the name is not it.
    pub(super) async fn pulls_of(
        &self,
        head: &str,
        base: Option<&str>,
        state: &str,
    ) -> Result<Vec<Value>> {
        let base = base.map(|it| format!("&base={}", segment(it))).unwrap_or_default();
        let path =
            format!("pulls?state={state}&head={}{base}", segment(&self.qualified(head).await?));
        let mut all = self.all(&path, None).await?;
        all.retain(|pull| head.contains(':') || !views::is_from_fork(pull));
        Ok(all)
    }

    pub async fn open_pull(&self, head: &str, base: &str) -> Result<Option<Value>> {
        Ok(self.pulls_of(head, Some(base), "open").await?.pop())
    }

    /// The pull request, and whether it is new. An open one keeps its text.
    pub async fn propose(&self, proposal: &Proposal<'_>) -> Result<(Value, bool)> {
        let Proposal { head, base, title, body, is_draft } = *proposal;
        if let Some(open) = self.open_pull(head, base).await? {
            return Ok((open, false));
        }
        let request =
            json!({"head": head, "base": base, "title": title, "body": body, "draft": is_draft});
        let error = match self.send("POST", "pulls", &request).await {
            Ok(pull) => return Ok((pull, true)),
            Err(error) => error,
        };
        // The answer may have been lost, or someone else was quicker.
        match self.open_pull(head, base).await {
            Ok(Some(open)) => Ok((open, false)),
            _ if error.message.contains("head is invalid") => {
                Err(error.hint(format!("Push the branch {head} first.")))
            }
            _ => Err(error),
        }
    }
}

pub async fn propose(with: With, reach: &Reach) -> Result<Done> {
    let (title, gh) = (with.required("title")?, with.repo(reach).await?);
    let head = match with.word("head") {
        Some(head) => head,
        None => git(reach, &reach.folder, &["branch", "--show-current"]).await.unwrap_or_default(),
    };
    if head.is_empty() {
        return Err(Error::invalid("the step's folder is on no branch").hint("Name one as `head`."));
    }
    let base = match with.word("base") {
        Some(base) => base,
        None => text(&gh.repo().await?["default_branch"]).into(),
    };
    let (body, is_draft) =
        (with.text("body").unwrap_or_default(), with.flag("draft")? == Some(true));
    let proposal =
        Proposal { head: &head, base: &base, title: title.trim(), body: &body, is_draft };
    let (pull, created) = gh.propose(&proposal).await?;
    relabel(&gh, &pull, &with).await?;
    let url = text(&pull["html_url"]);
    Ok(Done::new(url, json!({"pr_url": url, "pr_number": pull["number"], "created": created})))
}

pub async fn find(with: With, reach: &Reach) -> Result<Done> {
    let state = with.choice("state", &["open", "closed", "merged", "all"])?;
    // Dropping an empty filter would find every pull request, and a later step may merge the first.
    for name in ["head", "search", "closes"].into_iter().filter(|it| with.text(it).is_some()) {
        with.required(name)?;
    }
    let (head, base, closes) = (with.word("head"), with.word("base"), with.above_zero("closes")?);
    let limit = with.above_zero("limit")?.map_or(30, |it| it as usize);
    if limit > MAX_SCANNED {
        return Err(Error::invalid(format!("`limit` may be at most {MAX_SCANNED}")));
    }
    let gh = with.repo(reach).await?;
    let head = match head {
        Some(head) => Some(gh.qualified(&head).await?),
        None => None,
    };
    // Anyone can open a pull request from a fork, and say that it closes an issue.
    let fits = |pull: &Value| {
        (state != "merged" || pull["merged_at"].is_string())
            && head.as_ref().is_none_or(|it| text(&pull["head"]["label"]).eq_ignore_ascii_case(it))
            && base.as_ref().is_none_or(|it| pull["base"]["ref"] == **it)
            && closes.is_none_or(|it| {
                !views::is_from_fork(pull) && is_closed_by(it, text(&pull["body"]))
            })
    };
    let sides = [("head", &head), ("base", &base)].into_iter();
    let sides = sides.filter_map(|(name, it)| Some((name, it.as_deref()?)));
    let all = if let Some(words) = with.word("search") {
        let sides =
            sides.map(|(name, it)| format!(" {name}:{}", it.rsplit(':').next().unwrap_or(it)));
        let is = if state == "all" { "pr" } else { state };
        search(&gh, &format!("is:{is}{} {words}", sides.collect::<String>()), limit).await?
    } else {
        let sides: String = sides.map(|(name, it)| format!("&{name}={}", segment(it))).collect();
        let most = if state == "merged" || closes.is_some() { MAX_SCANNED } else { limit };
        gh.first(&format!("pulls?state={}{sides}", state.replace("merged", "closed")), None, most)
            .await?
    };
    let prs: Vec<_> = all.iter().filter(|it| fits(it)).take(limit).map(views::pull).collect();
    let line =
        |it: &Value| format!("#{} {} {}\n", it["number"], text(&it["state"]), text(&it["title"]));
    let output: String = prs.iter().map(line).collect();
    let first = prs.first().unwrap_or(&Value::Null);
    let data = json!({"prs": prs, "count": prs.len(), "pr_number": first["number"], "pr_url": first["url"]});
    Ok(Done::new(if prs.is_empty() { "No pull request found" } else { output.trim_end() }, data))
}

/// A hit lacks its branches, so each is fetched. The words could add other repositories, whose hits are dropped.
async fn search(gh: &Gh, words: &str, limit: usize) -> Result<Vec<Value>> {
    let repo = gh.repo().await?;
    let repo = text(&repo["full_name"]);
    let path = format!("/search/issues?q={}", segment(&format!("repo:{repo} is:pr {words}")));
    let mut pulls = Vec::new();
    for hit in gh.first(&path, Some("items"), limit).await? {
        if views::sub_issue(&hit)["repo"] == repo && hit["pull_request"].is_object() {
            pulls.push(gh.get(&format!("pulls/{}", hit["number"])).await?);
        }
    }
    Ok(pulls)
}

fn is_closed_by(issue: u64, body: &str) -> bool {
    let body = body.to_lowercase();
    let words = body
        .split_whitespace()
        .map(|it| it.trim_matches(|it: char| it != '#' && !it.is_alphanumeric()));
    let (words, number): (Vec<_>, _) = (words.collect(), format!("#{issue}"));
    words.windows(2).any(|pair| CLOSING.contains(&pair[0]) && pair[1] == number)
}
