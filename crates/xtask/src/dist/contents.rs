//! What every package holds beside the binary, and the tree in which one is laid out.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::{VERSION, given, notices, output, platform::Platform};
use crate::ROOT;

/// Each shell, the name by which it looks for the script, and where it does so on Debian.
pub const SHELLS: [(&str, &str, Option<&str>); 5] = [
    ("bash", "flowsmith", Some("bash-completion/completions")),
    ("zsh", "_flowsmith", Some("zsh/vendor-completions")),
    ("fish", "flowsmith.fish", Some("fish/vendor_completions.d")),
    ("elvish", "flowsmith.elv", None),
    ("powershell", "_flowsmith.ps1", None),
];

pub struct Contents {
    /// In the order of [`SHELLS`].
    pub completions: Vec<String>,
    pub help: String,
    pub notices: String,
    /// The date of every file, in seconds, so that the same binaries give the same packages.
    pub epoch: String,
    pub fast: bool,
    /// Where trees are made.
    pub stage: PathBuf,
}

impl Contents {
    pub fn gather(
        program: &Path,
        platforms: &[Platform],
        stage: &Path,
        fast: bool,
    ) -> Result<Self> {
        let ask = |words: &[&str]| output(Command::new(program).args(words).env_clear());
        let version = ask(&["--version"])?;
        let version = version.trim();
        ensure!(
            version == format!("flowsmith {VERSION}"),
            "the binary is {version}, and this checkout is {VERSION}"
        );
        let epoch = match given("SOURCE_DATE_EPOCH") {
            Some(epoch) => epoch.display().to_string(),
            None => output(Command::new("git").args(["-C", ROOT, "log", "-1", "--format=%ct"]))
                .context("outside a git checkout, set SOURCE_DATE_EPOCH")?,
        };
        Ok(Self {
            completions: SHELLS
                .iter()
                .map(|(shell, ..)| ask(&["completions", shell]))
                .collect::<Result<_>>()?,
            help: ask(&["--help"])?,
            notices: notices::text("Cargo.toml", "flowsmith", platforms)?,
            epoch: epoch.trim().into(),
            fast,
            stage: stage.into(),
        })
    }

    pub fn tree(&self) -> Result<Tree> {
        Ok(Tree(tempfile::tempdir_in(&self.stage)?))
    }

    /// Puts the manual and the notices in a folder. The licence has a name of its own on Debian.
    pub fn documents(&self, tree: &Tree, folder: &str, licence: &str) -> Result<()> {
        tree.write(&format!("{folder}/{}", notices::FILE), &self.notices)?;
        tree.copy(&format!("{folder}/{licence}"), Path::new(ROOT).join("LICENSE"))?;
        let mut manual = ignore::WalkBuilder::new(Path::new(ROOT).join("docs"));
        for name in super::names(Path::new(ROOT))?.iter().filter(|name| name.starts_with("README"))
        {
            manual.add(Path::new(ROOT).join(name));
        }
        for entry in manual.build() {
            let file = entry?.into_path();
            if file.is_file() {
                tree.copy(&format!("{folder}/{}", file.strip_prefix(ROOT)?.display()), &file)?;
            }
        }
        Ok(())
    }

    /// Writes the tree's folder `top` as a `.tar.gz`.
    pub fn tar(&self, tree: &Tree, top: &str, file: &Path) -> Result<()> {
        let gzip = if self.fast { "gzip -n1" } else { "gzip -n9" };
        let mut tar = Command::new("tar");
        tar.args(["--create", "--sort=name", "--owner=0", "--group=0", "--numeric-owner"]);
        tar.args(["--use-compress-program", gzip, "--file"]).arg(file).arg(top);
        output(tar.current_dir(tree.settle(&self.epoch)?)).map(drop)
    }
}

pub struct Tree(TempDir);

impl Tree {
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        Ok(fs::write(self.place(name)?, bytes)?)
    }

    pub fn copy(&self, name: &str, from: impl AsRef<Path>) -> Result<()> {
        self.copy_with(name, from.as_ref(), 0o644)
    }

    pub fn program(&self, name: &str, from: impl AsRef<Path>) -> Result<()> {
        self.copy_with(name, from.as_ref(), 0o755)
    }

    /// Takes this machine's umask and clock out of the tree, and gives its path.
    pub fn settle(&self, epoch: &str) -> Result<&Path> {
        output(Command::new("chmod").args(["-R", "u=rwX,go=rX,a-s"]).arg(self.path()))?;
        let touch = ["-exec", "touch", &format!("--date=@{epoch}"), "{}", "+"];
        output(Command::new("find").arg(self.path()).args(touch))?;
        Ok(self.path())
    }

    fn copy_with(&self, name: &str, from: &Path, mode: u32) -> Result<()> {
        let file = self.place(name)?;
        fs::copy(from, &file).with_context(|| format!("cannot copy {}", from.display()))?;
        Ok(fs::set_permissions(file, fs::Permissions::from_mode(mode))?)
    }

    fn place(&self, name: &str) -> Result<PathBuf> {
        let file = self.path().join(name);
        fs::create_dir_all(file.parent().expect("it is inside the tree"))?;
        Ok(file)
    }
}
