//! `graph.read`, `graph.get`, `graph.download` and `graph.send`: the mail of Microsoft 365 and Outlook.com.

mod api;

use flowsmith_protocol::rpc::{Error, Reason};
use jiff::Timestamp;
use mail_parser::decoders::html::html_to_text;
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use self::api::Api;
use super::{
    Attachment, Choice, Email, Found, MAX_ATTACHMENT_MIB, MAX_EMAILS, folder::Folder, moment,
    preview,
};
use crate::{
    Done, Reach, Result,
    given::With,
    http::{self, Request},
};

const FIELDS: &str =
    "id,subject,from,toRecipients,ccRecipients,receivedDateTime,bodyPreview,isRead,hasAttachments";
const PAGE: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Params {
    token: Option<String>,
    api: Option<String>,
    #[serde(flatten)]
    choice: Choice,
    query: Option<String>,
    id: Option<String>,
    folder: Option<String>,
    subject: Option<String>,
    body: Option<String>,
    #[serde(flatten)]
    rest: With,
}

pub async fn read(with: Params, reach: &Reach) -> Result<Done> {
    let found = with.find(&mut with.api(reach)?, None).await?;
    Ok(with.done(found.done(None)))
}

/// One email with its text: the newest, unless `id` or `index` names another.
pub async fn get(mut with: Params, reach: &Reach) -> Result<Done> {
    if with.rest.word("index").is_none() {
        with.rest.0.insert("index".into(), 0.into());
    }
    let mut api = with.api(reach)?;
    let mut found = with.find(&mut api, None).await?;
    for email in &mut found.emails {
        let message = api.get(api.url(&["messages", &email.id], &[("$select", "body")])).await?;
        let content = text(&message["body"]["content"]);
        let is_html = text(&message["body"]["contentType"]).eq_ignore_ascii_case("html");
        email.body = Some(if is_html { html_to_text(&content) } else { content });
    }
    let mut done = with.done(found.done(None));
    done.data["email"] = done.data["emails"][0].clone();
    Ok(done)
}

pub async fn download(with: Params, reach: &Reach) -> Result<Done> {
    let mut folder = Folder::new(reach, with.folder.as_deref())?;
    let found = with.find(&mut with.api(reach)?, Some(&mut folder)).await?;
    Ok(with.done(found.done(Some(folder))))
}

pub async fn send(with: Params, reach: &Reach) -> Result<Done> {
    let to = with.rest.parts("to");
    let to = to.iter().map(|it| recipient(it)).collect::<Result<Vec<_>>>()?;
    if to.is_empty() {
        return Err(Error::invalid("the email has no recipient").hint("Give `to`."));
    }
    let recipients: Vec<_> = to.iter().map(|it| json!({"emailAddress": {"address": it}})).collect();
    let message = json!({
        "subject": with.subject.as_deref().unwrap_or_default().trim().replace(char::is_control, " "),
        "body": {"contentType": "Text", "content": with.body.as_deref().unwrap_or_default()},
        "toRecipients": recipients,
    });
    let mut api = with.api(reach)?;
    let request = Request::new(Method::POST, api.url(&["sendMail"], &[]));
    if api.call(request.json(&json!({"message": message}))).await?.status() != StatusCode::ACCEPTED
    {
        return Err(api.foreign());
    }
    Ok(Done::new(format!("Sent to {}.", to.join(", ")), json!({"sent": true})))
}

/// The address in `ada@example.com` or `Ada <ada@example.com>`.
fn recipient(text: &str) -> Result<&str> {
    // After a stray quote, other recipients would pass for a part of the name.
    let is_name = |name: &str| !name.contains('>') && name.matches('"').count().is_multiple_of(2);
    let named = text.strip_suffix('>').and_then(|it| it.rsplit_once('<'));
    let address = named.filter(|it| is_name(it.0)).map_or(text, |it| it.1);
    match address.split('@').collect::<Vec<_>>()[..] {
        [user, host]
            if !user.is_empty() && !host.is_empty() && !address.contains(char::is_whitespace) =>
        {
            Ok(address)
        }
        _ => Err(Error::invalid(format!("{text:?} is no email address"))
            .hint("Put a comma between the addresses of `to`.")),
    }
}

impl Params {
    fn api<'a>(&'a self, reach: &'a Reach) -> Result<Api<'a>> {
        Api::new(reach, self.api.as_deref(), self.token.as_deref())
    }

    fn query(&self) -> Option<&str> {
        self.query.as_deref().map(str::trim).filter(|it| !it.is_empty())
    }

    fn done(&self, mut done: Done) -> Done {
        done.data["query"] = self.query().into();
        done.data["total_results"] = done.data["total_emails"].clone();
        done
    }

    async fn find(&self, api: &mut Api<'_>, mut folder: Option<&mut Folder<'_>>) -> Result<Found> {
        let since = self.choice.since()?;
        let (messages, first, total_before_filter) =
            match (self.id.as_deref().map(str::trim), self.rest.number::<usize>("index")?) {
                // An address would drop these, and name the whole list.
                (Some("" | "." | ".."), _) => {
                    return Err(Error::invalid("`id` is no id of an email"));
                }
                (Some(id), _) => (
                    vec![api.get(api.url(&["messages", id], &[("$select", FIELDS)])).await?],
                    None,
                    1,
                ),
                (None, Some(MAX_EMAILS..)) => {
                    return Err(Error::invalid(format!("`index` must be under {MAX_EMAILS}")));
                }
                (None, Some(index)) => {
                    let (mut messages, total) = self.list(api, index + 1, since).await?;
                    if messages.len() <= index {
                        let message =
                            format!("there is no email at index {index}: {} found", messages.len());
                        return Err(Error::failed(message).hint("The newest has the index 0."));
                    }
                    (messages.split_off(index), Some(index), total)
                }
                (None, None) => {
                    let (messages, total) = self.list(api, self.choice.limit()?, since).await?;
                    (messages, Some(0), total)
                }
            };
        let mut emails = Vec::new();
        for (message, place) in messages.iter().zip(0..) {
            let mut email = Email { index: first.map(|it| it + place), ..email(message) };
            if message["hasAttachments"] == true {
                email.attachments = attachments(api, &email.id, folder.as_deref_mut()).await?;
                email.has_attachments = !email.attachments.is_empty();
            }
            emails.push(email);
        }
        Ok(Found { emails, total_before_filter, since })
    }

    /// Newest first, and how many there are without `since`.
    async fn list(
        &self,
        api: &mut Api<'_>,
        most: usize,
        since: Option<Timestamp>,
    ) -> Result<(Vec<Value>, u64)> {
        let top = most.min(PAGE).to_string();
        let mut query = vec![("$select", FIELDS), ("$top", &top)];
        let received = |message: &Value| message["receivedDateTime"].as_str().and_then(moment);
        let (mut messages, total) = if let Some(words) = self.query() {
            // Graph takes neither a filter nor an order beside a search.
            let search = format!("\"{}\"", words.replace('\\', r"\\").replace('"', "\\\""));
            query.push(("$search", &search));
            let messages = api.list(api.url(&["messages"], &query), most).await?;
            let total = messages.len() as u64;
            (messages, total)
        } else {
            let filter = since.map(|since| format!("receivedDateTime ge {since}"));
            query.extend(filter.as_deref().map(|it| ("$filter", it)));
            query.push(("$orderby", "receivedDateTime desc"));
            let messages =
                api.list(api.url(&["mailFolders", "inbox", "messages"], &query), most).await?;
            let inbox = api
                .get(api.url(&["mailFolders", "inbox"], &[("$select", "totalItemCount")]))
                .await?;
            (messages, inbox["totalItemCount"].as_u64().ok_or_else(|| api.foreign())?)
        };
        // Mail that arrives between two pages pushes one of the first onto the second.
        let mut seen = std::collections::HashSet::new();
        messages.retain(|it| received(it) >= since && seen.insert(text(&it["id"])));
        messages.sort_by_cached_key(|it| std::cmp::Reverse(received(it)));
        Ok((messages, total))
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn email(message: &Value) -> Email {
    let addresses = |name: &str| {
        let all = message[name].as_array().into_iter().flatten();
        all.filter_map(|it| it["emailAddress"]["address"].as_str()).map(String::from).collect()
    };
    let from = &message["from"]["emailAddress"];
    Email {
        id: text(&message["id"]),
        subject: text(&message["subject"]),
        from: text(&from["address"]),
        from_name: text(&from["name"]),
        to: addresses("toRecipients"),
        cc: addresses("ccRecipients"),
        date: text(&message["receivedDateTime"]),
        preview: preview(&text(&message["bodyPreview"])),
        is_read: message["isRead"] == true,
        ..Email::default()
    }
}

async fn attachments(
    api: &mut Api<'_>,
    id: &str,
    mut folder: Option<&mut Folder<'_>>,
) -> Result<Vec<Attachment>> {
    let fields = [("$select", "id,name,contentType,size,isInline")];
    let mut found = Vec::new();
    for item in api.list(api.url(&["messages", id, "attachments"], &fields), usize::MAX).await? {
        let (kind, content_type) = (text(&item["@odata.type"]), text(&item["contentType"]));
        let is_picture = item["isInline"] == true && content_type.starts_with("image/");
        // A reference is a link to a file in the cloud, and has no bytes.
        if is_picture || kind.ends_with(".referenceAttachment") {
            continue;
        }
        let extension = if kind.ends_with(".itemAttachment") { ".eml" } else { "" };
        let (name, mut path) = (text(&item["name"]) + extension, None);
        if let Some(folder) = &mut folder {
            let url = api.url(&["messages", id, "attachments", &text(&item["id"]), "$value"], &[]);
            let response = api.call(Request::new(Method::GET, url)).await?;
            match http::body(response, MAX_ATTACHMENT_MIB).await {
                Err(error) if error.data.reason == Reason::Refused => {
                    folder
                        .missed
                        .push(format!("the attachment {name:?} is over {MAX_ATTACHMENT_MIB} MiB"));
                }
                bytes => path = Some(folder.save(&name, &bytes?).await?),
            }
        }
        found.push(Attachment {
            name,
            content_type,
            size: item["size"].as_u64().unwrap_or(0),
            path,
        });
    }
    Ok(found)
}
