//! Tools that drop a database, tear down what is deployed, or stop the machine.

use super::{Call, Finding, ask, deny};
use crate::{
    holes::named,
    options::{Options, among},
};

pub(super) fn judge(call: &Call) -> Option<Finding> {
    let Call { program, words, .. } = *call;
    let has = |list: &str| words.iter().any(|word| among(word, list));
    let last = || words.iter().rfind(|word| !word.starts_with('-')).map(|word| named(word));
    let found = match program {
        "dropdb" => deny(format!("drop the database {} and all its data", last()?)),
        "mysqladmin" | "mariadb-admin" if has("drop") => {
            deny(format!("drop the database {} and all its data", last()?))
        }
        "rails" | "rake" if has("db:drop db:reset db:purge") => {
            ask("drop the application's database")
        }
        "prisma" if (has("migrate") && has("reset")) || has("--force-reset") => {
            ask("drop the application's database")
        }
        "terraform" | "tofu" | "terragrunt" | "pulumi" | "cdk"
            if has("destroy -destroy") && !has("plan") =>
        {
            ask("destroy the deployed infrastructure")
        }
        "kubectl" | "oc" if has("delete") && has("namespace namespaces ns pv pvc --all -A") => {
            ask("delete a namespace, a volume or all resources of a kind in the cluster")
        }
        "docker" | "podman" if has("prune") && has("volume --volumes") => {
            ask("delete the data in every unused container volume")
        }
        "aws"
            if has("s3")
                && ((has("rb") && has("--force")) || (has("rm") && has("--recursive"))) =>
        {
            ask("delete every object under a path in S3")
        }
        "gh" if words.starts_with(&["repo".into(), "delete".into()]) => {
            ask("delete a repository on GitHub")
        }
        "crontab" if Options::read(words, "-u").has("-r") => {
            ask("delete all of the user's cron jobs")
        }
        "kill" if words.len() > 1 && words.last()? == "-1" => ask("end every process of this user"),
        "shutdown" | "reboot" | "halt" | "poweroff" if !has("-c") => ask("stop the machine"),
        "systemctl" if has("reboot poweroff halt") => ask("stop the machine"),
        _ => None,
    };
    let is_trial =
        |word: &String| word.starts_with("--dry") || among(word, "--help -help --version");
    found.filter(|_| !words.iter().any(is_trial))
}
