//! The gates of stages, races and proposals at a terminal.

use super::*;
use crate::{terminal::Terminal, tools::as_text};

#[test]
fn a_stage_is_read_talked_to_asked_about_rolled_back_and_left() {
    let finding = json!([{"file": "api/a.txt", "severity": "major", "title": "No limit", "detail": "Cap it."}]);
    let mut world = staged(&[says("Why?", "Because."), says("Your lens is", &report(finding))]);
    // Like any editor, it reads the keyboard.
    world.write("../edit", "echo Editing; read note; sed -i \"s/^@@@ note/&\\n$note/\" \"$1\"");
    world.env.insert("EDITOR".into(), "sh ../edit".into());
    let start = format!("{START} --stages design,develop,review --lenses security");
    let mut terminal = Terminal::open(&world, &start);
    for (shown, typed) in [
        (&["Stage 1 of 3: Design", "Contract: ", "g1>"][..], "r"),
        (&["│ Show them.", "g1>"], "q"),
        (&["Your question:"], "Why?"),
        (&["Because.", "g1>"], "t"),
        (&["Your follow-up:"], "Sure?"),
        (&["│ Heard.", "g2>"], "e"),
        (&["Editing"], "Keep it small."),
        (&["api: Built.", "g3>"], "d"),
        (&["+new", "g3>"], "b"),
        (&["design, develop:"], "design"),
        (&["just Enter:"], ""),
        (&["Stage 1 of 3", "g4>"], "n"),
        (&["g5>"], "n"),
        (&["must-fix", "No limit", "g6>"], "f"),
        (&["Which numbers?"], "1"),
        (&["just Enter:"], ""),
        (&["g7>"], "n"),
        (&["g8>"], "n"),
        (&["g8>"], "anyway"),
        (&["must-fix", "g9>"], "a"),
    ] {
        shown.iter().fold(&mut terminal, |it, words| it.sees(words)).types(&format!("{typed}\n"));
    }
    terminal.sees("merged").exits(0);
    assert!(told(&world, "stage \"Develop\"")[0].contains("Keep it small."));
    assert_eq!(told(&world, "A review found").len(), 1);
}

#[test]
fn a_doubt_is_answered_and_a_pause_is_ended_in_place() {
    let doubt = says("stage \"Develop\"", "DOUBT: There is no list.");
    let world = staged(&[says("Make one.", "Made."), doubt]);
    world.run(&format!("{START} --stages design,develop --in develop=api")).exits(3);
    then(&world, "flowsmith next r1");
    world.sh("flowsmith pause r1");
    let mut terminal = Terminal::open(&world, "flowsmith wait r1 --ask");
    terminal.sees("There is no list.").sees("g2>").types("r\n").sees("│ Add pages.");
    terminal.sees("g2>").types("t\n").sees("Your follow-up:").types("Make one.\n");
    terminal.sees("The run is paused").sees("g3>").types("resume\n");
    terminal.sees("api: DOUBT: There is no list.").sees("Made.").sees("g4>").types("l\n").exits(3);
}

#[test]
fn a_race_is_compared_and_picked() {
    let world = race::racing();
    let mut terminal =
        Terminal::open(&world, "flowsmith run Paging -w race --agents scripted,other");
    terminal.sees("Entrant").sees("g1>").types("d\n").sees("Whose?").types("2\n").sees("+wrong");
    terminal
        .sees("g1>")
        .types("1\n")
        .sees("Verified")
        .sees("g2>")
        .types("a\n")
        .sees("won")
        .exits(0);
    assert_eq!(world.sh("cat a.txt"), "new");
}

#[test]
fn a_chats_proposal_is_started_in_place() {
    let plan = json!({"task": "Add paging", "approach": "Cursors.", "stages": ["requirement"]});
    let propose = json!({"when": "I want", "once": true, "do": [as_text("propose_plan", plan)]});
    let world = staged(&[propose]);
    let mut terminal = Terminal::open(&world, "flowsmith chat 'I want paging.'");
    terminal.sees("Cursors.").sees("[1] Start it").sees("g1>").types("1\n");
    terminal.sees("flowsmith wait r1 --ask").exits(0);
    assert_eq!(waits_at(&then(&world, "true")), "stage requirement");
}
