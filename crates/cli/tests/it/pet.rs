//! The pet's commands. The crate's own tests cover each kind of file.

use serde_json::json;

use crate::*;

/// The first and last chunks of a PNG of 1536 × 2288.
const SHEET: &str =
    r"\211PNG\r\n\32\n\0\0\0\rIHDR\0\0\6\0\0\0\10\360\10\6\0\0\0\0\0\0\0\0\0\0\0IEND\256B`\202";

#[test]
fn a_pet_comes_from_a_catalogue_that_is_fetched_only_when_asked_and_outlasts_the_daemon() {
    let world = world();
    let manifest = json!({"displayName": "小锤\u{1b}[2J", "spritesheetPath": "sheet.png"});
    world.write("../shop/pets/tongs/pet.json", &manifest.to_string());
    world.write("../shop/pets/broken/pet.json", "{");
    world.sh(&format!(
        "cd ../shop; printf '{SHEET}' > pets/tongs/sheet.png; git init -q; git add -A; git commit -qm pets; \
         git clone -q --bare . ../shop.git"
    ));
    world.settings(&format!("catalogues: [{}]", json!(world.root.join("shop.git"))));

    world.run("flowsmith pet").exits(0).says("Clink is off");
    world.run("flowsmith pet add nowhere.png").exits(2).says("nowhere.png");
    world.run("flowsmith pet add a.txt").exits(2).says("not a PNG, WebP, GIF or JPEG");
    world.run("flowsmith pet add ../shop/pets/tongs --name 'My Own'").exits(0).says("as my-own");
    assert!(!world.home.join("catalogues").exists());

    world.run("flowsmith pet search 小").exits(0).says("tongs").says("broken/pet.json");
    world.run("flowsmith pet add anvil").exits(2).says("no catalogue has a pet `anvil`");
    world.sh("flowsmith pet add tongs; flowsmith pet on; flowsmith daemon stop");
    let view = world.run("flowsmith pet list --json").exits(0).json();
    assert_eq!(
        json!([view["shown"], view["chosen"], view["pets"][2]["name"], view["pets"][2]["kind"]]),
        json!([true, "tongs", "小锤 [2J", "sprites"])
    );

    world.run("flowsmith pet use 'my own'").exits(0).says("My Own is on");
    world.run("flowsmith pet remove clink").exits(2).says("the built-in pet");
    world.run("flowsmith pet remove my-own; flowsmith pet off").exits(0).says("Clink is off");
}
