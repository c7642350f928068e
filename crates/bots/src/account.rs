//! Reads a bot's account as a person pasted it, and tries it.

use std::{sync::Arc, time::Duration};

use flowsmith_protocol::{
    method::{BotAdd, BotPlatform},
    rpc::{Error, Reason},
};
use url::Url;

use crate::platform::{self, Account, Fault, Platform};

const PATIENCE: Duration = Duration::from_secs(30);
const MAX_BYTES: usize = 512;

/// No error quotes a value, since the secret may have been pasted into any field.
pub fn account(BotAdd { platform, id, secret, endpoint }: BotAdd) -> Result<Account, Error> {
    let id = word("id", &id.unwrap_or_default())?;
    let secret = word("secret", &secret)?;
    let endpoint = word("endpoint", &endpoint.unwrap_or_default())?;
    let problem = match (platform, id.is_empty()) {
        _ if secret.is_empty() => Some("the secret is empty"),
        (BotPlatform::Telegram, false) => Some("a Telegram bot has a token, and no id"),
        (BotPlatform::DingTalk, true) => Some("a DingTalk bot needs its client id"),
        (BotPlatform::Feishu, true) => Some("a Feishu bot needs its app id"),
        _ if id == secret => Some("the id and the secret are the same"),
        _ if !["", "lark"].contains(&&*endpoint.to_lowercase()) && !is_endpoint(&endpoint) => {
            Some("the endpoint is not an http or https address without a password or a query")
        }
        _ => None,
    };
    if let Some(problem) = problem {
        return Err(Error::invalid(problem).hint("See `flowsmith bot add --help`."));
    }
    let endpoint = (!endpoint.is_empty()).then(|| endpoint.trim_end_matches('/').into());
    Ok(Account { platform, id, secret, endpoint })
}

fn word(what: &str, pasted: &str) -> Result<String, Error> {
    let word = pasted.trim_matches(crate::command::is_blank);
    if word.len() > MAX_BYTES || !word.chars().all(|it| it.is_ascii_graphic()) {
        let why = format!("the {what} is not one word of up to {MAX_BYTES} ASCII characters");
        return Err(Error::invalid(why).hint("Copy it again, with nothing around it."));
    }
    Ok(word.into())
}

fn is_endpoint(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && (url.password(), url.query(), url.fragment()) == (None, None, None)
    })
}

/// Dials nothing yet.
pub fn connect(account: Account) -> Result<Arc<dyn Platform>, Error> {
    // A redirect would take the secret to another server.
    let client = reqwest::Client::builder()
        .connect_timeout(PATIENCE)
        .redirect(reqwest::redirect::Policy::none())
        .build()
        .map_err(|error| Error::failed(flowsmith_link::socket::causes(&error)))?;
    platform::open(account, client).map_err(|fault| Error::invalid(fault.to_string()))
}

/// The platform and the bot's name, if the platform takes the account.
pub async fn try_account(account: &Account) -> Result<(Arc<dyn Platform>, String), Error> {
    let (platform, name) = (connect(account.clone())?, account.platform);
    let silent = || Fault::Passing(format!("no answer in {} s", PATIENCE.as_secs()));
    let checked = tokio::time::timeout(PATIENCE, platform.check()).await;
    match checked.unwrap_or_else(|_| Err(silent())) {
        Ok(name) => Ok((platform, name)),
        Err(Fault::Final(why)) => Err(Error::refused(format!("{name} refuses this bot: {why}"))
            .hint("Copy its secret again. Nothing was stored.")),
        Err(Fault::Passing(why)) => {
            Err(Error::new(Reason::Failed, format!("cannot reach {name}: {why}"))
                .hint("Check the endpoint and the daemon's HTTPS_PROXY. Nothing was stored."))
        }
    }
}
