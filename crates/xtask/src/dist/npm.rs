//! The npm package: a wrapper and the binary of every platform. It has no dependency and no script.

use std::{collections::BTreeSet, path::Path};

use anyhow::Result;
use serde_json::json;

use super::{VERSION, contents::Contents, platform::Binary};
use crate::ROOT;

pub fn name() -> String {
    format!("flowsmith-{VERSION}.tgz")
}

pub fn pack(contents: &Contents, binaries: &[Binary], out: &Path) -> Result<()> {
    let tree = contents.tree()?;
    let all = |part: usize| BTreeSet::from_iter(binaries.iter().map(|it| it.platform.node[part]));
    let manifest = json!({
        "name": "flowsmith",
        "version": VERSION,
        "description": contents.help.lines().next(),
        "license": env!("CARGO_PKG_LICENSE"),
        "bin": {"flowsmith": "flowsmith.cjs"},
        "engines": {"node": ">=20"},
        "os": all(0),
        "cpu": all(1),
        // Yarn would otherwise keep it in a zip file, from which no binary runs.
        "preferUnplugged": true,
    });
    tree.write("package/package.json", format!("{manifest:#}\n"))?;
    tree.program("package/flowsmith.cjs", Path::new(ROOT).join("packaging/npm/flowsmith.cjs"))?;
    for Binary { platform, path } in binaries {
        let folder = platform.node.join("-");
        tree.program(&format!("package/binaries/{folder}/{}", platform.program()), path)?;
    }
    contents.documents(&tree, "package", "LICENSE")?;
    contents.tar(&tree, "package", &out.join(name()))
}
