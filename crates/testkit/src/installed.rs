//! What the tests need from outside, which is installed when it is first wanted.

#![expect(clippy::disallowed_methods, reason = "the child is waited for, outside any runtime")]

use std::{
    fs::File,
    path::{Path, PathBuf},
    process::Command,
};

/// The embedding model's files. Inside a rig there is no network to fetch them.
pub fn model_folder() -> PathBuf {
    folder_from("model").into()
}

/// The `node_modules` that holds MCP's official TypeScript SDK.
pub fn mcp_sdk() -> PathBuf {
    let script = PathBuf::from(folder_from("mcp-conformance"));
    script.ancestors().nth(2).expect("the script is in node_modules/.bin").into()
}

/// The `node_modules` that holds the SDKs of DingTalk and Feishu, and grammY.
pub fn chat_sdks() -> PathBuf {
    folder_from("chat-sdks").into()
}

/// Runs a script of `tools/`, which prints the folder that it has filled.
pub(crate) fn folder_from(name: &str) -> String {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tools").join(name);
    let turn = File::open(&script).expect("the install script is in the checkout");
    turn.lock().expect("tests can take turns to install");
    let output = Command::new("sh").arg(&script).output().expect("sh runs");
    assert!(
        output.status.success(),
        "tools/{name} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).trim_end().into()
}
