//! The HTTP client of every action. Its proxies and certificates are the run's, and never the daemon's.

use std::{net::IpAddr, time::Duration};

use flowsmith_host::Env;
use flowsmith_protocol::rpc::Error;
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::{Client, Proxy, StatusCode, redirect::Policy};
use url::Url;

use super::tls;
use crate::{Reach, Result};

pub(super) const MAX_REDIRECTS: usize = 10;
pub(crate) const CONNECT_TIME: Duration = Duration::from_secs(30);

/// Reads a web address. The error names it as `what`, since its text may be a secret.
pub(crate) fn address(text: &str, what: &str) -> Result<Url> {
    let problem = match Url::parse(text.trim()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => return Ok(url),
        Ok(_) => "it has another scheme".into(),
        Err(error) => error.to_string(),
    };
    Err(Error::invalid(format!("{what} is no web address: {problem}"))
        .hint("Give one that starts with https:// or http://."))
}

/// The part of an address that a message may show.
pub(crate) fn origin(address: &Url) -> String {
    address.origin().ascii_serialization()
}

/// A client for the origin of `address`, if the step may reach that address. By itself it follows only
/// the redirects that send the same request to an allowed path of that origin.
pub(crate) fn client(reach: &Reach, address: &Url) -> Result<Client> {
    reach.address(address)?;
    let (permit, own) = (reach.permit.clone(), address.origin());
    let redirects = Policy::custom(move |hop| {
        let is_same =
            matches!(hop.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
        let is_allowed = hop.url().origin() == own && permit.allows_address(hop.url());
        if hop.previous().len() > MAX_REDIRECTS {
            hop.error("too many redirects")
        } else if is_same && is_allowed {
            hop.follow()
        } else {
            hop.stop()
        }
    });
    let mut builder = Client::builder()
        .no_proxy()
        .redirect(redirects)
        .referer(false)
        .connect_timeout(CONNECT_TIME)
        .user_agent(concat!("flowsmith/", env!("CARGO_PKG_VERSION")));
    let proxy = proxy_for(&reach.env, address)?;
    // Plain HTTP works on a machine that has no roots, and need not wait while they are read.
    builder = if address.scheme() == "https" || proxy.is_some() {
        builder.tls_backend_preconfigured(tls::config(reach)?)
    } else {
        builder.tls_certs_only([])
    };
    if let Some(proxy) = proxy {
        builder = builder.proxy(Proxy::all(proxy).map_err(|error| failure(address, error))?);
    }
    builder.build().map_err(|error| failure(address, error))
}

/// What went wrong on the way to `address`, without its path or query.
pub(crate) fn failure(address: &Url, error: reqwest::Error) -> Error {
    let cause = crate::child::causes(&error.without_url()).last().unwrap_or_default();
    tls::unreachable(&origin(address), &cause)
}

/// The person's own proxy, where their environment names one for this address.
pub(crate) fn proxy_for(env: &Env, address: &Url) -> Result<Option<Url>> {
    let either = |name: String| {
        let names = [name.to_lowercase(), name.to_uppercase()];
        names.into_iter().find_map(|name| Some((variable(env, &name)?, name)))
    };
    let chosen =
        either(format!("{}_proxy", address.scheme())).or_else(|| either("all_proxy".into()));
    let exempt = either("no_proxy".into()).map_or("", |(list, _)| list);
    let matcher = Matcher::builder().all("http://any").no(exempt).build();
    let is_direct = address.host_str().is_some_and(is_loopback)
        || exempt.split(',').any(|entry| entry.trim() == "*")
        || origin(address).parse().is_ok_and(|uri| matcher.intercept(&uri).is_none());
    let Some((value, name)) = chosen.filter(|_| !is_direct) else { return Ok(None) };
    let whole = if value.contains("://") { value.into() } else { format!("http://{value}") };
    Url::parse(&whole).map(Some).map_err(|_| {
        Error::invalid(format!("{name} is no address of a proxy"))
            .hint("Write it as http://HOST:PORT, or unset it.")
    })
}

/// A variable of the run's environment, unless it is empty.
pub(crate) fn variable<'a>(env: &'a Env, name: &str) -> Option<&'a str> {
    let value = env.get(std::ffi::OsStr::new(name))?.to_str()?.trim();
    (!value.is_empty()).then_some(value)
}

pub(crate) fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|it| it.is_loopback())
}
