//! The Debian package. It holds only files: installing or removing it runs nothing, and touches no home folder.

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use anyhow::{Context, Result, bail};
use regex::Regex;

use super::{
    VERSION,
    contents::{Contents, SHELLS},
    given, output,
    platform::Binary,
};
use crate::ROOT;

const DOCS: &str = "usr/share/doc/flowsmith";
const MANUAL: &str = "usr/share/man/man1/flowsmith.1";

pub fn name(architecture: &str) -> String {
    format!("flowsmith_{VERSION}_{architecture}.deb")
}

/// Does nothing for a platform that Debian does not run on.
pub fn pack(contents: &Contents, binary: &Binary, out: &Path) -> Result<()> {
    let Some(architecture) = binary.platform.debian else { return Ok(()) };
    let tree = contents.tree()?;
    let inside = |line: &str| {
        output(Command::new("sh").args(["-ec", line]).env("LC_ALL", "C").current_dir(tree.path()))
    };
    // To dpkg, only a tilde makes a pre-release older than its release.
    let version = VERSION.replace('-', "~");
    let address = given("DEBEMAIL").map(|address| format!(" <{}>", address.display()));
    let maintainer = format!("The Flowsmith authors{}", address.unwrap_or_default());

    tree.program("usr/bin/flowsmith", &binary.path)?;
    contents.documents(&tree, DOCS, "copyright")?;
    for ((_, name, folder), script) in SHELLS.iter().zip(&contents.completions) {
        if let Some(folder) = folder {
            tree.write(&format!("usr/share/{folder}/{name}"), script)?;
        }
    }
    let date = output(Command::new("date").args(["-uR", &format!("--date=@{}", contents.epoch)]))?;
    let entry = format!("flowsmith ({version}) unstable; urgency=medium\n\n  * Release {VERSION}.");
    tree.write(&format!("{DOCS}/changelog"), format!("{entry}\n\n -- {maintainer}  {date}"))?;
    tree.write(MANUAL, manual_page(&contents.help))?;
    inside(&format!("gzip -n9 {DOCS}/changelog {MANUAL}"))?;

    let mut readelf = Command::new("readelf");
    readelf.args(["--dynamic", "--version-info", "--wide"]).arg(&binary.path).env("LC_ALL", "C");
    let control = fs::read_to_string(Path::new(ROOT).join("packaging/debian/control"))?
        .replace("@VERSION@", &version)
        .replace("@ARCHITECTURE@", architecture)
        .replace("@SIZE@", inside("du -sk --apparent-size usr | cut -f1")?.trim())
        .replace("@LIBRARIES@", &libraries(&output(&mut readelf)?)?)
        .replace("@MAINTAINER@", &maintainer);
    tree.write("DEBIAN/control", control)?;
    inside("find usr -type f -print0 | sort -z | xargs -0 md5sum > DEBIAN/md5sums")?;

    let mut dpkg = Command::new("dpkg-deb");
    dpkg.args(["--root-owner-group", if contents.fast { "-Znone" } else { "-Zxz" }, "--build"]);
    dpkg.arg(tree.settle(&contents.epoch)?).arg(out.join(name(architecture)));
    output(dpkg.env("SOURCE_DATE_EPOCH", &contents.epoch)).map(drop)
}

/// The packages that a binary links to, from what `readelf` says. `dpkg-shlibdeps` knows only this machine's processor.
fn libraries(readelf: &str) -> Result<String> {
    let glibc = Regex::new(r"Name: GLIBC_2\.(\d+)")?;
    let minor = glibc.captures_iter(readelf).filter_map(|it| it[1].parse::<u32>().ok()).max();
    let minor = minor.context("the binary is not linked to glibc")?;
    let mut packages = BTreeMap::new();
    for needed in Regex::new(r"\(NEEDED\).*\[(.+)\]")?.captures_iter(readelf) {
        match needed[1].split(['.', '-']).next() {
            Some("libc" | "libm" | "libdl" | "libpthread" | "librt" | "libutil" | "ld") => {
                packages.insert("libc6", format!("libc6 (>= 2.{minor})"))
            }
            Some("libgcc_s") => packages.insert("libgcc-s1", "libgcc-s1".into()),
            _ => bail!("the binary needs {}; name its Debian package in {}", &needed[1], file!()),
        };
    }
    Ok(Vec::from_iter(packages.into_values()).join(", "))
}

/// The program's own help, as roff.
fn manual_page(help: &str) -> String {
    let escaped = help.replace('\\', r"\e").replace('-', r"\-").replace('`', r"\(ga");
    let (about, rest) = escaped.split_once('\n').unwrap_or((&escaped, ""));
    let lines: String = rest.trim().lines().map(|line| format!("\\&{line}\n")).collect();
    format!(
        ".TH FLOWSMITH 1 \"\" \"flowsmith {VERSION}\"\n.SH NAME\nflowsmith \\- {about}\n\
         .SH DESCRIPTION\n.nf\n{lines}.fi\n.SH SEE ALSO\n/{DOCS}/README.md\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINKED: &str = " 0x01 (NEEDED)  Shared library: [libgcc_s.so.1]
 0x01 (NEEDED)  Shared library: [libm.so.6]
 0x01 (NEEDED)  Shared library: [ld-linux-aarch64.so.1]
  0x0010:   Name: GLIBC_2.9  Flags: none  Version: 2
  0x0020:   Name: GLIBC_2.35  Flags: none  Version: 3
  0x0030:   Name: GLIBC_2.2.5  Flags: none  Version: 4
";

    #[test]
    fn it_depends_on_the_newest_glibc_that_the_binary_uses() {
        assert_eq!(libraries(LINKED).unwrap(), "libc6 (>= 2.35), libgcc-s1");
    }

    #[test]
    fn a_library_without_a_known_package_is_refused() {
        let linked = format!("{LINKED} 0x01 (NEEDED)  Shared library: [libssl.so.3]\n");
        assert!(libraries(&linked).unwrap_err().to_string().contains("needs libssl.so.3"));
    }
}
