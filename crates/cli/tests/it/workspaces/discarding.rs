//! Taking back a workspace's changes, and bringing them back.

use super::*;

impl Desk {
    /// Of what is shown now.
    pub(super) fn discarding(&self, id: &str, paths: Value) -> Value {
        json!({"type": "discard", "project": "api", "to": self.changes(id)["to"], "paths": paths})
    }
}

#[test]
fn in_place_only_the_listed_paths_change_and_undo_brings_back_their_bytes_and_index() {
    let desk = Desk::new(world());
    desk.sh("echo '* text=auto' > .gitattributes; echo built > .gitignore; seq 50 > old; echo b > b.txt; echo c > c.txt
             git add -A; git commit -qm more
             echo staged > a.txt; git add a.txt; printf 'edited\\r\\n' > a.txt; git mv old new; rm c.txt
             echo mine > b.txt; git add b.txt; echo later >> b.txt; echo 1 > '*.txt'; chmod 600 '*.txt'; echo 2 > keep.txt; echo 3 > built");
    desk.create("none", &["api"]);
    let fingerprint = FINGERPRINT.replace("! -name .git", "! -path './.git*/*' ! -name .git");
    let before = desk.sh(&fingerprint);
    for path in ["built", "../api/a.txt", ".", "nothing"] {
        assert!(desk.refused("w1", desk.discarding("w1", json!([path]))).starts_with("invalid"));
    }
    assert!(desk.refused("w1", desk.discarding("w1", json!([]))).contains("nothing to discard"));

    let view = desk.control("w1", desk.discarding("w1", json!(["a.txt", "new", "*.txt", "c.txt"])));
    assert!(view["actions"].as_array().unwrap().contains(&json!("undo")));
    assert_eq!(
        desk.sh("git status --porcelain --ignored; git show :b.txt"),
        "MM b.txt\n?? keep.txt\n!! built\nmine"
    );
    desk.control("w1", desk.discarding("w1", Value::Null));
    assert_eq!(desk.sh("git status --porcelain --ignored; git gc -q --prune=now"), "!! built");

    desk.control("w1", json!({"type": "undo"}));
    desk.control("w1", json!({"type": "undo"}));
    assert_eq!(desk.sh(&fingerprint), before);
    assert!(desk.refused("w1", json!({"type": "undo"})).contains("no discard"));
}

#[test]
fn nothing_is_taken_that_the_person_has_not_seen() {
    let desk = Desk::new(world());
    let folder = desk.create("worktree", &["api"])["folder"].take();
    desk.within("w1", "echo one > a.txt; git commit -qam own; echo new > b.txt");
    let stale = desk.discarding("w1", Value::Null);
    desk.within("w1", "echo two > a.txt");
    assert!(desk.refused("w1", stale).starts_with("voided"));

    desk.keep_busy(&folder);
    assert!(desk.refused("w1", desk.discarding("w1", Value::Null)).contains("s1 is at work"));
    desk.call("session/interrupt", json!({"session": "s1"}));
    desk.control("w1", desk.discarding("w1", Value::Null));
    assert_eq!([desk.changed("w1"), desk.within("w1", "ls; cat a.txt")], ["", "a.txt\nold"]);

    desk.within("w1", "echo since > b.txt");
    assert!(desk.refused("w1", json!({"type": "undo"})).ends_with("since the discard: b.txt"));
    assert_eq!(desk.within("w1", "cat a.txt b.txt; rm b.txt"), "old\nsince");
    desk.control("w1", json!({"type": "undo"}));
    assert_eq!(desk.within("w1", "cat a.txt b.txt"), "two\nnew");
}

#[test]
fn a_file_does_not_come_back_over_what_was_not_chosen() {
    let desk = Desk::new(world());
    desk.create("none", &["api"]);
    desk.sh("rm a.txt; mkdir a.txt; echo work > a.txt/inner");
    assert!(
        desk.refused("w1", desk.discarding("w1", json!(["a.txt"]))).contains("inner is in the way")
    );
    assert_eq!(desk.sh("cat a.txt/inner; rm -r a.txt"), "work");

    // To git, a file that is no longer tracked and is ignored has been deleted.
    desk.sh("git rm -q --cached a.txt; echo a.txt >> .git/info/exclude; echo private > a.txt");
    assert!(desk.refused("w1", desk.discarding("w1", Value::Null)).starts_with("refused"));
    assert_eq!(desk.sh("cat a.txt"), "private");
}
