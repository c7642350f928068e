//! `imap.read` and `imap.download`, against a real Dovecot.

use std::fs;

use flowsmith_testkit::services::Dovecot;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpListener,
};

use super::{Step, each, merged};

/// 2026-03-01T00:00:00Z.
const MARCH: u64 = 1_772_323_200;
const DAY: u64 = 86_400;

const INVOICE: &str = r#"From: =?GB2312?B?wO7LxA==?= <li@example.com>
To: Team: ada@example.com, bo@example.com;
Cc: cy@example.com
Subject: =?UTF-8?B?5LiJ5pyI?=
 =?GBK?B?t6LGsQ==?=
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/related; boundary=inner

--inner
Content-Type: text/html; charset=gbk
Content-Transfer-Encoding: quoted-printable

<html><head><style>p {color: red}</style></head><p>=C4=E3=BA=C3 &amp; thanks</p>
--inner
Content-Type: image/png; name=logo.png
Content-ID: <logo>

logo
--inner--
--outer
Content-Type: application/octet-stream
Content-Disposition: ATTACHMENT; filename*0*=UTF-8''%E5%8F%91; filename*1*=%E7%A5%A8.pdf
Content-Transfer-Encoding: BASE64

AP8N
Cg==
--outer
Content-Type: text/csv; charset=gbk; name="=?GBK?B?t6LGsS5jc3Y=?="
Content-Transfer-Encoding: quoted-printable

=C4=E3
--outer
Content-Type: application/pdf
Content-Disposition: inline; filename="../../a \"b\".pdf"

pdf
--outer
Content-Type: message/rfc822

Subject: inner

text
--outer--
"#;

fn note(subject: &str) -> String {
    format!("From: bo@example.com\r\nSubject: {subject}\r\n\r\nAbout {subject}.\r\n")
}

fn with(server: &Dovecot, more: Value) -> Value {
    let account = json!({"host": "127.0.0.1", "port": server.tls_port, "user": Dovecot::USER, "password": Dovecot::PASSWORD});
    merged(account, more)
}

fn trusting(server: &Dovecot) -> Step {
    Step::new().env("SSL_CERT_FILE", server.authority())
}

#[tokio::test]
async fn the_newest_come_first_and_stay_unread() {
    let server = Dovecot::start();
    let step = trusting(&server);
    let empty = step.gives("imap.read", with(&server, json!({}))).await;
    assert_eq!((&empty["emails"], &empty["newest_timestamp"]), (&json!([]), &json!(null)));
    server.deliver(MARCH + 2 * DAY, note("third"));
    server.deliver_to("", "S", MARCH + DAY, note("second").as_bytes());
    server.deliver(Timestamp::now().as_second().unsigned_abs(), note("今天"));
    server.deliver(MARCH, note("moved in late"));
    server.deliver_to("", "T", MARCH + 3 * DAY, note("deleted").as_bytes());

    let data = step.gives("imap.read", with(&server, json!({"limit": 3}))).await;
    assert_eq!(each(&data, "subject"), json!(["今天", "third", "second"]));
    let second = json!({
        "id": "2", "uid": 2, "index": 2, "subject": "second", "from": "bo@example.com", "from_name": "",
        "to": [], "cc": [], "date": "2026-03-02T00:00:00Z", "preview": "About second.",
        "is_read": true, "has_attachments": false, "attachments": [],
    });
    assert_eq!(data["emails"][2], second);
    for (more, uids) in [
        (json!({"since": "2026-03-02"}), json!([3, 1, 2])),
        (json!({"since": "2026-03-02T00:00:01Z"}), json!([3, 1])),
        (json!({"since_days": 1}), json!([3])),
        (json!({"uids": "4, 1"}), json!([1, 4])),
    ] {
        assert_eq!(each(&step.gives("imap.read", with(&server, more)).await, "uid"), uids);
    }
    step.fails("imap.read", with(&server, json!({"uids": 9})), "no email with the uid 9").await;
    assert_eq!(server.seen(), 1);
}

#[tokio::test]
async fn encoded_names_are_read_and_attachments_keep_their_bytes() {
    let server = Dovecot::start();
    let step = trusting(&server);
    server.deliver(MARCH + DAY, INVOICE);
    server.deliver(MARCH, "Content-Type: application/pdf; name=发票.pdf\n\nalone");
    server.deliver(
        MARCH - DAY,
        "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nno header, no end",
    );
    server.deliver(MARCH - 2 * DAY, b"\xff\xfe not an email");
    server.deliver(MARCH - 3 * DAY, "Content-Type: text\n\nodd");
    let data = step.gives("imap.read", with(&server, json!({}))).await;
    assert_eq!(
        each(&data, "preview"),
        json!(["你好 & thanks", "", "no header, no end", "", "odd"])
    );
    let email = &data["emails"][0];
    assert_eq!([&email["subject"], &email["from_name"]], ["三月发票", "李四"]);
    assert_eq!(
        (&email["to"], &email["cc"][0]),
        (&json!(["ada@example.com", "bo@example.com"]), &json!("cy@example.com"))
    );
    assert_eq!(
        email["attachments"][1],
        json!({"name": "发票.csv", "content_type": "text/csv", "size": 6})
    );
    assert_eq!((&data["emails_with_attachments"], step.files("")), (&json!(2), vec![]));

    let files: [(&str, &[u8]); 5] = [
        ("发票.pdf", b"\0\xff\r\n"),
        ("发票.csv", b"\xc4\xe3"),
        ("a _b_.pdf", b"pdf"),
        ("attachment.eml", b"Subject: inner\r\n\r\ntext"),
        ("发票 (2).pdf", b"alone"),
    ];
    let paths = files.map(|(name, _)| step.reach.folder.join("邮件/in").join(name));
    for _ in 0..2 {
        let data = step.gives("imap.download", with(&server, json!({"folder": "邮件/in"}))).await;
        assert_eq!((&data["downloaded"], &data["count"]), (&json!(paths), &json!(5)));
    }
    assert_eq!(paths.map(|it| fs::read(it).unwrap()), files.map(|(_, bytes)| bytes));
    assert_eq!((step.files("邮件/in").len(), server.seen()), (5, 0));

    server.deliver(
        MARCH + 2 * DAY,
        "Content-Type: image/png\nContent-Transfer-Encoding: base64\n\n!!!",
    );
    step.fails("imap.download", with(&server, json!({})), "of the email 6 is damaged").await;
    assert_eq!(step.files("attachments").len(), 5);
}

#[tokio::test]
async fn a_big_mailbox_and_a_big_email_are_not_fetched() {
    let server = Dovecot::start();
    let padding = "x".repeat(1000);
    (0..2500).for_each(|n| server.deliver(MARCH + n, note(&n.to_string()) + &padding));
    let big = format!("Content-Type: application/zip\n\n{}", format!("{padding}\n").repeat(3000));
    server.deliver(MARCH + DAY, big);
    let data = trusting(&server).gives("imap.read", with(&server, json!({"limit": 2}))).await;
    assert_eq!(
        (each(&data, "uid"), &data["total_before_filter"]),
        (json!([2501, 2500]), &json!(2501))
    );
    let line = server.logged("Logged out");
    let sent = line.split(' ').find_map(|it| it.strip_prefix("out=")?.parse::<u32>().ok());
    assert!(sent.unwrap() < 180_000, "{line}");
}

#[tokio::test]
async fn the_password_travels_only_to_a_server_that_is_trusted_and_allowed() {
    let server = Dovecot::start();
    let step = trusting(&server);
    let starttls = json!({"port": server.plain_port, "security": "STARTTLS"});
    for more in [json!({}), starttls.clone()] {
        Step::new().fails("imap.read", with(&server, more), "SSL_CERT_FILE").await;
    }
    for (more, words) in [
        (json!({"host": "0.0.0.0"}), "not valid for name"),
        (json!({"host": "0.0.0.0", "port": server.plain_port, "security": "plain"}), "unencrypted"),
        (json!({"port": server.plain_port}), "993 is tls, and 143 is starttls"),
        (json!({"host": "127.0.0.1:993"}), "its port as `port`"),
        (json!({"password": "a\r\nb LOGOUT"}), "line break"),
        (
            json!({"password": "wrong"}),
            "refused the login: [AUTHENTICATIONFAILED] Authentication failed.",
        ),
    ] {
        step.fails("imap.read", with(&server, more), words).await;
    }
    let narrow = Step::within(&[&format!("127.0.0.1:{}", server.plain_port)], &[]);
    narrow.fails("imap.read", with(&server, json!({})), "does not allow").await;

    step.gives("imap.read", with(&server, starttls)).await;
    assert!(server.logged("Login: ").contains(", TLS"));
    let [user, password] = Dovecot::CHINESE;
    let plain =
        json!({"port": server.plain_port, "security": "plain", "user": user, "password": password});
    narrow.gives("imap.read", with(&server, plain)).await;
}

#[tokio::test]
async fn a_mailbox_is_named_as_a_person_writes_it() {
    let server = Dovecot::start();
    let step = trusting(&server);
    server.deliver_to(".&U,BTFw- R&-D \"x\"", "", MARCH, note("filed").as_bytes());
    let data = step.gives("imap.read", with(&server, json!({"mailbox": "台北 R&D \"x\""}))).await;
    assert_eq!(each(&data, "subject"), json!(["filed"]));
    for name in ["Nowhere", "INBOX\"\r\na DELETE \"x"] {
        step.fails("imap.read", with(&server, json!({"mailbox": name})), "cannot open the mailbox")
            .await;
    }
}

#[tokio::test]
async fn a_server_that_gives_up_halfway_is_no_empty_mailbox() {
    for (ending, words) in [("NO Try later", "answered: Try later"), ("", "connection lost")] {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        tokio::spawn(async move {
            let (input, mut output) = listener.accept().await.unwrap().0.into_split();
            output.write_all(b"* OK Hello\r\n").await.unwrap();
            let mut lines = BufReader::new(input).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                let answer = match line.split(' ').collect::<Vec<_>>()[..] {
                    [_, "FETCH", ..] if ending.is_empty() => return,
                    [tag, "FETCH", ..] => format!("{tag} {ending}\r\n"),
                    [tag, "ID", ..] => format!("{tag} BAD Unknown\r\n"),
                    [tag, ..] => format!("* 3 EXISTS\r\n{tag} OK Done\r\n"),
                    [] => return,
                };
                output.write_all(answer.as_bytes()).await.unwrap();
            }
        });
        let with = json!({"host": "127.0.0.1", "port": port, "security": "plain", "user": "a", "password": "b"});
        Step::new().fails("imap.read", with, words).await;
    }
}
