//! Tells from an email's structure which part is its text and which are attachments, before any is fetched.

use async_imap::imap_proto::{BodyContentCommon, BodyParams, BodyStructure, ContentEncoding};
use mail_parser::decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode};

pub(super) struct Part {
    /// Empty where the whole email is this one part.
    pub path: Vec<u32>,
    pub content_type: String,
    pub size: u64,
    pub decode: fn(&[u8]) -> Option<Vec<u8>>,
}

impl Part {
    pub fn section(&self) -> String {
        let numbers: Vec<_> = self.path.iter().map(u32::to_string).collect();
        if numbers.is_empty() { "TEXT".into() } else { numbers.join(".") }
    }
}

#[derive(Default)]
pub(super) struct Parts {
    pub text: Option<Part>,
    pub attachments: Vec<Part>,
}

impl Parts {
    pub fn of(structure: &BodyStructure) -> Self {
        let mut parts = Self::default();
        parts.add(structure, Vec::new(), false);
        parts
    }

    /// `is_related` is for the parts that a page of HTML is made of.
    fn add(&mut self, structure: &BodyStructure, path: Vec<u32>, is_related: bool) {
        let (common, single) = match structure {
            BodyStructure::Multipart { common, bodies, .. } => {
                let is_related = common.ty.subtype.eq_ignore_ascii_case("related");
                for (body, number) in bodies.iter().zip(1..) {
                    self.add(body, [&path[..], &[number]].concat(), is_related);
                }
                return;
            }
            BodyStructure::Basic { common, other, .. }
            | BodyStructure::Text { common, other, .. }
            | BodyStructure::Message { common, other, .. } => (common, other),
        };
        let BodyContentCommon { ty, disposition, .. } = common;
        // MIME takes a type that cannot be read for plain text.
        let content_type = match &*ty.subtype {
            "" => "text/plain".into(),
            subtype => format!("{}/{subtype}", ty.ty).to_lowercase(),
        };
        let is_attached = disposition.iter().any(|it| it.ty.eq_ignore_ascii_case("attachment"));
        let is_named =
            has(&ty.params, "name") || disposition.iter().any(|it| has(&it.params, "filename"));
        let is_picture = is_related && content_type.starts_with("image/");
        let is_file = is_named || !content_type.starts_with("text/");
        let decode = match single.transfer_encoding {
            ContentEncoding::Base64 => base64_decode,
            ContentEncoding::QuotedPrintable => quoted_printable_decode,
            _ => |bytes: &[u8]| Some(bytes.to_vec()),
        };
        let part = Part { path, content_type, size: single.octets.into(), decode };
        if is_attached || (is_file && !is_picture) {
            self.attachments.push(part);
        } else if matches!(&*part.content_type, "text/plain" | "text/html") && part.size > 0 {
            self.text.get_or_insert(part);
        }
    }
}

/// A long or encoded value has a `*` after its name.
fn has(parameters: &BodyParams, name: &str) -> bool {
    let mut names = parameters.iter().flatten().filter_map(|(key, _)| key.split('*').next());
    names.any(|key| key.eq_ignore_ascii_case(name))
}
