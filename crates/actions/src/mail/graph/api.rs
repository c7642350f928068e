//! Calls Microsoft Graph as the token's owner. The token goes to one origin, whatever the answers say.

use flowsmith_protocol::rpc::Error;
use reqwest::{Method, Response, StatusCode};
use serde_json::Value;
use url::{Url, form_urlencoded::byte_serialize};

use crate::{
    Reach, Result,
    http::{self, Request, Web},
    mail::preview,
};

const MAX_ANSWER_MIB: u64 = 16;
/// A page may be short or empty and still have another after it.
const MAX_PAGES: usize = 500;

pub(super) struct Api<'a> {
    web: Web<'a>,
    base: Url,
    token: &'a str,
}

impl<'a> Api<'a> {
    pub fn new(reach: &'a Reach, api: Option<&str>, token: Option<&'a str>) -> Result<Self> {
        let token = token.ok_or_else(|| {
            Error::invalid("`token` is empty")
                .hint("Store it: flowsmith credentials set GRAPH_ACCESS_TOKEN")
        })?;
        let base = http::service(reach, api, "GRAPH_API_URL", "https://graph.microsoft.com/v1.0")?;
        Ok(Self { web: Web::new(reach), base, token })
    }

    /// An address below `/me`. Each segment and each value stays one, whatever it holds.
    pub fn url(&self, path: &[&str], query: &[(&str, &str)]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("me").extend(path);
        }
        // In OData a plus is a plus.
        let encode =
            |text: &str| byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20");
        let pairs: Vec<_> =
            query.iter().map(|(name, value)| format!("{name}={}", encode(value))).collect();
        url.set_query(Some(&pairs.join("&")).filter(|it| !it.is_empty()).map(String::as_str));
        url
    }

    pub async fn call(&mut self, request: Request) -> Result<Response> {
        let request = request.bearer(self.token)?;
        let request = request.header("prefer", "outlook.body-content-type=\"text\"")?;
        let response = self.web.send(request, |status| status.is_redirection()).await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let answer = http::body(response, 1).await.unwrap_or_default();
        let answer: Value = serde_json::from_slice(&answer).unwrap_or_default();
        let words = ["code", "message"].iter().filter_map(|it| answer["error"][it].as_str());
        let message = words
            .fold(format!("Graph answered {status}"), |all, it| format!("{all}: {}", preview(it)));
        Err(Error::failed(message).hint(match status {
            StatusCode::UNAUTHORIZED => {
                "A token lasts about an hour. Store a new one: flowsmith credentials set GRAPH_ACCESS_TOKEN"
            }
            StatusCode::FORBIDDEN => "The token needs Mail.Read, and Mail.Send for sending.",
            StatusCode::NOT_FOUND => "An email's id changes when it is moved. Check `id` and `api`.",
            _ => "Check the step's values, or try again later.",
        }))
    }

    pub async fn get(&mut self, url: Url) -> Result<Value> {
        let response = self.call(Request::new(Method::GET, url)).await?;
        let answer = serde_json::from_slice(&http::body(response, MAX_ANSWER_MIB).await?);
        answer.ok().filter(Value::is_object).ok_or_else(|| self.foreign())
    }

    /// The first `most` items of a list.
    pub async fn list(&mut self, mut url: Url, most: usize) -> Result<Vec<Value>> {
        let mut items = Vec::new();
        for _ in 0..MAX_PAGES {
            let mut page = self.get(url).await?;
            items.append(page["value"].as_array_mut().ok_or_else(|| self.foreign())?);
            let Some(next) = page["@odata.nextLink"].as_str().filter(|_| items.len() < most) else {
                items.truncate(most);
                return Ok(items);
            };
            url = http::address(next, "the link to the next page")?;
            if url.origin() != self.base.origin() {
                let message = format!("the next page is on another origin, {}", http::origin(&url));
                return Err(
                    Error::refused(message).hint("The token was not sent there. Check `api`.")
                );
            }
        }
        Err(Error::failed(format!("Graph's list did not end in {MAX_PAGES} pages")))
    }

    pub fn foreign(&self) -> Error {
        Error::failed(format!("the answer of {} is not Graph's", http::origin(&self.base)))
            .hint("`api` ends in a version, as in https://graph.microsoft.com/v1.0.")
    }
}
