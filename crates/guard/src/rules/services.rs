//! Tools that drop a database, tear down what is deployed, or stop the machine.

use super::{Call, Finding, ask, deny};
use crate::{
    holes::named,
    options::{Options, among},
};

/// Whether a framework's or a host's tool is told to empty or drop a database.
fn resets_database(program: &str, words: &[String]) -> bool {
    let has = |list: &str| words.iter().any(|word| among(word, list));
    let says =
        |first: &str, next: &str| words.windows(2).any(|it| it[0] == first && among(&it[1], next));
    // As in `python manage.py` and `pnpm prisma`.
    let is_runner = super::code::is_interpreter(program) || among(program, "pnpm yarn dotnet");
    let script = words.iter().find(|word| is_runner && !word.starts_with('-') && *word != "dlx");
    let tool = script.and_then(|path| path.rsplit('/').next()).unwrap_or(program);
    match tool.split('@').next().unwrap_or(tool) {
        "rails" | "rake" => {
            has("db:drop db:drop:all db:reset db:purge db:migrate:reset db:truncate_all")
        }
        "prisma" => says("migrate", "reset") || has("--force-reset"),
        "manage.py" | "django-admin" | "django" => has("flush reset_db"),
        "artisan" | "sail" => has("migrate:fresh migrate:refresh migrate:reset db:wipe"),
        "console" => has("doctrine:database:drop doctrine:schema:drop"),
        "mix" => has("ecto.drop ecto.reset"),
        "sequelize" | "sequelize-cli" | "typeorm" => has("db:drop schema:drop"),
        "ef" | "sqlx" | "diesel" => says("database", "drop reset"),
        "supabase" => says("db", "reset") && Options::read(words, "").has("--linked --db-url"),
        "heroku" => has("pg:reset"),
        "turso" => says("db", "destroy"),
        "wrangler" => says("d1", "delete"),
        "aws" => {
            says("rds", "delete-db-instance delete-db-cluster") || says("dynamodb", "delete-table")
        }
        _ => false,
    }
}

pub(super) fn judge(call: &Call) -> Option<Finding> {
    let Call { program, words, .. } = *call;
    let has = |list: &str| words.iter().any(|word| among(word, list));
    let last = || words.iter().rfind(|word| !word.starts_with('-')).map(|word| named(word));
    let found = match program {
        "dropdb" => deny(format!("drop the database {} and all its data", last()?)),
        "mysqladmin" | "mariadb-admin" if has("drop") => {
            deny(format!("drop the database {} and all its data", last()?))
        }
        _ if resets_database(program, words) => ask("empty or drop the application's database"),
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
        "docker" | "podman"
            if words.windows(2).any(|it| it[0] == "volume" && among(&it[1], "rm remove")) =>
        {
            ask("delete the data in a container volume")
        }
        "docker" | "podman" | "nerdctl" | "docker-compose" | "podman-compose"
            if has("down") && Options::read(words, "-f -p -t").has("-v --volumes") =>
        {
            ask("delete the data in the project's container volumes")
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
