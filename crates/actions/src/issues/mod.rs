//! What an issue's text means to a workflow: the stories of an epic, their boxes, and our section of a ticket.

mod outline;
mod section;

use flowsmith_protocol::{
    method::{IssueView, Story},
    rpc::{Error, Reason},
};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{Done, Reach, Result, github};

const LABELS: [&str; 4] = ["epic", "tracking", "parent", "umbrella"];
const MAX_STORIES: usize = 200;
/// GitHub's limit, in characters.
const MAX_BODY: usize = 65_536;
const READ_AT_ONCE: usize = 4;

#[derive(Deserialize)]
pub struct Describe {
    issue: Value,
    text: String,
}

#[derive(Deserialize)]
pub struct Tick {
    issue: Value,
    stories: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fetched {
    number: u64,
    title: String,
    body: Option<String>,
    state: String,
    url: String,
    is_pr: bool,
    label_names: Vec<String>,
    sub_issues: Vec<Fetched>,
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(|error| Error::failed(error.to_string()))
}

async fn fetch(issue: &Value, more: &[&str], reach: &Reach) -> Result<Fetched> {
    let fields = [&["number", "title", "body", "state", "url", "is_pr"], more].concat();
    typed(github::issue(typed(json!({"issue": issue, "fields": fields}))?, reach).await?.data)
}

/// As GitHub has it now. What only this machine knows is left empty.
pub async fn read(issue: &Value, with_stories: bool, reach: &Reach) -> Result<IssueView> {
    let epic = fetch(issue, &["label_names", "sub_issues"], reach).await.map_err(|error| {
        let message = match (issue.as_u64(), error.data.reason) {
            (Some(number), Reason::NotFound) => format!("there is no issue #{number}: {error}"),
            _ => return error,
        };
        Error { message, ..error }
    })?;
    let outline = outline::outline(epic.body.as_deref().unwrap_or_default(), &epic.url);
    let is_labelled = epic.label_names.iter().any(|it| LABELS.contains(&&*it.to_lowercase()));
    let mut listed: Vec<_> = outline.stories.iter().map(|it| (it.number, it.is_ticked)).collect();
    let mut left_out: Vec<_> = outline.foreign;
    let repo = |url: &str| url.rsplit_once("/issues/").map(|(repo, _)| repo.to_owned());
    for sub in &epic.sub_issues {
        if repo(&sub.url) != repo(&epic.url) {
            left_out.push(sub.url.clone());
        } else if listed.iter().all(|(number, _)| *number != sub.number) {
            listed.push((sub.number, false));
        }
    }
    left_out.iter_mut().for_each(|it| it.push_str(" is in another repository"));
    listed.retain(|_| with_stories);
    if listed.len() > MAX_STORIES {
        let (number, count) = (epic.number, listed.len());
        return Err(Error::refused(format!("#{number} lists {count} stories"))
            .hint(format!("An epic has at most {MAX_STORIES}. Split it.")));
    }
    let story = async |(number, is_ticked): (u64, bool)| {
        let fetched = fetch(&number.into(), &[], reach).await.map_err(|error| Error {
            message: format!("cannot read #{number}, a story of #{}: {error}", epic.number),
            ..error
        });
        fetched.map(|it| (it, is_ticked))
    };
    let fetches: Vec<_> = listed.into_iter().map(story).collect();
    let fetched: Vec<_> = stream::iter(fetches).buffered(READ_AT_ONCE).try_collect().await?;
    let mut stories = Vec::new();
    for (Fetched { number, title, state, is_pr, .. }, is_ticked) in fetched {
        if is_pr {
            left_out.push(format!("#{number} is a pull request"));
        } else {
            let is_closed = state != "OPEN";
            stories.push(Story { number, title, is_closed, is_ticked, ..Story::default() });
        }
    }
    Ok(IssueView {
        number: epic.number,
        is_closed: epic.state != "OPEN",
        is_pull_request: epic.is_pr,
        is_epic: is_labelled || outline.is_epic || !epic.sub_issues.is_empty(),
        title: epic.title,
        url: epic.url,
        stories,
        left_out,
        ..IssueView::default()
    })
}

/// `issue.describe`
pub async fn describe(Describe { issue, text }: Describe, reach: &Reach) -> Result<Done> {
    rewrite(&issue, reach, |body, _| section::with(body, &text)).await
}

/// `epic.tick`
pub async fn tick(Tick { issue, stories }: Tick, reach: &Reach) -> Result<Done> {
    let number = |it: &String| {
        let number = it.trim_start_matches('#').parse();
        number.map_err(|_| Error::invalid(format!("\"{it}\" is not the number of a story")))
    };
    let stories: Vec<u64> = stories.iter().map(number).collect::<Result<_>>()?;
    rewrite(&issue, reach, |body, url| outline::tick(body, url, &stories)).await
}

/// GitHub cannot write on condition that nothing has changed, so the text is read at the last moment.
async fn rewrite(
    issue: &Value,
    reach: &Reach,
    change: impl FnOnce(&str, &str) -> String,
) -> Result<Done> {
    let Fetched { number, body, url, .. } = fetch(issue, &[], reach).await?;
    let old = body.unwrap_or_default();
    let new = change(&old, &url);
    if new.chars().count() > MAX_BODY {
        return Err(Error::refused(format!(
            "the text of #{number} would be longer than GitHub's {MAX_BODY} characters"
        )));
    }
    if new != old {
        github::edit(typed(json!({"issue": issue, "body": new}))?, reach).await?;
    }
    let verb = if new == old { "Nothing to change in" } else { "Updated" };
    Ok(Done::new(format!("{verb} {url}"), json!({"updated": new != old})))
}
