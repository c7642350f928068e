//! Tells which repository is meant, without asking any server.

use std::{ffi::OsStr, fmt, path::Path};

use flowsmith_host::{Launch, find_program};
use flowsmith_protocol::rpc::Error;
use url::Url;

use crate::{Reach, Result};

const GITHUB: &str = "github.com";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Place {
    pub host: String,
    pub owner: String,
    pub name: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

impl Place {
    /// `OWNER/NAME`, `HOST/OWNER/NAME` or a remote's address.
    fn parse(text: &str, usual_host: &str) -> Option<Self> {
        let url = match text.split_once(':') {
            Some((_, rest)) if rest.starts_with("//") => text.into(),
            Some((host, path)) => format!("ssh://{host}/{}", path.trim_start_matches('/')),
            None if text.starts_with(['/', '.']) => return None,
            None if text.matches('/').count() == 1 => format!("https://{usual_host}/{text}"),
            None => format!("https://{text}"),
        };
        let url = Url::parse(&url).ok()?;
        let (owner, name) = url.path().trim_matches('/').split_once('/')?;
        let name = name.strip_suffix(".git").unwrap_or(name);
        let host = url.host_str()?.to_lowercase();
        let is_name = |it: &str| {
            it.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
                && !it.trim_matches('.').is_empty()
        };
        let is_whole = [&*host, owner, name].into_iter().all(is_name) && !host.starts_with('-');
        let host = if host.ends_with(".github.com") { GITHUB.into() } else { host };
        is_whole.then(|| Self { host, owner: owner.into(), name: name.into() })
    }

    /// Where `gh` sends requests about it.
    pub fn api(&self) -> String {
        match self.host.as_str() {
            "github.localhost" => format!("http://api.github.localhost/repos/{self}"),
            host if host == GITHUB || host.ends_with(".ghe.com") => {
                format!("https://api.{host}/repos/{self}")
            }
            host => format!("https://{host}/api/v3/repos/{self}"),
        }
    }

    /// `gh` gives an enterprise token to any host, so a value may only name one that the person already uses.
    pub async fn find(reach: &Reach, given: Option<&str>) -> Result<Self> {
        let usual = reach.env.get(OsStr::new("GH_HOST")).and_then(|it| it.to_str());
        let usual = usual.filter(|it| !it.is_empty()).unwrap_or(GITHUB).to_lowercase();
        let Some(given) = given else { return Self::of_project(reach, &usual).await };
        let place = Self::at(reach, given, &usual).await.ok_or_else(|| {
            Error::invalid(format!("{given:?} names no repository on GitHub"))
                .hint("Write it as OWNER/NAME, or as its address.")
        })?;
        if [GITHUB, &usual].contains(&&*place.host) {
            return Ok(place);
        }
        for (_, address) in remotes(reach).await {
            if Self::at(reach, &address, &usual).await.is_some_and(|it| it.host == place.host) {
                return Ok(place);
            }
        }
        Err(Error::refused(format!(
            "{} is not the host of any of the project's remotes",
            place.host
        ))
        .hint("Name it in GH_HOST if it is your GitHub Enterprise server."))
    }

    /// The choice of `gh repo set-default`, or else `origin`, or else the only remote.
    async fn of_project(reach: &Reach, usual_host: &str) -> Result<Self> {
        let remotes = remotes(reach).await;
        let chosen = ["config", "--get-regexp", r"^remote\..*\.gh-resolved$"];
        let chosen = git(reach, &reach.project, &chosen).await.unwrap_or_default();
        let chosen =
            chosen.lines().find_map(|it| it.strip_prefix("remote.")?.split_once(".gh-resolved "));
        let (name, resolved) = chosen.unwrap_or(("origin", "base"));
        let only = remotes.first().filter(|_| remotes.len() == 1);
        let project = reach.project.display();
        let hint = "Add a remote on GitHub as `origin`. A workflow's step can name one as `repo: OWNER/NAME`.";
        let (name, address) =
            (remotes.iter().find(|it| it.0 == name).or(only)).ok_or_else(|| {
                Error::refused(format!("{project} has no remote `origin`")).hint(hint)
            })?;
        let place = Self::at(reach, address, usual_host).await.filter(|_| address.contains(':'));
        let place = place.ok_or_else(|| {
            Error::refused(format!("the remote {name} of {project} is not on GitHub")).hint(hint)
        })?;
        Ok(Self::parse(resolved, &place.host).unwrap_or(place))
    }

    /// Sees through an alias in the person's SSH settings.
    async fn at(reach: &Reach, address: &str, usual_host: &str) -> Option<Self> {
        let place = Self::parse(address, usual_host)?;
        let is_ssh = address.contains(':') && !address.starts_with("http");
        if !is_ssh || [GITHUB, usual_host].contains(&&*place.host) {
            return Some(place);
        }
        let said =
            output(reach, "ssh", Path::new("/"), &["-G", &place.host]).await.unwrap_or_default();
        let host = said.lines().find_map(|line| line.strip_prefix("hostname "));
        host.and_then(|host| Self::parse(&format!("{host}/{place}"), usual_host)).or(Some(place))
    }
}

/// Those of the person's checkout, which no step can change.
async fn remotes(reach: &Reach) -> Vec<(String, String)> {
    let said = git(reach, &reach.project, &["remote", "-v"]).await.unwrap_or_default();
    let all = said.lines().filter_map(|line| line.split_once(" (fetch)")?.0.split_once('\t'));
    all.map(|(name, address)| (name.into(), address.into())).collect()
}

/// The answer to a question that only reads refs or settings, and so runs nothing of the repository's.
pub async fn git(reach: &Reach, folder: &Path, args: &[&str]) -> Option<String> {
    output(reach, "git", folder, args).await
}

async fn output(reach: &Reach, program: &str, folder: &Path, args: &[&str]) -> Option<String> {
    let launch = Launch::new(find_program(program, &reach.env)?, folder, reach.env.clone());
    let output = reach.host.output(launch.args(args), b"", 1 << 20).await.ok()?;
    output.exit.success().then(|| String::from_utf8_lossy(output.stdout.trim_ascii()).into())
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn each_form_of_address_leads_to_its_api() {
        let api = |text| Place::parse(text, GITHUB).map(|place| place.api());
        for text in [
            "acme/api",
            "GitHub.com/acme/api",
            "https://ada:secret@www.github.com/acme/api.git/",
            "git@github.com:acme/api.git",
            "ssh://git@ssh.github.com:443/acme/api",
        ] {
            assert_eq!(api(text).unwrap(), "https://api.github.com/repos/acme/api", "{text}");
        }
        assert_eq!(api("git@git.example:a/b").unwrap(), "https://git.example/api/v3/repos/a/b");
        for text in ["api", "../api.git", "/srv/a/b", "acme/..", "a/b/c/d", "{owner}/x", "-oX:a/b"]
        {
            assert_eq!(api(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn a_repository_is_two_plain_parts_of_a_path(text in "(https://h/|git@h:)?[a.?#%{:页 -]{0,4}/[b./?#]{0,4}") {
            if let Some(place) = Place::parse(&text, GITHUB) {
                let url = Url::parse(&place.api()).unwrap();
                let end = format!("/repos/{}/{}", place.owner, place.name);
                prop_assert!(url.path().ends_with(&end) && end.matches('/').count() == 3);
            }
        }
    }
}
