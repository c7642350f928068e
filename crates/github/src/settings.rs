//! Repository settings and branch protection. A plan only ever adds rules: what is stricter already stays.

use flowsmith_actions::github::{Gh, segment};
use flowsmith_failure::Result;
use flowsmith_protocol::rpc::Error;
use serde::Serialize;
use serde_json::{Value, json};

use crate::changed;

const CHECKS: &str = "required_status_checks";
const REVIEWS: &str = "required_pull_request_reviews";
const APPROVALS: &str = "required_approving_review_count";

pub struct WantedSettings {
    /// In place of the default branch.
    pub branch: Option<String>,
    /// In place of the workflow's job.
    pub checks: Vec<String>,
    pub reviews: u8,
    pub squash_only: bool,
    pub protects: bool,
}

#[derive(Debug, Serialize)]
pub struct Settings {
    pub repo: String,
    pub branch: String,
    /// Those that the branch will require.
    pub checks: Vec<String>,
    pub settings: Vec<Change>,
    /// Null if it was not asked for.
    pub protection: Option<Vec<Change>>,
    /// The branch's rules before and after.
    #[serde(skip)]
    rules: [Value; 2],
}

#[derive(Debug, Serialize)]
pub struct Change {
    /// As GitHub's API names it.
    pub name: &'static str,
    pub from: Value,
    pub to: Value,
}

impl Settings {
    pub fn is_empty(&self) -> bool {
        self.settings.is_empty() && self.protection.as_ref().is_none_or(Vec::is_empty)
    }

    pub(crate) async fn plan(gh: &Gh, wanted: &WantedSettings, job: Option<&str>) -> Result<Self> {
        let repo = gh.repo().await?;
        let name = |field| repo[field].as_str().unwrap_or_default().to_owned();
        if repo["permissions"]["admin"] != true {
            return Err(Error::refused(format!(
                "only an administrator of {} may change its settings",
                name("full_name")
            ))
            .hint("`flowsmith github ci` writes the workflow alone."));
        }
        let tidy = [("delete_branch_on_merge", true), ("allow_update_branch", true)];
        let squash = [
            ("allow_squash_merge", true),
            ("allow_merge_commit", false),
            ("allow_rebase_merge", false),
        ];
        let settings = tidy.into_iter().chain(squash.into_iter().filter(|_| wanted.squash_only));
        let settings =
            settings.map(|(name, to)| Change { name, from: repo[name].clone(), to: to.into() });
        let mut plan = Self {
            repo: name("full_name"),
            branch: wanted.branch.clone().unwrap_or_else(|| name("default_branch")),
            checks: Vec::new(),
            settings: settings.filter(|it| it.from != it.to).collect(),
            protection: None,
            rules: Default::default(),
        };
        if wanted.protects {
            let before = plan.rules(gh).await?;
            let own = wanted.checks.iter().map(String::as_str);
            let after = tightened(
                before.clone(),
                own.chain(job.filter(|_| wanted.checks.is_empty())),
                wanted.reviews,
            );
            let changes = facts(&before).into_iter().zip(facts(&after));
            let changes = changes.map(|((name, from), (_, to))| Change { name, from, to });
            plan.protection = Some(changes.filter(|it| it.from != it.to).collect());
            plan.checks = names(&after[CHECKS]["checks"], "context");
            plan.rules = [before, after];
        }
        Ok(plan)
    }

    pub(crate) async fn apply(&self, gh: &Gh) -> Result<()> {
        if self.protection.as_ref().is_some_and(|it| !it.is_empty()) {
            if self.rules(gh).await? != self.rules[0] {
                return Err(changed(&format!("the protection of {}", self.branch)));
            }
            gh.send("PUT", &self.path(), &self.rules[1]).await?;
        }
        if !self.settings.is_empty() {
            gh.send(
                "PATCH",
                "",
                &self.settings.iter().map(|it| (it.name, it.to.clone())).collect(),
            )
            .await?;
        }
        Ok(())
    }

    fn path(&self) -> String {
        format!("branches/{}/protection", segment(&self.branch))
    }

    async fn rules(&self, gh: &Gh) -> Result<Value> {
        match gh.get(&self.path()).await {
            Ok(rules) => Ok(as_request(&rules)),
            Err(error) if error.message.ends_with("Branch not protected") => {
                Ok(as_request(&json!({
                    "allow_force_pushes": {"enabled": true}, "allow_deletions": {"enabled": true},
                })))
            }
            Err(error) if error.message.ends_with("Branch not found") => {
                Err(error
                    .hint(format!("Push {} first, or name another with `--branch`.", self.branch)))
            }
            Err(error) if error.message.contains("Upgrade to") => {
                Err(error.hint("`--no-protection` does the rest without it."))
            }
            Err(error) => Err(error),
        }
    }
}

fn names(list: &Value, key: &str) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(|it| Some(it[key].as_str()?.into())).collect()
}

/// The request that would leave these rules as they are. GitHub gives them in another shape than it takes.
fn as_request(rules: &Value) -> Value {
    let people = |given: &Value| json!({"users": names(&given["users"], "login"), "teams": names(&given["teams"], "slug"), "apps": names(&given["apps"], "slug")});
    let mut request =
        json!({CHECKS: null, REVIEWS: null, "restrictions": null, "enforce_admins": false});
    for (name, rule) in rules.as_object().into_iter().flatten() {
        request[name] = match name.as_str() {
            CHECKS => {
                // Without an app, GitHub would pick one; -1 keeps it open to any.
                let check = |it: &Value| json!({"context": it["context"], "app_id": it["app_id"].as_i64().unwrap_or(-1)});
                let checks = rule["checks"].as_array().into_iter().flatten().map(check);
                json!({"strict": rule["strict"] == true, "checks": checks.collect::<Value>()})
            }
            REVIEWS => {
                let parts =
                    rule.as_object().into_iter().flatten().filter(|(name, _)| *name != "url");
                parts
                    .map(|(name, it)| (name, if it.is_object() { people(it) } else { it.clone() }))
                    .collect()
            }
            "restrictions" => people(rule),
            // It has a request of its own, and this one leaves it alone.
            "required_signatures" => continue,
            _ if rule["enabled"].is_boolean() => rule["enabled"].clone(),
            _ => continue,
        };
    }
    request
}

fn tightened<'a>(mut rules: Value, checks: impl Iterator<Item = &'a str>, reviews: u8) -> Value {
    for name in checks {
        if rules[CHECKS].is_null() {
            rules[CHECKS] = json!({"strict": false, "checks": []});
        }
        let all = rules[CHECKS]["checks"].as_array_mut();
        if let Some(all) = all.filter(|all| all.iter().all(|it| it["context"] != name)) {
            all.push(json!({"context": name}));
        }
    }
    let approvals = rules[REVIEWS][APPROVALS].as_u64().unwrap_or(0).max(reviews.into());
    rules[REVIEWS][APPROVALS] = approvals.into();
    (rules["allow_force_pushes"], rules["allow_deletions"]) = (false.into(), false.into());
    rules
}

/// All that [`tightened`] may change.
fn facts(rules: &Value) -> [(&'static str, Value); 5] {
    [
        (CHECKS, names(&rules[CHECKS]["checks"], "context").into()),
        (REVIEWS, rules[REVIEWS].is_object().into()),
        (APPROVALS, rules[REVIEWS][APPROVALS].as_u64().unwrap_or(0).into()),
        ("allow_force_pushes", (rules["allow_force_pushes"] == true).into()),
        ("allow_deletions", (rules["allow_deletions"] == true).into()),
    ]
}
