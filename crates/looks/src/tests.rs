use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::mpsc,
};

use flowsmith_protocol::method::{MAX_WALLPAPER_BYTES, Skin};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;
use tempfile::{TempDir, tempdir};

use super::*;
use crate::catalogue::{Face, Font, Kind};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n and so on";
const SAMPLE: Font = Font {
    id: "sample",
    name: "Sample",
    kind: Kind::Latin,
    package: "@fonts/sample@1.2.3",
    faces: &[Face {
        file: "sample.woff2",
        weight: "400",
        bytes: 3,
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    }],
};

/// Answers each request with the next status and body, and tells its first line. The body `endless` is that.
fn mirror(answers: &'static [(u16, &str)]) -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (tell, requests)) =
        (format!("http://{}/", listener.local_addr().unwrap()), mpsc::channel());
    std::thread::spawn(move || {
        for (status, body) in answers {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(|line| line.unwrap());
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let _ = tell.send(head[0].clone());
            write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n{body}").unwrap();
            while *body == "endless" && stream.write_all(&[0; 4096]).is_ok() {}
        }
    });
    (url, requests)
}

fn looks(answers: &'static [(u16, &str)]) -> (TempDir, Looks, mpsc::Receiver<String>) {
    let (home, (url, requests)) = (tempdir().unwrap(), mirror(answers));
    let looks = Looks::new(home.path(), Some(url));
    (home, looks, requests)
}

async fn set(looks: &Looks, change: Value) -> Result<AppearanceView> {
    looks.set(serde_json::from_value(change).unwrap()).await
}

#[tokio::test]
async fn a_font_is_fetched_once_and_kept_only_if_it_is_the_one_known() {
    let (url, requests) =
        mirror(&[(404, ""), (200, "abd"), (200, "endless"), (200, "abc"), (200, "abc")]);
    let home = tempdir().unwrap();
    let folder = home.path();
    for why in ["404", "not the file", "not the file"] {
        let error = SAMPLE.fetch(&url, folder).await.unwrap_err();
        assert!(error.message.contains(why), "{error}");
        assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
    }
    SAMPLE.fetch(&url, folder).await.unwrap();
    SAMPLE.fetch(&url, folder).await.unwrap();
    assert!(SAMPLE.view(folder).is_fetched);
    let asked: Vec<_> = requests.try_iter().collect();
    assert_eq!(asked, ["GET /@fonts/sample@1.2.3/files/sample.woff2 HTTP/1.1"; 4]);

    fs::write(folder.join("sample.woff2"), "abd").unwrap();
    assert_eq!(SAMPLE.faces[0].read(folder), None);
    SAMPLE.fetch(&url, folder).await.unwrap();
    assert_eq!(SAMPLE.faces[0].read(folder).unwrap(), b"abc");
}

#[tokio::test]
async fn a_change_is_made_whole_or_not_at_all() {
    let (_home, looks, requests) = looks(&[(503, "")]);
    let before =
        set(&looks, json!({"skin": "moss", "font": " Installed: '霞鹜文楷 GB' "})).await.unwrap();
    assert_eq!(before.appearance.font, "installed:霞鹜文楷 GB");
    let large = BASE64_STANDARD.encode([PNG, &vec![0; MAX_WALLPAPER_BYTES]].concat());
    for (mut change, why) in [
        (json!({"app_size": 18, "font": "nunito"}), "from 11 to 17"),
        (json!({"font": "installed:a\"; } body { display: none"}), "a font's name"),
        (json!({"code_font": "nunito"}), "no code font `nunito`"),
        (json!({"wallpaper": "image"}), "no picture of yours"),
        (json!({"image": BASE64_STANDARD.encode("<svg/>")}), "this is no picture"),
        (json!({"image": large}), "at most 5 MiB"),
        (json!({"font": "IBM Plex Sans"}), "cannot fetch IBM Plex Sans"),
    ] {
        change["skin"] = "vellum".into();
        let error = set(&looks, change).await.unwrap_err();
        assert!(error.message.contains(why), "{error}");
        assert_eq!(looks.view(), before);
    }
    assert_eq!(requests.try_iter().count(), 1);
}

#[tokio::test]
async fn a_picture_replaces_the_last_and_no_other_file_is_served() {
    let (_home, looks, _) = looks(&[]);
    let mut names = Vec::new();
    for bytes in [PNG.to_vec(), [PNG, b"!"].concat()] {
        let image = BASE64_STANDARD.encode(bytes);
        let view = set(&looks, json!({"image": image})).await.unwrap();
        assert_eq!(view.appearance.wallpaper, Wallpaper::Image);
        assert_eq!(looks.file(view.image.as_ref().unwrap()).unwrap(), image);
        assert_eq!(fs::read_dir(&looks.folder).unwrap().count(), 2);
        names.extend(view.image);
    }
    for name in [&names[0], "appearance.json", "../appearance/appearance.json"] {
        assert_eq!(looks.file(name).unwrap_err().data.reason, Reason::NotFound);
    }
    assert!(looks.reset().unwrap().is_standard);
    assert_eq!(fs::read_dir(&looks.folder).unwrap().count(), 1);
}

#[tokio::test]
async fn a_file_that_cannot_be_read_is_named_and_never_written_over() {
    let (_home, looks, requests) = looks(&[(503, "")]);
    let edited = "\u{feff}{\r\n\"version\": 1, \"skin\": \"moss\", \"font\": \"nunito\"\r\n}\r\n";
    save(&looks.path(), edited.as_bytes()).unwrap();
    assert_eq!(set(&looks, json!({"weight": 450})).await.unwrap().appearance.skin, Skin::Moss);
    assert_eq!(requests.try_iter().count(), 0, "a font that came with the file is not fetched");
    for (text, why) in [
        (r#"{"version": 2, "skin": 7}"#, "later Flowsmith"),
        (r#"{"version": 1, "weight": 900}"#, "from 300 to 500"),
        (r#"{"version": 1, "image": "../owner.token"}"#, "`image`"),
        ("{\0}\0", "UTF-8"),
        ("{", "line 1"),
    ] {
        fs::write(looks.path(), text).unwrap();
        assert!(looks.view().problem.unwrap().contains(why), "{text}");
        set(&looks, json!({"skin": "vellum"})).await.unwrap_err();
        assert_eq!(looks.reset().unwrap().problem, None);
        assert_eq!(fs::read_to_string(looks.folder.join("appearance.unread.json")).unwrap(), text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_font_that_is_taken_is_safe_in_a_style_sheet_and_reads_back(font in "(installed:)?([a-c '\"]{0,6}|.{0,12})") {
        if let Ok(stored) = parse(json!({"version": 1, "font": font}).to_string().as_bytes()) {
            let is_safe = !stored.appearance.font.contains(['"', '\'', '\\', ';', '\n', '<', '{', '}']);
            prop_assert!(is_safe);
            prop_assert_eq!(parse(&serde_json::to_vec(&stored).unwrap()).unwrap().appearance, stored.appearance);
        }
    }
}
