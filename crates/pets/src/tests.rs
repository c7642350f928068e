//! Packs from each source, as people make them, and the shelf that keeps them.

use std::{
    fs,
    io::{Cursor, Write},
    path::Path,
};

use axum::{Router, response::Redirect, routing::get};
use flowsmith_protocol::method::{PetKind, PetSet};
use flowsmith_testkit::Served;
use proptest::{prelude::*, test_runner::RngSeed};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{MAX_BYTES, Pack, Result, Shelf, download, folder, manifest::Manifest, pack::Names};

const MANIFEST: &[u8] = br#"{"displayName": "Tongs", "spritesheetPath": "art/sheet.png"}"#;

/// A PNG's first and last chunks, which is all that is looked at.
fn png(width: u32, height: u32) -> Vec<u8> {
    let (start, end) = (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"\0\0\0\0IEND\xae\x42\x60\x82");
    [&start[..], &width.to_be_bytes(), &height.to_be_bytes(), &[8, 6, 0, 0, 0, 0, 0, 0, 0], end]
        .concat()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn write(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

#[track_caller]
fn check(read: Result<Pack>, expected: &str) {
    let outcome = match read {
        Ok(Pack { names, picture }) => format!("{} {} {}", names.id, names.name, picture.kind),
        Err(error) => error.to_string(),
    };
    assert!(outcome.contains(expected), "{outcome}");
}

#[test]
fn a_file_is_judged_by_its_content() {
    let gif = b"GIF89a\x10\0\x10\0\0\0\0,\0\0\0\0\x10\0\x10\0\0\x02\x01\x44\0;";
    let webp = b"RIFF\x16\0\0\0WEBPVP8X\x0a\0\0\0\x10\0\0\0\xff\x05\0\xef\x08\0";
    for (bytes, expected) in [
        (png(64, 64), "my-猫 My 猫 image"),
        (gif.to_vec(), "My 猫 image"),
        (webp.to_vec(), "My 猫 sprites"),
        (png(1536, 1872), "My 猫 sprites"),
        (png(96, 143), "My 猫 image"),
        (png(5000, 10), "5000 × 10 px"),
        (png(0, 10), "damaged"),
        (png(64, 64)[..36].to_vec(), "cut short"),
        (webp[..29].to_vec(), "cut short"),
        (b"<svg onload='go()'/>".to_vec(), "an SVG"),
        (b"<!DOCTYPE html><svg/>".to_vec(), "a web page"),
        (Vec::new(), "it is empty"),
        (vec![0; MAX_BYTES + 1], "larger than 10 MB"),
    ] {
        check(Pack::of_file("it", "My 猫.txt", bytes), expected);
    }
}

#[test]
fn a_folder_from_windows_is_read() {
    let dir = tempfile::tempdir().unwrap();
    let pack = dir.path().join("铁 匠");
    let text =
        "\u{feff}{\r\n\"displayName\": \"小锤\", \"spritesheetPath\": \".\\\\Art\\\\sheet.png\"}";
    write(&pack.join("Pet.JSON"), text.as_bytes());
    check(folder::read(&pack), "it has no Art/sheet.png");
    write(&pack.join("art/Sheet.PNG"), &png(1536, 2000));
    check(folder::read(&pack), "1536 × 2000 px, and a sprite sheet is");
    write(&pack.join("art/Sheet.PNG"), &png(768, 1144));
    check(folder::read(&pack), "铁-匠 小锤 sprites");
    check(folder::read(&pack.join("Pet.JSON")), "铁-匠 小锤 sprites");
    check(folder::read(dir.path()), "it has no pet.json");
}

#[test]
fn nothing_outside_a_pack_is_read() {
    let dir = tempfile::tempdir().unwrap();
    let (pack, outside) = (dir.path().join("pack"), dir.path().join("sheet.png"));
    write(&outside, &png(1536, 2288));
    for path in ["../sheet.png", "a\\..\\..\\sheet.png", outside.to_str().unwrap(), "C:x.png", ""] {
        let text = serde_json::json!({"spritesheetPath": path}).to_string();
        write(&pack.join("pet.json"), text.as_bytes());
        check(folder::read(&pack), "names no file inside the pack");
    }
    write(&pack.join("pet.json"), MANIFEST);
    flowsmith_host::symlink(dir.path(), &pack.join("art")).unwrap();
    check(folder::read(&pack), "a link that leads out of the pack");
}

#[test]
fn a_zip_holds_one_pack_and_is_never_unpacked_past_the_limit() {
    let read = |files: &[(&str, &[u8])]| Pack::of_file("it", "iron.zip", zip(files));
    let (sheet, huge) = (&png(1536, 2288)[..], &vec![0; MAX_BYTES + 1][..]);
    check(read(&[("pet.json", MANIFEST), ("art/sheet.png", sheet)]), "iron Tongs sprites");
    let litter = ("__MACOSX/t/._pet.json", &b"x"[..]);
    check(
        read(&[("t/pet.json", MANIFEST), ("t\\art\\sheet.png", sheet), litter]),
        "t Tongs sprites",
    );
    check(read(&[("t/pet.json", MANIFEST), ("art/sheet.png", sheet)]), "it has no art/sheet.png");
    check(read(&[("a/pet.json", MANIFEST), ("b/pet.json", MANIFEST)]), "holds 2 files");
    check(read(&[("pet.json", MANIFEST), ("art/sheet.png", huge)]), "larger than 10 MB");
    let later = br#"{"spriteVersionNumber": 3, "spritesheetPath": "a"}"#;
    check(read(&[("pet.json", later)]), "spriteVersionNumber is 3");
}

#[tokio::test]
async fn a_url_gives_an_image_or_a_pack_and_its_errors_show_no_secret() {
    let server = Served::start(
        Router::new()
            .route("/tongs/pet.json", get(async || MANIFEST))
            .route("/tongs/art/sheet.png", get(async || png(1536, 2288)))
            .route("/odd/pet.json", get(async || r#"{"spritesheetPath": "%2e%2e/cat.png"}"#))
            .route("/cat.png", get(async || png(1536, 2288)))
            .route("/my%20cat.png", get(async || Redirect::to("/cat.png")))
            .route("/huge.png", get(async || vec![0u8; MAX_BYTES + 1])),
    );
    for (path, expected) in [
        ("/tongs/pet.json", "tongs Tongs sprites"),
        ("/my cat.png", "my-cat my cat sprites"),
        ("/odd/pet.json", "/odd/%252e%252e/cat.png: the server answered 404"),
        ("/huge.png", "larger than 10 MB"),
        ("/gone.png?key=secret", "/gone.png: the server answered 404"),
    ] {
        check(download::fetch(&format!("{}{path}", server.url)).await, expected);
    }
    check(download::fetch("cat.png").await, "no http or https URL");
}

#[test]
fn the_shelf_keeps_pets_and_never_replaces_one() {
    let dir = tempfile::tempdir().unwrap();
    let shelf = Shelf::new(dir.path().into());
    let add = |name, side| shelf.add(Pack::of_file(name, name, png(side, side)).unwrap());
    let files = || fs::read_dir(dir.path()).unwrap().count();
    assert!(!shelf.view().unwrap().shown);

    let changes = shelf.changes();
    for name in ["Cat.png", "Cat.png", "Twin.png"] {
        add(name, 8).unwrap();
    }
    assert!(changes.has_changed().unwrap());
    for name in ["cat.png", "clink.png"] {
        assert!(add(name, 9).unwrap_err().to_string().contains("another pet has the id"));
    }
    assert!(shelf.set(PetSet { shown: Some(true), chosen: Some("dog".into()) }).is_err());
    let view = Shelf::new(dir.path().into()).view().unwrap();
    assert_eq!((view.shown, &*view.chosen, view.pets.len(), files()), (false, "twin", 3, 2));

    shelf.remove("TWIN").unwrap();
    assert_eq!(shelf.view().unwrap().chosen, "clink");
    assert_eq!(shelf.picture("cat").unwrap().kind, PetKind::Image);
    shelf.remove("cat").unwrap();
    assert!(shelf.remove("clink").is_err());
    assert_eq!(files(), 1);
}

#[test]
fn a_record_that_cannot_be_read_is_left_as_it_is() {
    let dir = tempfile::tempdir().unwrap();
    let (shelf, path) = (Shelf::new(dir.path().into()), dir.path().join("pets.json"));
    for (text, expected) in [(r#"{"version": 2}"#, "a later Flowsmith"), ("{", "is damaged")] {
        write(&path, text.as_bytes());
        let error = shelf.set(PetSet { shown: Some(true), chosen: None }).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damage_never_panics(at in any::<prop::sample::Index>(), byte: u8, cut: bool, which in 0..3usize) {
        let webp = b"RIFF\x16\0\0\0WEBPVP8X\x0a\0\0\0\x10\0\0\0\xff\x05\0\xef\x08\0".to_vec();
        let mut bytes = match which {
            0 => png(64, 64),
            1 => webp,
            _ => zip(&[("pet.json", MANIFEST), ("art/sheet.png", &png(1536, 2288))]),
        };
        let at = at.index(bytes.len());
        if cut { bytes.truncate(at) } else { bytes[at] = byte }
        prop_assert!(Pack::of_file("it", "it", bytes).is_err() || !cut);
    }

    #[test]
    fn any_name_is_one_plain_line_and_any_sheet_is_inside(
        name in "(?s).{0,90}",
        path in r"[a./\\: ]{0,8}",
    ) {
        let text = serde_json::json!({"id": name, "displayName": name, "spritesheetPath": path});
        if let Ok(manifest) = Manifest::parse("it", text.to_string().as_bytes()) {
            let Names { id, name, .. } = Names::of(&manifest, "");
            prop_assert!(!id.is_empty() && id.chars().all(|c| c.is_alphanumeric() || c == '-'));
            let is_odd = |c: char| c.is_control() || c == '\u{202e}';
            prop_assert!(!name.is_empty() && !name.contains(is_odd));
            prop_assert!(manifest.sheet().iter().all(|part| part.contains('a')));
        }
    }
}
