//! `imap.read` and `imap.download`. They fetch the parts that they need, and never a whole mailbox.

mod parts;
mod session;

use std::collections::BTreeMap;

use async_imap::imap_proto::{AttributeValue, MessageSection, SectionPath};
use flowsmith_protocol::rpc::Error;
use jiff::Timestamp;
use mail_parser::{Address, Message, MessageParser, MimeHeaders};
use serde::Deserialize;

use self::{
    parts::{Part, Parts},
    session::{Account, Session},
};
use super::{
    Attachment, Choice, Email, Found, MAX_ATTACHMENT_MIB, MAX_EMAILS, folder::Folder, preview,
};
use crate::{Done, Reach, Result, given::With};

/// The newest are picked from this many of the last to be added. Mail that was moved in is out of order.
const WINDOW: u32 = 2000;
const MAX_HEADER_BYTES: usize = 256 << 10;
/// Enough to get past the styles at the top of most HTML.
const PREVIEW_BYTES: usize = 32 << 10;
/// Keeps a command within the line that servers take.
const SECTIONS_AT_ONCE: usize = 40;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Params {
    #[serde(flatten)]
    account: Account,
    #[serde(flatten)]
    choice: Choice,
    mailbox: Option<String>,
    folder: Option<String>,
    #[serde(flatten)]
    rest: With,
}

pub async fn read(with: Params, reach: &Reach) -> Result<Done> {
    Ok(find(&with, reach, None).await?.done(None))
}

pub async fn download(with: Params, reach: &Reach) -> Result<Done> {
    let mut folder = Folder::new(reach, with.folder.as_deref())?;
    Ok(find(&with, reach, Some(&mut folder)).await?.done(Some(folder)))
}

struct Listed {
    uid: u32,
    received: Timestamp,
    is_read: bool,
}

async fn find(with: &Params, reach: &Reach, mut folder: Option<&mut Folder<'_>>) -> Result<Found> {
    let (limit, since) = (with.choice.limit()?, with.choice.since()?);
    let uids: Vec<u32> = with.rest.numbers("uids")?;
    if uids.len() > MAX_EMAILS {
        return Err(Error::invalid(format!("`uids` has over {MAX_EMAILS} items")));
    }
    let mut session = with.account.open(reach).await?;
    let total = session.examine(with.mailbox.as_deref().unwrap_or("INBOX")).await?;
    let mut listed = list(&mut session, total, &uids).await?;
    listed.retain(|it| since.is_none_or(|since| it.received >= since));
    if uids.is_empty() {
        listed.truncate(limit);
    }
    let mut emails = Vec::new();
    for one in listed {
        // Another client may have removed it since.
        if let Some(email) = email(&mut session, &one, folder.as_deref_mut()).await? {
            emails.push(Email { index: Some(emails.len()), ..email });
        }
    }
    session.close().await;
    Ok(Found { emails, total_before_filter: total.into(), since })
}

/// Newest first.
async fn list(session: &mut Session, total: u32, uids: &[u32]) -> Result<Vec<Listed>> {
    let set = match uids {
        [] => format!("FETCH {}:*", total.saturating_sub(WINDOW) + 1),
        _ => format!("UID FETCH {}", uids.iter().map(u32::to_string).collect::<Vec<_>>().join(",")),
    };
    let mut found = BTreeMap::new();
    let note = |uid, values: &[AttributeValue]| {
        let has = |name: &str| {
            values.iter().any(|value| {
                matches!(value, AttributeValue::Flags(all) if all.iter().any(|it| it.eq_ignore_ascii_case(name)))
            })
        };
        for value in values {
            if let AttributeValue::InternalDate(date) = value
                && !has(r"\Deleted")
            {
                let received = Timestamp::strptime("%d-%b-%Y %H:%M:%S %z", date.trim());
                let received = received.unwrap_or(Timestamp::UNIX_EPOCH);
                found.insert(uid, Listed { uid, received, is_read: has(r"\Seen") });
            }
        }
    };
    if total > 0 {
        session.fetch(&format!("{set} (UID FLAGS INTERNALDATE)"), note).await?;
    }
    if let Some(uid) = uids.iter().find(|uid| !found.contains_key(uid)) {
        return Err(Error::failed(format!("the mailbox has no email with the uid {uid}"))
            .hint("A uid comes from `imap.read`, and holds only in the same mailbox."));
    }
    let mut listed: Vec<_> = found.into_values().collect();
    listed.sort_by_key(|it| std::cmp::Reverse((it.received, it.uid)));
    Ok(listed)
}

async fn email(
    session: &mut Session,
    listed: &Listed,
    mut folder: Option<&mut Folder<'_>>,
) -> Result<Option<Email>> {
    let (uid, mut parts) = (listed.uid, None);
    let note = |own, values: &[AttributeValue]| {
        for value in values.iter().filter(|_| own == uid) {
            if let AttributeValue::BodyStructure(structure) = value {
                parts = Some(Parts::of(structure));
            }
        }
    };
    session.fetch(&format!("UID FETCH {uid} (UID BODYSTRUCTURE)"), note).await?;
    let Some(Parts { text, attachments }) = parts else { return Ok(None) };

    let heads = text.iter().chain(&attachments).filter(|it| !it.path.is_empty()).map(head_of);
    let mut wanted: Vec<_> =
        heads.chain(["HEADER".into()]).map(|it| (it, MAX_HEADER_BYTES)).collect();
    wanted.extend(text.iter().map(|it| (it.section(), PREVIEW_BYTES)));
    let fetched = sections(session, uid, &wanted).await?;
    let section = |name: &str| fetched.get(name).map_or(&[][..], Vec::as_slice);

    let mut email = Email {
        id: uid.to_string(),
        uid: Some(uid),
        date: listed.received.to_string(),
        is_read: listed.is_read,
        has_attachments: !attachments.is_empty(),
        ..read_with(section("HEADER"), &[], |it| Some(addressed(it))).unwrap_or_default()
    };
    if let Some(text) = text {
        let (head, body) = (section(&head_of(&text)), section(&text.section()));
        email.preview = read_with(head, body, start_of).unwrap_or_default();
    }
    for part in attachments {
        let name = name_of(&part, section(&head_of(&part)));
        let mut path = None;
        if let Some(folder) = &mut folder {
            match whole(session, uid, &part).await? {
                Ok(bytes) => path = Some(folder.save(&name, &bytes).await?),
                Err(why) => {
                    folder.missed.push(format!("the attachment {name:?} of the email {uid} {why}"))
                }
            }
        }
        let Part { content_type, size, .. } = part;
        email.attachments.push(Attachment { name, content_type, size, path });
    }
    Ok(Some(email))
}

fn head_of(part: &Part) -> String {
    if part.path.is_empty() { "HEADER".into() } else { format!("{}.MIME", part.section()) }
}

fn read_with<T>(head: &[u8], body: &[u8], take: impl FnOnce(&Message) -> Option<T>) -> Option<T> {
    // A part's header may be empty, and the parser wants one field.
    let raw = [b"MIME-Version: 1.0\r\n", head, body].concat();
    take(&MessageParser::new().parse(&raw)?)
}

fn addressed(head: &Message) -> Email {
    let addresses = |list: Option<&Address>| {
        let all = list.into_iter().flat_map(|it| it.iter());
        all.filter_map(|it| it.address()).map(String::from).collect()
    };
    let from = head.from().and_then(|it| it.first());
    Email {
        subject: head.subject().unwrap_or_default().into(),
        from: from.and_then(|it| it.address()).unwrap_or_default().into(),
        from_name: from.and_then(|it| it.name()).unwrap_or_default().into(),
        to: addresses(head.to()),
        cc: addresses(head.cc()),
        ..Email::default()
    }
}

fn start_of(text: &Message) -> Option<String> {
    let usual = text.body_text(0);
    usual.as_deref().or_else(|| text.parts.first()?.text_contents()).map(preview)
}

fn name_of(part: &Part, head: &[u8]) -> String {
    let usual = if part.content_type == "message/rfc822" { "attachment.eml" } else { "attachment" };
    read_with(head, &[], |it| it.attachment_name().map(String::from)).unwrap_or(usual.into())
}

/// An attachment's bytes, or what is wrong with it.
async fn whole(session: &mut Session, uid: u32, part: &Part) -> Result<Result<Vec<u8>, String>> {
    let (most, section) = (MAX_ATTACHMENT_MIB << 20, part.section());
    let large = Err(format!("is over {MAX_ATTACHMENT_MIB} MiB"));
    if part.size > most {
        return Ok(large);
    }
    // The size in a structure is only an estimate on some servers.
    let mut fetched = sections(session, uid, &[(section.clone(), most as usize + 1)]).await?;
    Ok(match fetched.remove(&section) {
        Some(bytes) if bytes.len() as u64 > most => large,
        Some(bytes) => (part.decode)(&bytes).ok_or("is damaged".into()),
        None => Err("was not sent".into()),
    })
}

/// The start of each section, up to the number of bytes beside it.
async fn sections(
    session: &mut Session,
    uid: u32,
    wanted: &[(String, usize)],
) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut found = BTreeMap::new();
    for some in wanted.chunks(SECTIONS_AT_ONCE) {
        let items: String =
            some.iter().map(|(it, most)| format!(" BODY.PEEK[{it}]<0.{most}>")).collect();
        let note = |own, values: &[AttributeValue]| {
            for value in values.iter().filter(|_| own == uid) {
                if let AttributeValue::BodySection { section: Some(at), data: Some(data), .. } =
                    value
                {
                    found.insert(section_name(at), data.to_vec());
                }
            }
        };
        session.fetch(&format!("UID FETCH {uid} (UID{items})"), note).await?;
    }
    Ok(found)
}

fn section_name(section: &SectionPath) -> String {
    let (numbers, kind) = match section {
        SectionPath::Full(kind) => (&[][..], Some(kind)),
        SectionPath::Part(numbers, kind) => (&numbers[..], kind.as_ref()),
    };
    let kind = kind.map(|kind| match kind {
        MessageSection::Header => "HEADER".into(),
        MessageSection::Mime => "MIME".into(),
        MessageSection::Text => "TEXT".into(),
    });
    numbers.iter().map(u32::to_string).chain(kind).collect::<Vec<_>>().join(".")
}
