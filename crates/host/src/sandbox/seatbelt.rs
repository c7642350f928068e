//! A fence as a Seatbelt profile, in which the last rule that matches wins. Paths are parameters, never profile text.

use std::ffi::OsString;

use super::{Access, Fence};

pub(super) const PROGRAM: &str = "/usr/bin/sandbox-exec";

const ALWAYS: &str = r#"(version 1) (allow default)
(deny file-write*) (allow file-write* (subpath "/dev"))
(deny signal) (allow signal (target same-sandbox))
"#;
const NO_NETWORK: &str = r#"(deny network-outbound (remote ip "*:*")) (allow network-outbound (remote ip "localhost:*"))
"#;

pub(super) fn arguments(fence: &Fence) -> Vec<OsString> {
    let mut profile = [ALWAYS, if fence.network { "" } else { NO_NETWORK }].concat();
    let mut args = Vec::new();
    for (number, (path, access)) in fence.rules().enumerate() {
        let (read, write) = match access {
            Access::Write => ("allow", "allow"),
            Access::Read => ("allow", "deny"),
            Access::Hide => ("deny", "deny"),
        };
        let place = format!("(subpath (param \"P{number}\"))");
        profile += &format!(
            "({read} file-read-data {place}) ({write} file-write* {place}) ({read} network-outbound (remote unix-socket {place}))\n"
        );
        let mut parameter = OsString::from(format!("-DP{number}="));
        parameter.push(path);
        args.push(parameter);
    }
    args.extend(["-p".into(), profile.into()]);
    args
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_deeper_rule_comes_later_and_no_path_is_in_the_profile() {
        let folder = tempfile::tempdir().unwrap();
        let inner = folder.path().canonicalize().unwrap().join("\")(allow default)");
        std::fs::create_dir(&inner).unwrap();
        let mut fence = Fence::new(true);
        fence.set(Access::Write, &inner);
        fence.set(Access::Hide, folder.path());
        let args = arguments(&fence);
        assert_eq!(args[1], *format!("-DP1={}", inner.display()));
        let rules: Vec<_> =
            args[3].to_str().unwrap().strip_prefix(ALWAYS).unwrap().lines().collect();
        assert!(rules[0].starts_with("(deny file-read-data (subpath (param \"P0\")))"));
        assert!(
            rules[1].contains("(allow file-write* (subpath (param \"P1\")))") && rules.len() == 2
        );
    }
}
