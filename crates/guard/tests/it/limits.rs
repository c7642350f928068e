//! Text that is built to be deep, long or explosive. Without the limits these overflow the stack or never end.

use flowsmith_guard::{Decision, MAX_BYTES, judge};

/// On half of the stack that a thread gets by default.
fn decision(command: String) -> Decision {
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    thread.spawn(move || judge(&command).decision).unwrap().join().unwrap()
}

#[test]
fn nesting_is_followed_to_a_limit_and_is_never_allowed_past_it() {
    for (open, close) in [
        ("( ", " )"),
        ("{ ", "; }"),
        ("echo $(", ")"),
        ("echo \"$(", ")\""),
        ("cat <(", ")"),
        ("if a; then ", "; fi"),
        ("for a in b; do ", "; done"),
        ("case a in b) ", "\nesac"),
        ("f() { ", "; }"),
        ("sudo ", ""),
        ("eval ", ""),
        ("xargs ", ""),
    ] {
        let nested =
            |depth| format!("{}git reset --hard{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(decision(nested(4)), Decision::Deny, "{open}");
        for depth in [15, 30, 31] {
            assert_ne!(decision(nested(depth)), Decision::Allow, "{open} {depth}");
        }
        assert_eq!(decision(nested(500)), Decision::Ask, "{open}");
    }
}

#[test]
fn what_is_never_closed_is_a_doubt() {
    for open in [
        "(",
        "$(",
        "$((",
        "${a:-",
        "\"${a:-",
        "a=(",
        "`",
        "!(",
        "( case a in esac) ",
        "cat <<'' ",
        "[[ ! ",
    ] {
        assert_eq!(decision(open.repeat(5_001)), Decision::Ask, "{open}");
    }
}

#[test]
fn text_that_expands_without_bound_is_a_doubt() {
    let calls: String =
        (0..25).map(|n| format!("f{}() {{ f{n}; f{n}; f{n}; }}; ", n + 1)).collect();
    for command in [
        format!("echo {}", "{a,b}".repeat(60)),
        format!("a=xx; {}", "a=$a$a; ".repeat(60)),
        format!("{}:{}", "for a in a b c d e f; do ".repeat(20), "; done".repeat(20)),
        calls,
        "a='eval $a'; eval $a".into(),
        "a".repeat(MAX_BYTES + 1),
    ] {
        assert_eq!(decision(command.clone()), Decision::Ask, "{command:.60}");
    }
}

#[test]
fn a_long_plain_command_is_read_to_its_end() {
    let file = format!("cat > big.txt <<'EOF'\n{}EOF\n", "it's (some text\n".repeat(30_000));
    let script = "cp a b && echo \"$x\" | wc -l\n".repeat(1_000);
    for start in [file, script] {
        assert_eq!(decision(start.clone()), Decision::Allow);
        assert_eq!(decision(start + "git reset --hard"), Decision::Deny);
    }
}
