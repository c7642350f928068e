//! Finds the folders of a checkout that Python imports from, as after `pip install -e`. In a worktree they would have
//! the checks test the checkout's code in place of the work.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    time::Duration,
};

use flowsmith_host::{Env, Host, Launch};

const TIME_LIMIT: Duration = Duration::from_secs(20);
const LIST: &str = r#"
import importlib.metadata, json, os, sys, urllib.parse
paths = list(sys.path)
for package in importlib.metadata.distributions():
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    if origin.get("dir_info", {}).get("editable"):
        top = urllib.parse.unquote(urllib.parse.urlparse(origin["url"]).path)
        paths.append(top + "/src" if os.path.isdir(top + "/src") else top)
print(json.dumps([os.path.realpath(path) for path in paths]))
"#;

/// Relative to `repo`, in Python's order.
pub(crate) async fn import_paths(host: &Host, env: &Env, repo: &Path) -> Vec<PathBuf> {
    let is_python = ["pyproject.toml", "setup.py"].iter().any(|name| repo.join(name).exists())
        || ["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"]
            .iter()
            .any(|name| env.contains_key(OsStr::new(name)));
    let list = async {
        let launch =
            is_python.then(|| Launch::new("python3", "/", env.clone()).args(["-c", LIST]))?;
        let output =
            tokio::time::timeout(TIME_LIMIT, host.output(launch, b"", 1 << 20)).await.ok()?.ok()?;
        serde_json::from_slice::<Vec<PathBuf>>(&output.stdout).ok()
    };
    // Without a Python that answers, no check can import anything through it either.
    let paths = list.await.unwrap_or_default();
    paths.iter().filter_map(|path| Some(path.strip_prefix(repo).ok()?.into())).collect()
}
