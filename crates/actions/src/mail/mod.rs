//! Reads mail over IMAP or Microsoft Graph. Both give one shape of email, newest first, and mark nothing as read.

mod folder;
pub mod graph;
pub mod imap;

use flowsmith_protocol::rpc::Error;
use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::TimeZone};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::folder::Folder;
use crate::{Done, Result};

const MAX_EMAILS: usize = 500;
const MAX_ATTACHMENT_MIB: u64 = 150;
const PREVIEW_CHARACTERS: usize = 255;

#[derive(Default, Serialize)]
struct Email {
    id: String,
    uid: Option<u32>,
    /// 0 is the newest. Unknown for one that was asked for by Graph's id.
    index: Option<usize>,
    subject: String,
    from: String,
    from_name: String,
    to: Vec<String>,
    cc: Vec<String>,
    /// When it was received.
    date: String,
    preview: String,
    is_read: bool,
    has_attachments: bool,
    attachments: Vec<Attachment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<String>,
}

#[derive(Serialize)]
struct Attachment {
    name: String,
    content_type: String,
    /// As the server stores it, which is more than the file.
    size: u64,
    /// Where a download put it.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
}

/// Which emails a step wants.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    limit: Option<usize>,
    since: Option<String>,
    since_days: Option<u16>,
}

impl Choice {
    fn limit(&self) -> Result<usize> {
        match self.limit.unwrap_or(10) {
            limit @ 1..=MAX_EMAILS => Ok(limit),
            limit => Err(Error::invalid(format!("`limit` is {limit}"))
                .hint(format!("Give one from 1 to {MAX_EMAILS}."))),
        }
    }

    /// To the second, as servers keep it.
    fn since(&self) -> Result<Option<Timestamp>> {
        let since = match self.since.as_deref().map(str::trim) {
            Some(text) => Some(moment(text).ok_or_else(|| {
                Error::invalid(format!("`since` is {text:?}, which is no date"))
                    .hint("Write it as 2026-03-31 or 2026-03-31T08:00:00+02:00.")
            })?),
            None => self.since_days.and_then(|days| {
                Timestamp::now().checked_sub(SignedDuration::from_hours(24 * i64::from(days))).ok()
            }),
        };
        Ok(since.and_then(|it| Timestamp::from_second(it.as_second()).ok()))
    }
}

/// Without an offset it is in UTC.
fn moment(text: &str) -> Option<Timestamp> {
    let civil = || text.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::UTC).ok();
    text.parse().ok().or_else(|| Some(civil()?.timestamp()))
}

fn preview(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control());
    let letters =
        words.filter(|it| !it.is_empty()).flat_map(|word| [" ", word]).flat_map(str::chars);
    letters.skip(1).take(PREVIEW_CHARACTERS).collect()
}

struct Found {
    emails: Vec<Email>,
    total_before_filter: u64,
    since: Option<Timestamp>,
}

impl Found {
    /// `folder` is `None` for a step that only reads.
    fn done(self, folder: Option<Folder>) -> Done {
        let Self { emails, total_before_filter, since } = self;
        let files = folder
            .iter()
            .flat_map(|it| &it.saved)
            .map(|it| it.to_string_lossy())
            .collect::<Vec<_>>();
        let line = |it: &Email| preview(&format!("{} {}: {}", it.date, it.from, it.subject));
        let mut lines: Vec<_> = emails.iter().map(line).collect();
        lines.extend(files.iter().map(|path| format!("Saved {path}")));
        let data = json!({
            "total_emails": emails.len(),
            "emails_with_attachments": emails.iter().filter(|it| it.has_attachments).count(),
            "newest_timestamp": emails.first().map(|it| &it.date),
            "total_before_filter": total_before_filter,
            "since_date": since.map(|it| it.to_string()),
            "count": if folder.is_some() { files.len() } else { emails.len() },
            "downloaded": files,
            "emails": emails,
        });
        let missed = folder.map(|it| it.missed.join("; ")).filter(|it| !it.is_empty());
        let failure = missed.map(|it| format!("{it}. Any others were saved."));
        Done {
            output: if lines.is_empty() { "No emails.".into() } else { lines.join("\n") },
            data,
            failure,
        }
    }
}
