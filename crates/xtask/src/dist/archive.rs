//! The release archive: one folder, as a `.tar.gz`, or for Windows as a `.zip`.

use std::{path::Path, process::Command};

use anyhow::Result;

use super::{
    VERSION,
    contents::{Contents, SHELLS},
    output,
    platform::{Binary, Platform},
};

/// The folder inside, and the file without its extension.
pub fn name(platform: Platform) -> String {
    format!("flowsmith-{VERSION}-{}", platform.target)
}

pub fn pack(contents: &Contents, Binary { platform, path }: &Binary, out: &Path) -> Result<()> {
    let (tree, top) = (contents.tree()?, name(*platform));
    tree.program(&format!("{top}/{}", platform.program()), path)?;
    contents.documents(&tree, &top, "LICENSE")?;
    for ((shell, name, _), script) in SHELLS.iter().zip(&contents.completions) {
        tree.write(&format!("{top}/completions/{shell}/{name}"), script)?;
    }
    if !platform.is_windows() {
        return contents.tar(&tree, &top, &out.join(format!("{top}.tar.gz")));
    }
    let mut zip = Command::new("sh");
    zip.args(["-c", r#"find "$0" | sort | zip -qX -@ "$1""#, &top])
        .arg(out.join(format!("{top}.zip")));
    zip.env("TZ", "UTC").env("LC_ALL", "C");
    output(zip.current_dir(tree.settle(&contents.epoch)?)).map(drop)
}
