//! Schedules that files bring, and the trust that a repository's need.

use super::*;

const NIGHTLY: &str = "schedule: {cron: 0 3 * * *}\nisolation: none\n";

#[test]
fn a_repositorys_schedule_waits_for_trust_and_again_after_an_edit_to_what_it_calls() {
    let world = world_at("2027-01-01T00:00");
    let nightly = format!("{NIGHTLY}steps: [{{id: a, call: part}}]\n");
    world.write(".flowsmith/workflows/nightly.yaml", &nightly);
    world.write(".flowsmith/workflows/part.yaml", NOTE);
    world.run("flowsmith schedule list").says("is not trusted yet");
    world.run("flowsmith trust --yes").exits(0).says("0 3 * * * (UTC)").says("fs:write");
    world.run("flowsmith trust").says(" runs echo ran");
    go_to(&world, "2027-01-01T03:00", "01 03:00 r1 done");

    let saved = format!("\u{feff}# At night.\n\n{nightly}").replace('\n', "\r\n");
    world.write(".flowsmith/workflows/nightly.yaml", &saved);
    go_to(&world, "2027-01-02T03:00", "02 03:00 r2 done");

    let shown = world.connect_as_owner().result("project/trust", json!({"folder": world.repo}));
    world.write(".flowsmith/workflows/part.yaml", &NOTE.replace("ran", "other"));
    go_to(&world, "2027-01-03T03:00", "03 03:00 skipped held");
    let grant = json!({"type": "grant", "digest": shown["digest"], "schedules": [shown["schedules"][0]["digest"]]});
    let late = world
        .connect_as_owner()
        .call("project/trust", json!({"folder": world.repo, "change": grant}));
    assert!(text(&late["error"]["message"]).contains("changed since"), "{late}");
    assert_eq!(world.sh("cat notes"), "ran\nran");
    world.sh("flowsmith trust --yes");
    go_to(&world, "2027-01-04T03:00", "04 03:00 r3 done");
    world.sh("flowsmith trust --revoke");
    go_to(&world, "2027-01-05T03:00", "05 03:00 skipped held");

    world.run("flowsmith schedule cancel a1").exits(1).says("schedule disable a1");
    world.write(".flowsmith/workflows/nightly.yaml", NOTE);
    assert_eq!(world.sh("flowsmith schedule list --json"), "[]");
}

#[test]
fn a_schedule_made_by_hand_needs_trust_as_soon_as_the_repository_has_a_part_in_it() {
    let world = world_at("2027-01-01T00:00");
    world.write("own.yaml", NOTE);
    world.run("flowsmith schedule create -f own.yaml --interval 1d").exits(0).says("is held");
    world.sh("flowsmith schedule create -w flow --cron '0 3 * * *'");
    go_to(&world, "2027-01-01T03:00", "01 03:00 r1 done");
    // A pull puts a file of the repository's behind the name.
    world.write(".flowsmith/workflows/flow.yaml", &NOTE.replace("ran", "other"));
    go_to(&world, "2027-01-02T03:00", "02 03:00 skipped held");
    assert_eq!(world.sh("cat notes"), "ran");
    world.sh("flowsmith trust --yes");
    until_last_is(&world, "02 03:00 r2 done");
    assert_eq!(executions(&world)[2]["schedule"], "a1");
}

#[test]
fn a_spells_schedule_is_held_by_an_edit_to_its_custom_step_or_its_connector() {
    let world = world_at("2027-01-01T00:00");
    let spell = "name: tidy\nschedule: {cron: '0 3 1 * 5'}\nsteps:\n\
        - {id: a, type: note, config: {}}\n- {id: b, type: tally, config: {}}\n";
    let step = "name: note\nactions: [{command: echo ran >> notes}]\n";
    let connector = "#!/bin/sh\necho '{}'\n";
    world.write(".claude/spells/tidy.yaml", spell);
    world.write(".claude/spells/steps/note.yaml", step);
    world.write(".flowsmith/connectors/tally", connector);
    world.sh("chmod +x .flowsmith/connectors/tally; flowsmith spell list; flowsmith trust --yes");
    go_to(&world, "2027-01-01T03:00", "01 03:00 r1 done");
    // MoFlo's rule: the next first of a month that is a Friday.
    world.run("flowsmith spell schedule list").says("Fri 2027-10-01 03:00");
    for (path, text) in
        [(".claude/spells/steps/note.yaml", step), (".flowsmith/connectors/tally", connector)]
    {
        world.write(path, &text.replace("echo", "echo -n"));
        assert_eq!(show(&world, "a1")["state"], "held", "{path}");
        world.write(path, text);
        assert_eq!(show(&world, "a1")["state"], "active", "{path}");
    }
}

#[test]
fn the_persons_own_file_is_found_at_the_start_and_runs_in_a_folder_of_its_own() {
    let world = world_at("2027-01-01T00:00");
    world.workflow(
        "schedule: {interval: 1h, args: {word: hello}}\nargs: {word: {type: string}}\n\
        isolation: none\nsteps: [{id: a, run: 'echo {{ args.word }} > notes'}]",
    );
    until_last_is(&world, "01 00:00 r1 done");
    assert_eq!(world.sh("cat \"$FLOWSMITH_HOME\"/scheduled/flow/notes"), "hello");
}

#[test]
fn a_file_that_is_gone_or_broken_says_so_and_its_schedule_goes_on_once_it_is_mended() {
    let world = world_at("2027-01-01T00:00");
    world.write("../job.yaml", NOTE);
    world.sh("flowsmith schedule create -f ../job.yaml --cron '0 3 * * *'; rm ../job.yaml");
    go_to(&world, "2027-01-01T03:00", "01 03:00 skipped broken");
    world.run("flowsmith schedule list").says("broken").says("there is no workflow file");
    world.write(
        "../job.yaml",
        "isolation: none\nsteps: [{id: a, agent: {prompt: Go., use: codex}}]",
    );
    go_to(&world, "2027-01-02T03:00", "02 03:00 refused");
    assert!(text(&executions(&world)[1]["reason"]).to_lowercase().contains("codex"));
    world.write("../job.yaml", NOTE);
    world.sh("mv ../api ../moved; flowsmith relink ../api ../moved");
    go_to(&world, "2027-01-03T03:00", "03 03:00 r1 done");
    assert_eq!(world.sh("cat \"$ROOT\"/moved/notes"), "ran");

    world.workflow(&format!("\nschedule: {{cron: 0 25 * * *}}\n{NOTE}"));
    world.run("flowsmith schedule list").says("flow.yaml:2: cron \"0 25 * * *\"");
    world.workflow(&format!("schedule: {{cron: 0 5 * * *, enabled: false}}\n{NOTE}"));
    world.run("flowsmith schedule enable a2").exits(1).says("`enabled: false`");
}
