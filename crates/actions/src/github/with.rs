//! The values that only GitHub has: commits, repositories, and the numbers of issues and pull requests.

use flowsmith_protocol::rpc::Error;

use super::{Gh, With};
use crate::{Reach, Result, given::whole};

impl With {
    pub(super) fn above_zero(&self, name: &str) -> Result<Option<u64>> {
        self.parsed(name, "a number above 0", number)
    }

    pub(super) fn commit(&self) -> Result<Option<String>> {
        let is_hash = |it: &str| it.len() >= 7 && it.bytes().all(|byte| byte.is_ascii_hexdigit());
        self.parsed("commit", "a commit's hash", |word| is_hash(word).then(|| word.into()))
    }

    pub(super) async fn repo(&self, reach: &Reach) -> Result<Gh> {
        Gh::open(reach, self.word("repo").as_deref()).await
    }

    /// The issue or pull request under the first of `names` that is given. An address names its repository too.
    pub(super) async fn target(&self, reach: &Reach, names: [&str; 2]) -> Result<(Gh, u64)> {
        let given = names.into_iter().find_map(|name| Some((name, self.word(name)?)));
        let (name, given) =
            given.ok_or_else(|| Error::invalid(format!("`{}` is missing or empty", names[0])))?;
        let (repo, number) = reference(&given).ok_or_else(|| {
            Error::invalid(format!("`{name}` must be a number or an address, not {given:?}"))
        })?;
        let gh = match repo {
            Some(repo) => Gh::open(reach, Some(&repo)).await?,
            None => self.repo(reach).await?,
        };
        Ok((gh, number))
    }
}

fn number(text: &str) -> Option<u64> {
    whole(text.strip_prefix('#').unwrap_or(text)).filter(|it| *it > 0)
}

/// `42`, `#42`, `acme/api#42` or a web address.
fn reference(text: &str) -> Option<(Option<String>, u64)> {
    if let Some(number) = number(text) {
        return Some((None, number));
    }
    let Ok(url) = url::Url::parse(text) else {
        let (repo, last) = text.split_once('#')?;
        return Some((Some(repo.into()), number(last)?));
    };
    let parts: Vec<_> = url.path_segments()?.collect();
    let [owner, name, "issues" | "pull", last, ..] = parts[..] else { return None };
    Some((Some(format!("{}/{owner}/{name}", url.host_str()?)), number(last)?))
}
