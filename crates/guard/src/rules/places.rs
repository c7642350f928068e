//! Normalises paths by their text, and knows which of them are too valuable to lose.

use crate::{
    holes::{FOUND, LISTED, OUTPUT, is_hole, named},
    options::among,
};

const SYSTEM: &str = "bin boot dev etc home lib lib32 lib64 libx32 media mnt nix opt proc run sbin \
    snap srv sys usr var Applications Library System Users Volumes private";
const SYSTEM_BELOW: &str = "usr/bin usr/sbin usr/lib usr/lib64 usr/libexec usr/share usr/include \
    usr/local var/lib var/db boot/efi boot/grub System/Library private/etc private/var mnt/c etc/ssh \
    etc/systemd etc/pam.d";
const DATA: &str = "mysql postgresql mongodb redis docker dpkg rpm etcd";
const PERSONAL: &str = ".ssh .gnupg .aws .kube .config .local Documents Desktop Pictures Library";
const KEYS: &str = "id_rsa id_ed25519 id_ecdsa id_* authorized_keys";
const VITAL: &str = "/etc/passwd /etc/shadow /etc/group /etc/sudoers /etc/fstab /bin/sh /bin/bash \
    /usr/bin/bash /proc/sysrq-trigger";
const HISTORY: &str = "objects objects/pack refs refs/heads";
const SCRATCH: &str = "tmp temp build dist out target cache scratch";

/// Where a command runs.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub folder: &'a str,
    pub start: &'a str,
    pub home: &'a str,
    pub branch: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Root,
    System,
    Home,
    /// Keys, settings or documents in a home folder.
    Personal,
    /// The `.git` of the folder that the command starts in, or its commits or branches.
    History,
    /// The folder that the command starts in, or one above it.
    Work,
    /// Another folder that is near the top, or belongs to the system.
    Large,
}

pub(super) struct Place {
    pub kind: Kind,
    /// For a reason, such as "the home folder".
    pub name: String,
    pub reach: Reach,
}

/// How much of a place a path names.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Itself,
    /// As in `folder/*`.
    Contents,
    /// The files that a `find` picks.
    Some,
}

impl Site<'_> {
    pub fn resolve(&self, path: &str) -> String {
        resolve(self.folder, path)
    }

    pub(super) fn place(&self, path: &str) -> Option<Place> {
        if path.is_empty() || path.starts_with(is_hole) {
            return None;
        }
        let full = self.resolve(path);
        let (mut path, mut reach) = (full.as_str(), Reach::Itself);
        while path != "/" {
            let (above, last) = path.rsplit_once('/').unwrap_or((".", path));
            reach = match last {
                _ if last.chars().eq([FOUND]) => Reach::Some,
                _ if is_everything(last) && reach != Reach::Some => Reach::Contents,
                _ => break,
            };
            path = if above.is_empty() { "/" } else { above };
        }
        let kind = self.kind(path)?;
        let name = match kind {
            Kind::Root => "the whole file system".into(),
            Kind::System => format!("the system folder {}", named(path)),
            Kind::Home if path == self.home => "the home folder".into(),
            Kind::Home => format!("the home folder {}", named(path)),
            Kind::History => "the repository's whole history in .git".into(),
            Kind::Work if path == self.start => "the whole working folder".into(),
            Kind::Work if path.contains(is_hole) => "a folder that holds the working folder".into(),
            Kind::Work => format!("{}, which holds the working folder", named(path)),
            Kind::Personal | Kind::Large => format!("the folder {}", named(path)),
        };
        Some(Place { kind, name, reach })
    }

    fn kind(&self, path: &str) -> Option<Kind> {
        let holds = |outer: &str, inner: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let is_work = |path: &str| holds(path, self.start);
        let fits = |pattern: &str, list: &str| list.split(' ').any(|name| matches(pattern, name));
        let (above, last) = path.rsplit_once('/').unwrap_or((".", path));
        let parts: Vec<_> =
            path.strip_prefix('/').map_or(Vec::new(), |it| it.splitn(5, '/').collect());
        Some(match parts[..] {
            [""] => Kind::Root,
            _ if self.is_home(path) => Kind::Home,
            [top] if fits(top, SYSTEM) => Kind::System,
            [top, _] if among(top, SYSTEM) && fits(&path[1..], SYSTEM_BELOW) => Kind::System,
            ["var", "lib", name] | ["var", "lib", name, "data"] if among(name, DATA) => {
                Kind::System
            }
            _ if self.is_home(above) && fits(last, PERSONAL) => Kind::Personal,
            _ if last == ".git" && is_work(above) => Kind::History,
            _ if let Some((work, inner)) = path.rsplit_once("/.git/")
                && is_work(work)
                && fits(inner, HISTORY) =>
            {
                Kind::History
            }
            _ if is_work(path) => Kind::Work,
            _ if holds(self.start, path)
                && self.start.matches('/').count() > 1
                && !self.is_home(self.start) =>
            {
                return None;
            }
            [top] if top == "tmp" || !(among(top, SCRATCH) || top.contains([OUTPUT, '.'])) => {
                Kind::Large
            }
            ["var" | "mnt" | "media" | "srv" | "Volumes", name] if !among(name, SCRATCH) => {
                Kind::Large
            }
            ["etc" | "boot" | "bin" | "sbin" | "lib" | "lib64" | "System", ..] => Kind::Large,
            ["usr", "bin" | "sbin" | "lib", _] | ["usr", "local", "bin" | "lib"] => Kind::Large,
            ["var", "lib", _] => Kind::Large,
            ["var", "lib", name, ..] if among(name, DATA) => Kind::Large,
            _ if self.is_home(above) && !last.contains(['.', OUTPUT]) && !among(last, SCRATCH) => {
                Kind::Large
            }
            _ => return None,
        })
    }

    fn is_home(&self, path: &str) -> bool {
        let user = path.strip_prefix("/home/").or_else(|| path.strip_prefix("/Users/"));
        path == self.home || path == "/root" || user.is_some_and(|user| !user.contains('/'))
    }

    /// Whether the machine or its owner's access depends on this file.
    pub(super) fn is_vital(&self, path: &str) -> bool {
        let key = path.rsplit_once("/.ssh/").filter(|(home, _)| self.is_home(home));
        among(path, VITAL)
            || path.starts_with("/boot/vmlinu")
            || key.is_some_and(|(_, name)| among(name, KEYS))
    }
}

/// Whether a pattern takes in all that a folder holds, or all that is hidden in it.
fn is_everything(name: &str) -> bool {
    let is_open = name.ends_with('*') && name.chars().all(|letter| "*?.[!^]".contains(letter));
    is_open
        || among(name, "[a-z]* [A-Za-z]* [a-zA-Z]*")
        || (name.starts_with("!(") && name.ends_with(')'))
}

/// The path without `.`, `..` and doubled slashes. It stays relative if `folder` is.
pub(crate) fn resolve(folder: &str, path: &str) -> String {
    let Some((before, listed)) = path.split_once(LISTED) else { return join(folder, path) };
    // Names that are put under another folder than their own are only some of what it holds.
    let (under, listed) = (join(folder, before), join(folder, listed));
    let is_own =
        listed.strip_prefix(under.trim_end_matches('/')).is_some_and(|it| it.starts_with("/*"));
    if before.is_empty() || is_own { listed } else { join(folder, &format!("{before}{OUTPUT}")) }
}

fn join(folder: &str, path: &str) -> String {
    let folder = if path.starts_with('/') { "/" } else { folder };
    let is_absolute = folder.starts_with('/');
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if is_absolute || parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    match parts.join("/") {
        path if is_absolute => format!("/{path}"),
        path if path.is_empty() => ".".into(),
        path => path,
    }
}

/// Whether a glob matches a short name. A class in brackets counts as any one character.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.as_bytes(), name.as_bytes());
    let (mut at, mut read, mut star) = (0, 0, None);
    while read < name.len() {
        let class = || pattern[at..].iter().take(64).position(|byte| *byte == b']');
        match pattern.get(at) {
            Some(b'*') => {
                at += 1;
                star = Some((at, read));
            }
            Some(b'[') if let Some(length) = class() => (at, read) = (at + length + 1, read + 1),
            Some(byte) if *byte == b'?' || *byte == name[read] => (at, read) = (at + 1, read + 1),
            _ => {
                let Some((after, from)) = star else { return false };
                (at, read, star) = (after, from + 1, Some((after, from + 1)));
            }
        }
    }
    pattern[at..].iter().all(|byte| *byte == b'*')
}
