//! The appearance is changed from the command line, and outlasts the daemon.

use crate::*;

#[test]
fn the_appearance_outlasts_the_daemon_and_bad_input_changes_none_of_it() {
    let world = world();
    world.sh(r"printf '\211PNG\r\n\032\n' > '../壁纸 1.PNG'");
    let set = "flowsmith appearance set";
    world.sh(&format!("{set} --skin Vellum --letter-spacing -0.01 --image '../壁纸 1.PNG'"));
    world.sh("flowsmith daemon stop");
    let shown = world.sh("FLOWSMITH_HOST=desk flowsmith appearance");
    for words in ["vellum", "image, behind the chat, 80%, center", "-0.01 em"] {
        assert!(shown.contains(words), "{shown}");
    }
    for (flags, why) in [
        ("--chat-size 40", "from 12 to 22"),
        ("--line-height nan", "not a number"),
        ("--font 'Comic Sans'", "installed:NAME"),
        ("--image a.txt", "no picture"),
        ("--image ..", "not a file"),
    ] {
        world.run(&format!("{set} --skin moss {flags}")).exits(2).says(why);
    }
    assert_eq!(world.sh("flowsmith appearance"), shown);
    let reset = world.run("flowsmith appearance reset --json").exits(0).json();
    assert_eq!((text(&reset["appearance"]["skin"]), reset["image"].as_str()), ("graphite", None));
}
