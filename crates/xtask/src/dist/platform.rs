//! The platforms of a release, and the binary for each.

use std::{
    env::consts::{ARCH, OS},
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::names;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Platform {
    pub target: &'static str,
    /// Node's `process.platform` and `process.arch`.
    pub node: [&'static str; 2],
    pub debian: Option<&'static str>,
    /// What its programs begin with, and the mark of its processor with that mark's offset.
    header: (&'static [u8], usize, &'static [u8]),
}

const ELF: &[u8] = b"\x7fELF";
const MACH_O: &[u8] = b"\xcf\xfa\xed\xfe";

pub const PLATFORMS: [Platform; 5] = [
    Platform {
        target: "x86_64-unknown-linux-gnu",
        node: ["linux", "x64"],
        debian: Some("amd64"),
        header: (ELF, 18, b"\x3e\0"),
    },
    Platform {
        target: "aarch64-unknown-linux-gnu",
        node: ["linux", "arm64"],
        debian: Some("arm64"),
        header: (ELF, 18, b"\xb7\0"),
    },
    Platform {
        target: "x86_64-apple-darwin",
        node: ["darwin", "x64"],
        debian: None,
        header: (MACH_O, 4, b"\x07\0\0\x01"),
    },
    Platform {
        target: "aarch64-apple-darwin",
        node: ["darwin", "arm64"],
        debian: None,
        header: (MACH_O, 4, b"\x0c\0\0\x01"),
    },
    Platform {
        target: "x86_64-pc-windows-msvc",
        node: ["win32", "x64"],
        debian: None,
        header: (b"MZ", 0, b""),
    },
];

impl Platform {
    pub fn host() -> Result<Self> {
        ensure!(
            OS == "linux",
            "packing needs Linux; here, use `cargo install --locked --path crates/cli`"
        );
        Self::named(&format!("{ARCH}-unknown-linux-gnu"))
    }

    fn named(target: &str) -> Result<Self> {
        PLATFORMS.into_iter().find(|platform| platform.target == target).with_context(|| {
            let known = PLATFORMS.map(|platform| platform.target).join(", ");
            format!("{target} is none of a release's targets, which are {known}")
        })
    }

    pub fn is_windows(self) -> bool {
        self.node[0] == "win32"
    }

    pub fn program(self) -> &'static str {
        if self.is_windows() { "flowsmith.exe" } else { "flowsmith" }
    }
}

#[derive(Debug)]
pub struct Binary {
    pub platform: Platform,
    pub path: PathBuf,
}

impl Binary {
    /// Refuses a file that is for another platform, since most of them cannot be tried here.
    pub fn new(platform: Platform, path: PathBuf) -> Result<Self> {
        let mut start = Vec::new();
        File::open(&path)
            .and_then(|file| file.take(32).read_to_end(&mut start))
            .with_context(|| format!("cannot read {}", path.display()))?;
        let (magic, offset, processor) = platform.header;
        ensure!(
            start.starts_with(magic)
                && start.get(offset..).is_some_and(|it| it.starts_with(processor)),
            "{} is no program for {}",
            path.display(),
            platform.target
        );
        Ok(Self { platform, path })
    }

    /// Each `TARGET/flowsmith` in the folder.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let binary = |target: &String| {
            let platform = Platform::named(target)?;
            Self::new(platform, folder.join(target).join(platform.program()))
        };
        names(folder)?.iter().map(binary).collect()
    }
}
