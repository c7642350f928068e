//! The personal settings that give Claude Code our hooks in a subfolder, and git's view of them.

use crate::*;

const LOCAL: &str = ".claude/settings.local.json";
const EXCLUDE: &str = ".git/info/exclude";

fn repository(files: &[(&str, &str)]) -> Project {
    Project::with(&[&[(".git/HEAD", ""), (EXCLUDE, "# Mine\r\n*.tmp")], files].concat())
}

#[test]
fn the_local_file_repeats_our_hooks_and_is_excluded_only_if_it_is_new_and_not_ignored() {
    let cases: [(&[(&str, &str)], bool); 6] = [
        (&[], true),
        (&[(".gitignore", "*.json\n"), (".claude/.gitignore", "!*.json\n")], true),
        (&[(".gitignore", "\u{feff}.claude/\r\n")], false),
        (&[(".claude/.gitignore", "*.local.json")], false),
        (&[(EXCLUDE, "settings.local.json")], false),
        (&[(LOCAL, r#"{"model": "mine"}"#)], false),
    ];
    for (files, is_excluded) in cases {
        let project = repository(files);
        let before = project.tree();
        let view = project.wire();
        for key in ["hooks", "statusLine"] {
            assert_eq!(project.json(LOCAL)[key], project.json(SETTINGS)[key]);
        }
        let is_shown = view.changes.iter().any(|it| it.path == Path::new(EXCLUDE));
        let is_listed = project.read(EXCLUDE).contains(&format!("\n/{LOCAL}\r\n"));
        assert_eq!([is_shown, is_listed], [is_excluded; 2], "{files:?}");
        assert!(project.wire().changes.is_empty());
        project.remove();
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn later_edits_of_the_local_file_and_the_list_stay() {
    let project = repository(&[(EXCLUDE, "a\n")]);
    project.wire();
    project.edit(LOCAL, "{", "{\"model\": \"mine\",");
    project.append(EXCLUDE, "b\n");
    project.remove();
    assert_eq!(project.json(LOCAL), json!({"model": "mine"}));
    assert_eq!(project.read(EXCLUDE), "a\n\nb\n");
}

#[test]
fn our_local_status_line_hides_none_of_the_persons() {
    for name in [SETTINGS, LOCAL, "../home/.claude/settings.json"] {
        let project = repository(&[(name, r#"{"statusLine": {"command": "mine"}}"#)]);
        project.wire();
        assert!(!project.read(LOCAL).contains("statusline"), "{name}");
    }
    let project = repository(&[]);
    project.wire();
    project.edit(SETTINGS, "flowsmith statusline", "mine");
    project.wire();
    assert_eq!(project.json(LOCAL)["statusLine"], Value::Null);
}
