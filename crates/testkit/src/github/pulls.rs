//! Pull requests, their reviews, and the rules by which they merge.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    checks,
    issues::too_long,
    server::{Reply, Request},
    state::{Pull, Repo, State, TIME, list, permission, text},
};

pub(super) fn route(repo: &mut Repo, request: &Request<'_>) -> Option<Reply> {
    let (number, rest) = match (request.method, request.path) {
        ("GET", ["pulls"]) => return Some(all(repo, request)),
        ("POST", ["pulls"]) => return Some(create(repo, &request.body)),
        (_, ["pulls", number, rest @ ..]) => (repo.number(number)?, rest),
        _ => return None,
    };
    repo.item(number).pull.as_ref()?;
    Some(match (request.method, rest) {
        ("GET", []) => {
            let mut pull = listed(repo, number);
            let is_known = pull["state"] == "open" && repo.undecided == 0;
            repo.undecided = repo.undecided.saturating_sub(1);
            let state = if is_known { standing(repo, number) } else { "unknown" };
            pull["mergeable"] = json!(is_known.then_some(state != "dirty"));
            pull["mergeable_state"] = state.into();
            Reply::ok(&pull)
        }
        ("GET", ["reviews"]) => request.page(repo.remarks(number, "reviews"), None),
        ("GET", ["comments"]) => request.page(repo.remarks(number, "notes"), None),
        ("PUT", ["merge"]) => merge(repo, number, &request.body),
        _ => return None,
    })
}

fn current(repo: &mut Repo, number: u64) -> Pull {
    let bare = repo.bare.clone();
    let item = repo.item(number);
    let pull = item.pull.as_mut().expect("it is a pull request");
    if item.fields["state"] == "open" {
        bare.tip(&pull.head).into_iter().for_each(|tip| pull.sha = tip);
    }
    pull.clone()
}

pub(super) fn listed(repo: &mut Repo, number: u64) -> Value {
    let pull = current(repo, number);
    let side = |owner: &str, branch: &str| {
        let repo = json!({"full_name": format!("{owner}/{}", text(&repo.fields["name"]))});
        json!({"label": format!("{owner}:{branch}"), "ref": branch, "repo": repo})
    };
    let (head, base) = (side(&pull.owner, &pull.head), side("acme", &pull.base));
    let mut fields = repo.item(number).fields.clone();
    fields.as_object_mut().map(|it| it.remove("pull_request"));
    (fields["head"], fields["base"]) = (head, base);
    fields["head"]["sha"] = pull.sha.into();
    fields["draft"] = pull.is_draft.into();
    fields["merged"] = pull.merge.is_some().into();
    fields["merged_at"] = json!(pull.merge.is_some().then_some(TIME));
    fields["merge_commit_sha"] = json!(pull.merge);
    fields
}

fn all(repo: &mut Repo, request: &Request<'_>) -> Reply {
    let state = request.query("state").unwrap_or("open");
    // GitHub ignores a head that names no owner.
    let head = request.query("head").filter(|it| it.contains(':'));
    let all = repo.pulls().into_iter().rev().map(|it| listed(repo, it));
    let mut found: Vec<_> = all
        .filter(|it| state == "all" || it["state"] == state)
        .filter(|it| head.is_none_or(|head| it["head"]["label"] == head))
        .filter(|it| request.query("base").is_none_or(|base| it["base"]["ref"] == base))
        .collect();
    found.iter_mut().for_each(|it| drop(it.as_object_mut().map(|it| it.remove("merged"))));
    request.page(found, None)
}

/// Knows words and the qualifiers `repo`, `is`, `head`, `base` and `label`.
pub(super) fn search(state: &mut State, request: &Request<'_>) -> Reply {
    let query = request.query("q").unwrap_or_default().replace('"', "");
    let mut found = Vec::new();
    let named = |name: &str| query.split(' ').any(|it| it == format!("repo:acme/{name}"));
    for (_, repo) in state.repos.iter_mut().filter(|(name, _)| named(name)) {
        for number in repo.pulls().into_iter().rev() {
            let pull = listed(repo, number);
            let words = format!("{} {}", text(&pull["title"]), text(&pull["body"])).to_lowercase();
            let fits = |term: &str| match term.split_once(':') {
                Some(("repo" | "in", _) | ("is", "pr")) => true,
                Some(("is", "merged")) => pull["merged"] == true,
                Some(("is", state)) => pull["state"] == state,
                Some((side @ ("head" | "base"), name)) => {
                    text(&pull[side]["ref"]).starts_with(name)
                }
                Some(("label", name)) => list(&pull["labels"]).iter().any(|it| it["name"] == name),
                _ => words.contains(&term.to_lowercase()),
            };
            if query.split_whitespace().all(fits) {
                found.push(repo.item(number).fields.clone());
            }
        }
    }
    request.page(found, Some("items"))
}

fn create(repo: &mut Repo, body: &Value) -> Reply {
    let field = |name, code| {
        Reply::invalid(json!({"resource": "PullRequest", "field": name, "code": code}))
    };
    let custom = |message| {
        Reply::invalid(json!({"resource": "PullRequest", "code": "custom", "message": message}))
    };
    let (head, base) = (text(&body["head"]).trim_start_matches("acme:"), text(&body["base"]));
    let Some(tip) = repo.bare.tip(head) else { return field("head", "invalid") };
    let Some(onto) = repo.bare.tip(base) else { return field("base", "invalid") };
    if text(&body["title"]).is_empty() {
        return field("title", "missing_field");
    }
    let is_same = |it: &Pull| (&*it.owner, &*it.head, &*it.base) == ("acme", head, base);
    if repo.items.iter().any(|it| it.fields["state"] == "open" && it.pull.iter().any(is_same)) {
        return custom(format!("A pull request already exists for acme:{head}."));
    }
    if repo.bare.contains(&onto, &tip) {
        return custom(format!("No commits between {base} and {head}"));
    }
    too_long(body).unwrap_or_else(|| {
        let pull = Pull { is_draft: body["draft"] == true, ..Pull::new("acme", head, base) };
        let number = repo.open("ada", text(&body["title"]), &body["body"], Some(pull));
        Reply::json(201, &listed(repo, number))
    })
}

/// The `mergeable_state`, which is the same for an administrator.
fn standing(repo: &mut Repo, number: u64) -> &'static str {
    let pull = current(repo, number);
    let base = repo.bare.tip(&pull.base).unwrap_or_default();
    let rules = repo.protections.get(&pull.base).cloned().unwrap_or_default();
    let (required, reviews) =
        (&rules["required_status_checks"], &rules["required_pull_request_reviews"]);
    let checks = checks::passing(repo, &pull.sha);
    let all = repo.remarks(number, "reviews");
    let verdicts: BTreeMap<_, _> = (all.iter())
        .map(|it| (text(&it["user"]["login"]), text(&it["state"])))
        .filter(|(who, verdict)| permission(who) != "read" && *verdict != "COMMENTED")
        .collect();
    let count = |wanted| verdicts.values().filter(|it| **it == wanted).count() as u64;
    let is_unreviewed = (reviews["required_approving_review_count"].as_u64())
        .is_some_and(|least| count("APPROVED") < least || count("CHANGES_REQUESTED") > 0);
    let is_unchecked =
        list(&required["contexts"]).iter().any(|name| checks.get(text(name)) != Some(&true));
    if repo.bare.merged_tree(&base, &pull.sha).is_none() {
        "dirty"
    } else if pull.is_draft {
        "draft"
    } else if required["strict"] == true && !repo.bare.contains(&pull.sha, &base) {
        "behind"
    } else if is_unreviewed || is_unchecked {
        "blocked"
    } else if checks.values().any(|passed| !passed) {
        "unstable"
    } else {
        "clean"
    }
}

fn merge(repo: &mut Repo, number: u64, body: &Value) -> Reply {
    let (pull, fields) = (current(repo, number), repo.item(number).fields.clone());
    let method = body["merge_method"].as_str().unwrap_or("merge");
    let (setting, kind) = match method {
        "merge" => ("allow_merge_commit", "Merge commits"),
        "squash" => ("allow_squash_merge", "Squash merges"),
        "rebase" => ("allow_rebase_merge", "Rebase merges"),
        _ => return Reply::invalid(json!({"field": "merge_method", "code": "invalid"})),
    };
    if repo.fields[setting] != true {
        return Reply::error(405, &format!("{kind} are not allowed on this repository."));
    }
    if body["sha"].as_str().is_some_and(|sha| sha != pull.sha) {
        return Reply::error(409, "Head branch was modified. Review and try the merge again.");
    }
    let rules = repo.protections.get(&pull.base);
    let is_bound = rules.is_some_and(|it| it["enforce_admins"]["enabled"] == true);
    match standing(repo, number) {
        "draft" => return Reply::error(405, "Pull Request is still a draft"),
        "blocked" | "behind" if is_bound => {
            return Reply::error(405, "Required status checks or reviews are missing.");
        }
        _ => {}
    }
    let usual = match method {
        "merge" => format!("Merge pull request #{number} from acme/{}", pull.head),
        _ => format!("{} (#{number})", text(&fields["title"])),
    };
    let title = body["commit_title"].as_str().unwrap_or(&usual);
    let message = format!("{title}\n\n{}", text(&body["commit_message"]));
    let base = repo.bare.tip(&pull.base).filter(|_| fields["state"] == "open");
    let Some(tip) = base.and_then(|base| repo.bare.merge(method, &base, &pull.sha, message.trim()))
    else {
        return Reply::error(405, "Pull Request is not mergeable");
    };
    repo.bare.run(&["update-ref", &format!("refs/heads/{}", pull.base), &tip]);
    if repo.fields["delete_branch_on_merge"] == true && pull.owner == "acme" {
        repo.bare.run(&["update-ref", "-d", &format!("refs/heads/{}", pull.head)]);
    }
    let is_default = repo.fields["default_branch"] == *pull.base;
    let named = if is_default { closed_by(repo, text(&fields["body"])) } else { Vec::new() };
    for number in named.into_iter().chain([number]) {
        repo.item(number).fields["state"] = "closed".into();
        repo.item(number).fields["closed_at"] = TIME.into();
    }
    repo.item(number).fields["pull_request"]["merged_at"] = TIME.into();
    repo.item(number).pull = Some(Pull { merge: Some(tip.clone()), ..pull });
    Reply::ok(&json!({"sha": tip, "merged": true, "message": "Pull Request successfully merged"}))
}

fn closed_by(repo: &Repo, body: &str) -> Vec<u64> {
    const KEYWORDS: &str = "close closes closed fix fixes fixed resolve resolves resolved";
    let body = body.to_lowercase();
    let words: Vec<_> =
        body.split_whitespace().map(|it| it.trim_end_matches([':', '.', ','])).collect();
    let named = words.windows(2).filter(|pair| KEYWORDS.split(' ').any(|it| it == pair[0]));
    named.filter_map(|pair| repo.number(pair[1].strip_prefix('#')?)).collect()
}
