//! One request to a push service. A device names the address, so only the browsers' own services are ever called.

use std::time::{Duration, SystemTime};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use flowsmith_protocol::{method::PushSubscription, rpc::Error};
use reqwest::{Client, StatusCode, header, redirect::Policy};
use serde_json::json;
use url::Url;
use web_push_native::{
    Auth,
    p256::{
        PublicKey,
        ecdsa::{Signature, SigningKey, signature::Signer},
    },
};

/// Of Chrome, Chromium, Firefox, Safari and Edge. A leading dot stands for any name below.
const SERVICES: [&str; 5] = [
    "fcm.googleapis.com",
    "jmt17.google.com",
    "updates.push.services.mozilla.com",
    ".push.apple.com",
    ".notify.windows.com",
];
const MAX_ENDPOINT_BYTES: usize = 2048;
const PATIENCE: Duration = Duration::from_secs(15);
const HOUR: u64 = 3600;
/// Apple refuses a token with no contact, and nobody's own is given away.
const CONTACT: &str = "mailto:flowsmith@example.com";
const RECORD_BYTES: u32 = 4096;

/// A subscription that has been checked.
pub(crate) struct Target {
    endpoint: Url,
    browser: PublicKey,
    auth: Auth,
    vapid: SigningKey,
}

pub(crate) enum Fault {
    /// The subscription has ended.
    Gone,
    /// Worth another try, and not before the time that the service names.
    Passing(String, Option<Duration>),
    Refused(String),
}

/// `mock` is a further origin that is allowed.
fn endpoint(text: &str, mock: Option<&str>) -> Result<Url, Error> {
    let url =
        Some(text).filter(|it| it.len() <= MAX_ENDPOINT_BYTES).and_then(|it| Url::parse(it).ok());
    let url = url.ok_or_else(|| {
        Error::invalid(format!("the push endpoint is no URL of at most {MAX_ENDPOINT_BYTES} bytes"))
    })?;
    let host = url.domain().unwrap_or_default();
    let is_known = SERVICES
        .iter()
        .any(|it| if it.starts_with('.') { host.ends_with(it) } else { host == *it });
    let is_plain = url.port().is_none() && url.username().is_empty() && url.password().is_none();
    let origin = url.origin().ascii_serialization();
    if (url.scheme() == "https" && is_known && is_plain) || mock == Some(&origin) {
        return Ok(url);
    }
    Err(Error::invalid(format!("{origin} is not a push service that Flowsmith knows"))
        .hint("Use Chrome, Firefox, Safari or Edge."))
}

fn key<T>(name: &str, text: &str, read: impl FnOnce(&[u8]) -> Option<T>) -> Result<T, Error> {
    let bytes = BASE64.decode(text.trim_end_matches('=')).ok();
    bytes.and_then(|bytes| read(&bytes)).ok_or_else(|| {
        Error::invalid(format!("the push subscription's `{name}` is not a valid key"))
    })
}

impl Target {
    pub(crate) fn check(given: &PushSubscription, mock: Option<&str>) -> Result<Self, Error> {
        Ok(Self {
            endpoint: endpoint(&given.endpoint, mock)?,
            browser: key("p256dh", &given.p256dh, |it| PublicKey::from_sec1_bytes(it).ok())?,
            auth: key("auth", &given.auth, |it| <[u8; 16]>::try_from(it).ok().map(Auth::from))?,
            vapid: key("vapid", &given.vapid, |it| SigningKey::from_slice(it).ok())?,
        })
    }

    /// The same for a whole hour, since Apple asks for no new token more often.
    fn authorization(&self) -> String {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let audience = self.endpoint.origin().ascii_serialization();
        let claims = json!({"aud": audience, "exp": (now / HOUR + 12) * HOUR, "sub": CONTACT});
        let head = BASE64.encode(r#"{"typ":"JWT","alg":"ES256"}"#);
        let signed = format!("{head}.{}", BASE64.encode(claims.to_string()));
        let signature: Signature = self.vapid.sign(signed.as_bytes());
        let public = BASE64.encode(self.vapid.verifying_key().to_encoded_point(false));
        format!("vapid t={signed}.{}, k={public}", BASE64.encode(signature.to_bytes()))
    }

    pub(crate) async fn send(&self, payload: Vec<u8>) -> Result<(), Fault> {
        let service = self.endpoint.host_str().unwrap_or_default();
        let mut body = web_push_native::encrypt(payload, &self.browser, &self.auth)
            .map_err(|error| Fault::Refused(format!("cannot encrypt the push: {error}")))?;
        // RFC 8291 wants the header's record size to exceed the record, and the library writes the two equal.
        body[16..20].copy_from_slice(&RECORD_BYTES.to_be_bytes());
        let unreachable = |error: reqwest::Error| {
            let error = error.without_url();
            let first: &dyn std::error::Error = &error;
            let cause =
                std::iter::successors(Some(first), |it| it.source()).last().unwrap_or(first);
            Fault::Passing(format!("cannot reach {service}: {cause}"), None)
        };
        let mut client = Client::builder().redirect(Policy::none()).timeout(PATIENCE);
        if self.endpoint.scheme() == "http" {
            client = client.no_proxy().tls_certs_only([]);
        }
        let request = client
            .build()
            .map_err(unreachable)?
            .post(self.endpoint.clone())
            .header(header::AUTHORIZATION, self.authorization())
            .header(header::CONTENT_ENCODING, "aes128gcm")
            .header(header::CONTENT_TYPE, "application/octet-stream")
            .header("TTL", 24 * HOUR)
            .header("Urgency", "high");
        let response = request.body(body).send().await.map_err(unreachable)?;
        let status = response.status();
        let why = format!("{service} answered {status}");
        match status {
            _ if status.is_success() => Ok(()),
            StatusCode::NOT_FOUND | StatusCode::GONE => Err(Fault::Gone),
            _ if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() => {
                let wait = response.headers().get(header::RETRY_AFTER);
                let seconds = wait.and_then(|it| it.to_str().ok()?.parse::<u64>().ok());
                Err(Fault::Passing(why, seconds.map(|it| Duration::from_secs(it.min(HOUR)))))
            }
            _ => Err(Fault::Refused(why)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn only_the_browsers_own_services_are_endpoints() {
        for good in [
            "https://fcm.googleapis.com/fcm/send/a:b",
            "HTTPS://Web.Push.Apple.com:443/a",
            "https://wns2-par02p.notify.windows.com/w/?token=a",
            "https://updates.push.services.mozilla.com/wpush/v2/a",
        ] {
            assert!(endpoint(good, None).is_ok(), "{good}");
        }
        for bad in [
            "",
            "http://fcm.googleapis.com/a",
            "https://fcm.googleapis.com:8443/a",
            "https://fcm.googleapis.com.example.com/a",
            "https://fcm.googleapis.com@example.com/a",
            "https://user@fcm.googleapis.com/a",
            "https://notpush.apple.com/a",
            "https://example.com/.push.apple.com",
            &format!("https://fcm.googleapis.com/{}", "a".repeat(MAX_ENDPOINT_BYTES)),
        ] {
            assert!(endpoint(bad, None).is_err(), "{bad}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_spelling_leads_to_another_host(
            text in r"https?://(example\.com|fcm\.googleapis\.com|[@:/\\#?\t]|%2f|443){1,5}"
        ) {
            if let Ok(url) = endpoint(&text, None) {
                prop_assert!(url.as_str().starts_with("https://fcm.googleapis.com/"), "{url}");
            }
        }
    }
}
