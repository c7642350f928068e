//! `http.request`.

use std::{convert::Infallible, fs, sync::Arc};

use axum::body::Body;
use flowsmith_testkit::services::{Dovecot, Site, reply};
use futures_util::{StreamExt, stream};
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpListener,
};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::aws_lc_rs,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

use super::{Step, merged};

const HTTP: &str = "http.request";

/// `/CODE?to=ADDRESS` redirects.
fn site() -> Site {
    Site::start(|heard| match heard.uri.path()[1..].parse() {
        Ok(code) => reply(code, &[("location", heard.query().get("to").map_or("", |it| it))], ""),
        Err(_) => reply(200, &[("x-tag", "a"), ("x-tag", "b")], "\u{feff}{\"n\": 1}"),
    })
}

#[tokio::test]
async fn values_reach_the_server_as_they_are_and_the_answer_is_data() {
    let (site, step) = (site(), Step::new());
    let with = json!({
        "url": format!(" {}\r\n", site.url("/items?a=1")), "json": {"name": "项目"},
        "query": {"q": "x&y=z #", "tag": [1, true], "none": null}, "headers": {"X-Key": 7},
    });
    let data = step.gives(HTTP, with).await;
    assert_eq!((&data["code"], &data["json"]), (&json!(200), &json!({"n": 1})));
    assert_eq!(data["headers"]["x-tag"], "a, b");
    let heard = &site.heard()[0];
    assert_eq!(
        format!("{} {}", heard.method, heard.uri),
        "POST /items?a=1&q=x%26y%3Dz+%23&tag=1&tag=true"
    );
    assert_eq!((heard.json(), heard.header("x-key")), (json!({"name": "项目"}), Some("7")));

    site.next(reply(
        200,
        &[("content-type", "text/plain; Charset=\"GBK\"")],
        &b"\xc4\xe3\xba\xc3"[..],
    ));
    let data =
        step.gives(HTTP, json!({"url": site.url("/"), "method": "put", "body": "a=1"})).await;
    assert_eq!((&data["body"], &data["json"]), (&json!("你好"), &json!(null)));
    assert_eq!([&site.heard()[1].method, &site.heard()[1].body], ["PUT", "a=1"]);
}

#[tokio::test]
async fn a_bad_request_is_not_sent_and_no_message_quotes_its_path() {
    let (site, step) = (site(), Step::new());
    let url = json!({"url": site.url("/hush?key=hush")});
    for (with, words) in [
        (json!({"url": "127.0.0.1/hush"}), "no web address"),
        (json!({"url": "file:///hush"}), "another scheme"),
        (json!({"method": "GET /x"}), "no method"),
        (json!({"headers": {"a": "hush\r\nb: c"}}), "line break"),
        (json!({"query": {"a": {"b": 1}}}), "`query.a` must be text"),
        (json!({"body": "a", "json": 1}), "both"),
        (json!({"save_to": "../out"}), "may not write"),
        (json!({"save_to": "."}), "is a folder"),
    ] {
        assert!(!step.fails(HTTP, merged(url.clone(), with), words).await.contains("hush"));
    }
    let narrow = Step::within(&[&site.url("/open")], &[]);
    assert!(!narrow.fails(HTTP, url.clone(), "does not allow").await.contains("hush"));
    assert!(site.heard().is_empty());

    site.next(reply(404, &[], "Cannot GET /hush"));
    assert!(!step.fails(HTTP, url, "404 Not Found").await.contains("hush"));
    let wrong = json!({"url": site.url("/hush?key=hush").replace("http:", "https:")});
    assert!(!step.fails(HTTP, wrong, "cannot talk to https://127.0.0.1:").await.contains("hush"));
}

#[tokio::test]
async fn expect_says_which_codes_pass_and_a_failure_keeps_the_answer() {
    let (site, step) = (site(), Step::new());
    site.next(reply(422, &[], r#"{"why": "taken"}"#));
    let done = step.run(HTTP, json!({"url": site.url("/")})).await.unwrap();
    assert!(done.failure.is_some());
    assert_eq!(done.data["json"]["why"], "taken");
    step.fails(HTTP, json!({"url": site.url("/"), "expect": 201}), "200 OK").await;
    for code in [302, 404, 429] {
        let with = json!({"url": site.url(&format!("/{code}?to=/")), "expect": "302, 404, 429"});
        assert_eq!(step.gives(HTTP, with).await["code"], code);
    }
    assert_eq!(site.heard().len(), 5);
}

#[tokio::test]
async fn a_redirect_carries_no_secret_to_another_origin() {
    let (first, second, step) = (site(), site(), Step::new());
    let headers =
        json!({"authorization": "a", "x-api-key": "b", "cookie": "c", "accept": "text/csv"});
    let with = |code: u16, to: String| json!({"url": first.url(&format!("/{code}")), "query": {"to": to}, "headers": headers});
    for code in [302, 307] {
        step.gives(HTTP, with(code, "/moved".into())).await;
        assert_eq!(first.heard().last().unwrap().header("x-api-key"), Some("b"));
        step.gives(HTTP, with(code, second.url("/moved"))).await;
        let heard = second.heard().pop().unwrap();
        let mut names: Vec<_> = heard.headers.keys().map(|it| it.as_str()).collect();
        names.sort_unstable();
        assert_eq!(
            (names, heard.header("accept")),
            (vec!["accept", "host", "user-agent"], Some("text/csv"))
        );
    }
    let post = |code, to| merged(with(code, to), json!({"body": "secret"}));
    step.fails(HTTP, post(307, second.url("/")), "asks to send the body on").await;
    step.gives(HTTP, post(303, second.url("/"))).await;
    assert_eq!(second.heard().len(), 3);
    assert!(second.heard().iter().all(|it| it.method == "GET" && it.body.is_empty()));
    step.gives(HTTP, post(308, "/moved".into())).await;
    assert_eq!(first.heard().last().unwrap().body, "secret");
}

#[tokio::test]
async fn every_redirect_is_held_to_the_scope_and_a_loop_ends() {
    let (first, second) = (site(), site());
    for code in ["/301", "/307"] {
        let step = Step::within(&[&first.url(code)], &[]);
        for to in [second.url(code), "/private".into()] {
            step.fails(
                HTTP,
                json!({"url": first.url(code), "query": {"to": to}}),
                "does not allow",
            )
            .await;
        }
    }
    assert_eq!((first.heard().len(), second.heard().len()), (4, 0));
    for code in ["/302", "/308"] {
        Step::new().fails(HTTP, json!({"url": first.url(code)}), "too many redirects").await;
    }
    Step::new().fails(HTTP, json!({"url": first.url("/302?to=file:///a")}), "unsafe").await;
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_unless_it_is_long() {
    let (site, step) = (site(), Step::new());
    let with = json!({"url": site.url("/")});
    site.next(reply(429, &[("retry-after", "0")], ""));
    site.next(reply(503, &[("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")], ""));
    step.gives(HTTP, with.clone()).await;
    assert_eq!(site.heard().len(), 3);
    for wait in ["3600", "Fri, 31 Dec 2100 23:59:59 GMT"] {
        site.next(reply(429, &[("retry-after", wait)], ""));
        step.fails(HTTP, with.clone(), "429 Too Many Requests: try again in").await;
    }
    site.next(reply(503, &[("retry-after", "0")], ""));
    step.fails(HTTP, merged(with.clone(), json!({"body": "pay"})), "503").await;
    (0..4).for_each(|_| site.next(reply(429, &[("retry-after", "0")], "")));
    step.fails(HTTP, with, "429").await;
    assert_eq!(site.heard().len(), 10);
}

#[tokio::test]
async fn a_large_answer_goes_only_to_a_file_which_is_replaced_whole_or_not_at_all() {
    let (site, step) = (site(), Step::new());
    let endless = stream::repeat(Ok::<_, Infallible>(&[b'x'; 1 << 16][..]));
    site.next(reply(200, &[], Body::from_stream(endless)));
    step.fails(HTTP, json!({"url": site.url("/")}), "over 1 MiB Write it to a file with `save_to`")
        .await;

    let with = json!({"url": site.url("/"), "save_to": "out/报告.bin"});
    site.next(reply(200, &[], vec![0xff; 3 << 20]));
    let data = step.gives(HTTP, with.clone()).await;
    assert_eq!(fs::read(data["path"].as_str().unwrap()).unwrap(), vec![0xff; 3 << 20]);
    site.next(reply(200, &[], "old"));
    step.gives(HTTP, with.clone()).await;

    site.next(reply(500, &[], "oops"));
    step.fails(HTTP, with.clone(), "500").await;
    let cut = stream::iter([Ok("half"), Err("cut")]).then(|it| async move {
        tokio::task::yield_now().await;
        it
    });
    site.next(reply(200, &[], Body::from_stream(cut)));
    step.fails(HTTP, with.clone(), "cannot talk to").await;
    site.next(reply(
        200,
        &[("content-length", "2000000000")],
        Body::from_stream(stream::pending::<Result<&str, Infallible>>()),
    ));
    step.fails(HTTP, with, "over 1024 MiB").await;
    assert_eq!(step.files("out"), ["报告.bin=old"]);
}

#[tokio::test]
async fn the_proxy_is_the_runs_own() {
    let (site, proxy) = (site(), site());
    let far = site.url("/page").replace("127.0.0.1", "0.0.0.0");
    let through = || Step::new().env("HTTP_PROXY", proxy.url(""));
    through().gives(HTTP, json!({"url": far})).await;
    assert_eq!(proxy.heard()[0].uri.to_string(), far);
    through().gives(HTTP, json!({"url": site.url("/")})).await;
    for list in ["a.test, 0.0.0.0", "*"] {
        through().env("no_proxy", list).gives(HTTP, json!({"url": far})).await;
    }
    Step::new().env("HTTPS_PROXY", proxy.url("")).gives(HTTP, json!({"url": far})).await;
    assert_eq!((proxy.heard().len(), site.heard().len()), (1, 4));
}

#[tokio::test]
async fn https_needs_a_trusted_certificate_and_never_steps_down() {
    let (keys, plain) = (Dovecot::start(), site());
    let chain =
        vec![CertificateDer::from_pem_file(keys.authority().with_file_name("cert.pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(keys.authority().with_file_name("key.pem")).unwrap();
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, key)
        .unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let with = json!({"url": format!("https://{}/", listener.local_addr().unwrap())});
    let answer =
        format!("HTTP/1.1 302 Found\r\nlocation: {}\r\ncontent-length: 0\r\n\r\n", plain.url("/"));
    let acceptor = TlsAcceptor::from(Arc::new(config));
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let Ok(stream) = acceptor.accept(socket).await else { continue };
            let mut stream = BufReader::new(stream);
            while stream.read_line(&mut String::new()).await.unwrap() > 2 {}
            stream.write_all(answer.as_bytes()).await.unwrap();
            let _ = stream.shutdown().await;
        }
    });
    Step::new().fails(HTTP, with.clone(), "name that certificate's file in SSL_CERT_FILE").await;
    let step = Step::new().env("SSL_CERT_FILE", "ca.pem");
    step.fails(HTTP, with.clone(), "cannot use SSL_CERT_FILE (ca.pem)").await;
    let windows = fs::read_to_string(keys.authority()).unwrap().replace('\n', "\r\n");
    fs::write(step.reach.folder.join("ca.pem"), format!("\u{feff}{windows}")).unwrap();
    step.gives(HTTP, merged(with.clone(), json!({"expect": [302]}))).await;
    step.fails(HTTP, with, "unsafe").await;
    assert!(plain.heard().is_empty());
}
