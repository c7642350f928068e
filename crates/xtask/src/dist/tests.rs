//! Packing for every platform, the npm wrapper, the release workflow and the licences. `dist --check` does the rest.

use flowsmith_testkit::github;

use super::{platform::PLATFORMS, *};

const WORKFLOW: &str = ".github/workflows/release.yml";

fn read(name: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(name)).unwrap()
}

fn sh(folder: &Path, script: &str) -> String {
    output(Command::new("sh").args(["-ec", script]).current_dir(folder)).unwrap()
}

/// The folder that a script of `tools/` fills. Tests take turns at it.
fn installed(tool: &str) -> PathBuf {
    sh(Path::new(ROOT), &format!("flock tools/{tool} sh tools/{tool}")).trim_end().into()
}

/// A small program for this machine, and the first bytes of one for each of two other systems.
fn artifacts() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let put = |target: &str, name: &str, bytes: &[u8]| {
        fs::create_dir(folder.path().join(target)).unwrap();
        fs::write(folder.path().join(target).join(name), bytes).unwrap();
    };
    put(Platform::host().unwrap().target, "flowsmith", &fs::read("/bin/true").unwrap());
    put("aarch64-apple-darwin", "flowsmith", b"\xcf\xfa\xed\xfe\x0c\0\0\x01");
    put("x86_64-pc-windows-msvc", "flowsmith.exe", b"MZ");
    folder
}

#[test]
fn each_platform_gets_its_packages_and_the_same_input_gives_the_same_bytes() {
    let (artifacts, host) = (artifacts(), Platform::host().unwrap());
    let binaries = Binary::all_in(artifacts.path()).unwrap();
    let [first, second] = [(); 2].map(|()| {
        let out = tempfile::tempdir().unwrap();
        let contents = Contents {
            completions: contents::SHELLS.map(|(shell, ..)| shell.to_owned()).into(),
            help: "Does things\n\nUsage: flowsmith\n".into(),
            notices: "Notices\n".into(),
            epoch: "1700000000".into(),
            fast: true,
            stage: artifacts.path().into(),
        };
        pack(&contents, &binaries, out.path()).unwrap();
        sum(out.path()).unwrap();
        out
    });
    let out = first.path();
    let deb = deb::name(host.debian.unwrap());
    let mut expected = vec![
        SUMS.to_owned(),
        format!("flowsmith-{VERSION}-aarch64-apple-darwin.tar.gz"),
        format!("flowsmith-{VERSION}-x86_64-pc-windows-msvc.zip"),
        format!("flowsmith-{VERSION}-{}.tar.gz", host.target),
        format!("flowsmith-{VERSION}.tgz"),
        deb.clone(),
    ];
    expected.sort();
    assert_eq!(names(out).unwrap(), expected);
    assert_eq!(sh(out, "sha256sum --check SHA256SUMS").lines().count(), 5);
    assert_eq!(sh(out, "cat SHA256SUMS"), sh(second.path(), "cat SHA256SUMS"));

    let programs = sh(out, "tar tvf *.tgz | awk '/^-rwxr-xr-x 0.0 / { print $6 }'");
    let carried = format!(
        "package/binaries/darwin-arm64/flowsmith\npackage/binaries/linux-{}/flowsmith\n\
         package/binaries/win32-x64/flowsmith.exe\npackage/flowsmith.cjs\n",
        host.node[1]
    );
    assert_eq!(programs, carried);
    let manifest = sh(out, "tar xOf *.tgz package/package.json");
    let manifest: serde_json::Value = serde_json::from_str(&manifest).unwrap();
    assert_eq!(manifest["os"], serde_json::json!(["darwin", "linux", "win32"]));
    assert!(manifest.get("scripts").is_none());
    assert!(sh(out, "python3 -m zipfile --list *.zip").contains("-windows-msvc/flowsmith.exe "));
    let depends = sh(out, &format!("dpkg-deb --field {deb} Depends"));
    assert!(
        depends.starts_with("libc6 (>= 2.") && depends.contains("git (>= 1:2.39)"),
        "{depends}"
    );
}

#[test]
fn an_artifact_in_the_wrong_place_is_refused() {
    for (name, cause) in [
        ("x86_64-apple-darwin", "is no program for x86_64-apple-darwin"),
        ("macos", "macos is none of a release's targets"),
    ] {
        let folder = artifacts();
        sh(folder.path(), &format!("mv aarch64-apple-darwin {name}"));
        let error = Binary::all_in(folder.path()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// Node.js before 22.15 has no `execve`.
#[test]
fn the_npm_wrapper_is_as_the_binary_with_and_without_execve() {
    for options in ["", "--import=data:text/javascript,delete%20process.execve"] {
        let mut node = Command::new(installed("agents/install").join("bin/node"));
        node.args(["--test-timeout=240000", "packaging/npm/flowsmith.test.mjs"]);
        output(node.env("NODE_OPTIONS", options).current_dir(ROOT)).unwrap();
    }
}

#[test]
fn the_release_workflow_passes_actionlint_and_builds_every_platform() {
    let mut actionlint = Command::new(github::programs().join("actionlint"));
    output(actionlint.arg(WORKFLOW).current_dir(ROOT)).unwrap();
    let (workflow, deny) = (read(WORKFLOW), read("deny.toml"));
    for Platform { target, .. } in PLATFORMS {
        assert!(
            workflow.contains(&format!("target: {target}")) && deny.contains(target),
            "{target}"
        );
    }
    assert!(workflow.contains(&format!("RUSTUP_TOOLCHAIN: '{}'", env!("CARGO_PKG_RUST_VERSION"))));
}

#[test]
fn the_crates_pass_cargo_deny() {
    for manifest in ["Cargo.toml", "desktop/Cargo.toml"] {
        let mut deny = Command::new(installed("cargo-deny").join("cargo-deny"));
        deny.args(["--locked", "--manifest-path", manifest, "check", "--config", "deny.toml"]);
        output(deny.args(["licenses", "bans", "sources"]).current_dir(ROOT)).unwrap();
    }
}

#[test]
fn the_cockpit_ships_only_what_deny_toml_allows() {
    let deny = read("deny.toml");
    let list = deny.split("\nallow = [").nth(1).unwrap().split(']').next().unwrap();
    let allowed = Vec::from_iter(list.split('"').skip(1).step_by(2));
    // An expression that mixes OR with AND matches nothing, and so fails.
    let is_allowed = |expression: &str| {
        let expression = expression.trim_matches(['(', ')']);
        let all = |it: &str| it.split(" AND ").all(|name| allowed.contains(&name));
        all(expression) || !expression.contains(" AND ") && expression.split(" OR ").any(all)
    };
    assert!(is_allowed("(GPL-3.0 OR MIT)") && !is_allowed("MIT AND GPL-3.0") && !is_allowed(""));
    let works = notices::cockpit().unwrap();
    assert!(
        works.iter().any(|work| work.name.starts_with("scheduler ")),
        "it follows dependencies"
    );
    let refused = works.iter().filter(|work| !is_allowed(&work.licence));
    assert_eq!(Vec::from_iter(refused.map(|work| (&work.name, &work.licence))), []);
}

#[test]
fn the_notices_name_what_ships_and_no_tool() {
    let text = notices::text("Cargo.toml", "flowsmith", &[Platform::host().unwrap()]).unwrap();
    let has = |name: &str| text.contains(&format!("\n{name} "));
    for name in ["tokio", "tree-sitter-cpp", "react", "@fontsource-variable/inter"] {
        assert!(has(name), "{name}");
    }
    for name in ["proptest", "eslint", "windows-sys", "flowsmith-engine"] {
        assert!(!has(name), "{name}");
    }
    for terms in ["Mozilla Public License", "SIL OPEN FONT LICENSE", "d3-sankey"] {
        assert!(text.contains(terms), "{terms}");
    }
}
