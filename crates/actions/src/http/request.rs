//! `http.request`: one request, whose answer becomes the step's data or a file.

use std::{collections::BTreeMap, path::Path};

use flowsmith_protocol::rpc::{Error, Reason};
use mail_parser::decoders::charsets::map::charset_decoder;
use reqwest::{Method, Response, StatusCode};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Request, Web, address, body, origin, web::copy};
use crate::{
    Done, Reach, Result,
    draft::Draft,
    given::{self, With},
};

const MAX_BODY_MIB: u64 = 1;
const MAX_FILE_MIB: u64 = 1024;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Params {
    url: Option<String>,
    method: Option<String>,
    headers: Option<Map<String, Value>>,
    query: Option<Map<String, Value>>,
    body: Option<String>,
    json: Option<Value>,
    save_to: Option<String>,
    #[serde(flatten)]
    rest: With,
}

pub async fn request(with: Params, reach: &Reach) -> Result<Done> {
    let (request, expected) = (with.request()?, with.rest.numbers::<u16>("expect")?);
    reach.address(&request.url)?;
    let target = with.save_to.as_ref().map(|path| reach.writable(path)).transpose()?;
    if let Some(folder) = target.as_ref().filter(|it| it.is_dir()) {
        let message = format!("{} is a folder", folder.display());
        return Err(Error::invalid(message).hint("Name a file in `save_to`."));
    }
    let is_expected = |status: StatusCode| match &expected[..] {
        [] => status.is_success(),
        codes => codes.contains(&status.as_u16()),
    };
    let response = Web::new(reach).send(request, is_expected).await?;
    let (status, headers) = (response.status(), headers(&response));
    let mut output = format!("{} answered {status}", origin(response.url()));
    let failure = (!is_expected(status)).then(|| output.clone());
    let target = target.filter(|_| failure.is_none());
    let text = if let Some(path) = &target {
        output += &format!("; saved {} bytes to {}", save(response, path).await?, path.display());
        String::new()
    } else {
        let bytes =
            body(response, MAX_BODY_MIB).await.map_err(|error| match error.data.reason {
                Reason::Refused if failure.is_some() => Error::failed(&output),
                Reason::Refused => error.hint("Write it to a file with `save_to`."),
                _ => error,
            })?;
        decode(&bytes, headers.get("content-type").map_or("", String::as_str))
    };
    let data = json!({
        "code": status.as_u16(),
        "headers": headers,
        "json": serde_json::from_str::<Value>(&text).ok(),
        "body": text,
        "path": target.as_deref().map(Path::to_string_lossy),
    });
    Ok(Done { output, data, failure })
}

impl Params {
    fn request(&self) -> Result<Request> {
        let mut url = address(self.url.as_deref().unwrap_or_default(), "`url`")?;
        for (name, value) in pairs(&self.query, "query")? {
            url.query_pairs_mut().append_pair(name, &value);
        }
        let usual = if self.body.is_some() || self.json.is_some() { "POST" } else { "GET" };
        let method = self.method.as_deref().unwrap_or(usual).trim().to_uppercase();
        let method = method.parse::<Method>().ok().filter(|it| it != Method::CONNECT);
        let method = method.ok_or_else(|| {
            Error::invalid("`method` is no method of a request").hint("Use one such as GET or PUT.")
        })?;
        let mut request = Request::new(method, url);
        for (name, value) in pairs(&self.headers, "headers")? {
            request = request.header(name, &value)?;
        }
        match (&self.body, &self.json) {
            (Some(_), Some(_)) => {
                Err(Error::invalid("a request has both `body` and `json`")
                    .hint("Keep one of them."))
            }
            (None, Some(value)) => Ok(request.json(value)),
            (body, None) => Ok(Request { body: body.clone(), ..request }),
        }
    }
}

/// A list repeats its name, and `null` leaves it out.
fn pairs<'a>(map: &'a Option<Map<String, Value>>, what: &str) -> Result<Vec<(&'a str, String)>> {
    let mut pairs = Vec::new();
    for (name, value) in map.iter().flatten() {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        for value in values.iter().filter(|it| !it.is_null()) {
            let unfit =
                || Error::invalid(format!("`{what}.{name}` must be text or a list of texts"));
            pairs.push((name.as_str(), given::plain(value).ok_or_else(unfit)?));
        }
    }
    Ok(pairs)
}

fn headers(response: &Response) -> BTreeMap<String, String> {
    let all = response.headers();
    let joined = |name| {
        let values = all.get_all(name).iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
        values.collect::<Vec<_>>().join(", ")
    };
    all.keys().map(|name| (name.to_string(), joined(name))).collect()
}

fn decode(bytes: &[u8], content_type: &str) -> String {
    let content_type = content_type.to_lowercase();
    let label = content_type.split(';').find_map(|it| it.trim().strip_prefix("charset="));
    let text = match label.and_then(|it| charset_decoder(it.trim_matches('"').as_bytes())) {
        Some(decode) => decode(bytes),
        None => String::from_utf8_lossy(bytes).into(),
    };
    text.trim_start_matches('\u{feff}').into()
}

async fn save(response: Response, path: &Path) -> Result<u64> {
    let mut draft = Draft::beside(path)?;
    let length = copy(response, MAX_FILE_MIB, &mut draft.file).await?;
    draft.replace(path)?;
    Ok(length)
}
