//! What comes of changes that are made apart.

use proptest::prelude::*;

use super::*;

const YEAR: Timestamp = 365 * 24 * 3600 * 1000;

#[test]
fn an_edit_wins_over_what_it_replaced_whatever_the_clocks_say() {
    let (mut ahead, right) = (Machine::new(), Machine::new());
    ahead.now += 50 * YEAR;
    ahead.store("port", "80");
    right.pull(ahead.team_export());
    right.store("port", "81");
    assert_eq!(ahead.pull(right.team_export()).updated, 1);
    assert_eq!([ahead.known(), right.known()], [["port=81"], ["port=81"]]);
}

#[test]
fn an_edit_outlives_a_deletion_that_did_not_know_of_it() {
    let (one, two) = (Machine::new(), Machine::new());
    one.store("port", "80");
    two.pull(one.team_export());
    one.store("port", "81");
    two.delete("port");
    let merged = one.team_export() + &two.team_export();
    for machine in [one, two] {
        machine.pull(&merged);
        assert_eq!(machine.known(), ["port=81"]);
    }
}

#[test]
fn an_edit_that_was_not_exported_is_not_lost_to_a_pull_or_to_the_next_edit() {
    let (one, two) = (Machine::new(), Machine::new());
    one.store("port", "80");
    two.pull(one.team_export());
    two.store("port", "mine");
    for value in ["81", "82"] {
        one.store("port", value);
        one.team_export();
    }
    assert!(two.pull(one.team_export()).notes[0].contains("changed in two places"));
    two.store("port", "83");
    one.pull(two.team_export());
    let known = one.known();
    assert!(known[0] == "port=83" && known[1].ends_with("=mine"), "{known:?}");
    assert_eq!(one.memory.conflicts().unwrap().len(), 1);

    one.store("port", "mine");
    two.pull(one.team_export());
    assert_eq!([one.known(), two.known()], [["port=mine"], ["port=mine"]]);
}

#[test]
fn what_has_expired_leaves_the_file_and_what_was_never_in_it_is_not_named() {
    let mut one = Machine::new();
    let brief = |key: &str| Record {
        key: key.into(),
        value: "fleeting".into(),
        expires_at: Some(NOW + 1),
        ..Record::default()
    };
    one.write(brief("early"));
    assert!(one.team_export().contains("fleeting"));
    one.write(brief("unshared"));
    one.store("regretted", "oops");
    one.sync_file();
    one.delete("regretted");
    one.now += 1;
    let file = one.team_export();
    assert!(["fleeting", "unshared", "regretted"].iter().all(|it| !file.contains(it)), "{file}");
    assert!(file.contains(r#""key":"early","deleted":true"#));
}

#[test]
fn a_line_can_be_added_edited_twice_and_deleted_by_hand() {
    let (one, two) = (Machine::new(), Machine::new());
    one.store("a", "apples");
    let first =
        one.team_export() + "{\"Key\": \"b\", \"value\": \"bananas\", \"why\": \"ask Bo\"}\n";
    let second = first.replace("apples", "apricots").replace("bananas", "berries");
    let third = second.replace("apricots", "avocados");
    for file in [&first, &second, &third, &first, &third] {
        one.pull(file);
    }
    assert_eq!(one.known(), ["a=avocados", "b=berries"]);
    two.pull(&third);
    let tidy = one.team_export();
    assert!(tidy.contains("ask Bo"), "{tidy}");
    two.pull(&tidy);
    assert_eq!(two.known(), one.known());

    one.pull(tidy.replace(r#""key":"a","#, r#""key":"a","deleted":true,"#));
    two.pull(tidy + r#"{"key":"a","deleted":true}"#);
    assert_eq!([one.known(), two.known()], [["b=berries"], ["b=berries"]]);
}

#[derive(Clone, Debug)]
enum Step {
    Store(usize, u8, u8),
    Delete(usize, u8),
    Sync(usize, usize),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        3 => (0..3usize, 0..2u8, 0..4u8).prop_map(|(at, key, value)| Step::Store(at, key, value)),
        1 => (0..3usize, 0..3u8).prop_map(|(at, key)| Step::Delete(at, key)),
        3 => (0..3usize, 0..3usize).prop_map(|(from, to)| Step::Sync(from, to)),
    ];
    prop::collection::vec(step, 1..20)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn files_merge_to_the_same_in_any_order_and_any_number_of_times(
        steps in steps(),
        order in Just(Vec::from_iter(0..24usize)).prop_shuffle(),
    ) {
        let machines = [Machine::new(), Machine::new(), Machine::new()];
        let mut files = Vec::new();
        for step in steps {
            match step {
                Step::Store(at, key, value) => machines[at].store(&format!("k{key}"), &format!("v{value}")),
                // It may be a rival.
                Step::Delete(at, nth) => {
                    if let Some(pair) = machines[at].known().get(usize::from(nth)) {
                        machines[at].delete(pair.split('=').next().unwrap());
                    }
                }
                Step::Sync(from, to) => {
                    files.push(machines[from].sync_file());
                    machines[to].import_bytes(files.last().unwrap());
                }
            }
        }
        files.extend(machines.iter().map(Machine::sync_file));

        let fresh = Machine::new();
        for file in order.iter().filter_map(|&at| files.get(at)) {
            fresh.import_bytes(file);
        }
        for machine in &machines {
            for file in &files[files.len() - 3..] {
                machine.import_bytes(file);
            }
            prop_assert_eq!(machine.known(), fresh.known());
            let before = machine.sync_file();
            let again = machine.import_bytes(files.concat());
            prop_assert_eq!(again.added + again.updated + again.deleted, 0);
            prop_assert_eq!(machine.sync_file(), before);
        }
    }
}
