//! What all the actions share: which repository, whose token, rate limits and errors.

use flowsmith_protocol::Permit;

use super::*;

const REPO: &str = "GET /repos/acme/api";

#[tokio::test]
async fn a_short_rate_limit_is_waited_out_and_a_long_one_is_named_with_its_end() {
    let site = Site::new();
    site.hub.fail(REPO, Fault::SecondaryLimit { seconds: 1 });
    assert_eq!(site.data("repo", json!({"fields": "name"})).await, json!({"name": "api"}));
    assert_eq!(site.count(REPO), 2);

    site.hub.fail(REPO, Fault::RateLimit { seconds: 3000 });
    let before = jiff::Timestamp::now().as_second();
    let message = site.run("repo", json!({})).await.unwrap_err().message;
    let end = message.strip_prefix("GitHub's rate limit is used up until ").unwrap();
    assert!(end.parse::<jiff::Timestamp>().unwrap().as_second() >= before + 3000, "{message}");
    site.hub.fail(REPO, Fault::SecondaryLimit { seconds: 600 });
    site.fails("repo", json!({}), "rate limit is used up until").await;
    assert_eq!(site.count(REPO), 4);
}

#[tokio::test]
async fn after_a_servers_error_a_read_is_repeated_and_a_write_is_not() {
    let site = Site::new();
    site.hub.issue("Paging", "");
    site.hub.fail(REPO, Fault::Status(502));
    assert_eq!(site.data("repo", json!({})).await["default_branch_ref"], json!({"name": "main"}));
    site.hub.fail("POST", Fault::Lost);
    site.fails("comment", json!({"issue": 1, "body": "hi"}), "answered 502").await;
    assert_eq!(site.hub.comments(1), ["hi"]);
}

#[tokio::test]
async fn errors_name_their_cause_and_a_next_step() {
    let mut site = Site::new();
    site.hub.issue("Paging", "");
    site.fails("issue", json!({"issue": 9}), "issues/9: Not Found Check the name").await;
    site.fails("edit", json!({"issue": 1, "title": "x".repeat(300)}), "title is too long").await;
    site.fails("issue", json!({"issue": "--web"}), "must be a number or an address").await;
    site.fails("issue", json!({"issue": 1, "fields": ["titel"]}), "no field \"titel\"").await;
    site.fails("merge", json!({"pr": 1, "method": "ff"}), "one of squash, merge, rebase").await;
    site.set("GH_TOKEN", "expired");
    site.fails("repo", json!({}), "Bad credentials Sign in again").await;
    site.set("GH_TOKEN", "");
    site.fails("repo", json!({}), "gh auth login").await;
    site.set("PATH", "/nowhere");
    site.fails("repo", json!({}), "`gh`, which is not installed").await;
}

#[tokio::test]
async fn the_repository_is_the_one_named_or_ghs_default_or_origin() {
    let site = Site::new();
    let web = site.hub.another("web");
    web.issue("Of web", "");
    let name = async |with| site.data("repo", with).await["name"].clone();
    site.sh(&format!("git remote add other {}", web.remote()));
    assert_eq!(name(json!({"repo": null})).await, "api");
    assert_eq!(name(json!({"repo": "acme/web"})).await, "web");
    for issue in [format!("{}#issuecomment-1", web.url(1)), "acme/web#1".into()] {
        assert_eq!(
            site.data("issue", json!({"issue": issue, "fields": "title"})).await["title"],
            "Of web"
        );
    }
    site.sh("git config remote.other.gh-resolved base");
    assert_eq!(name(json!({})).await, "web");
    site.sh("git remote remove other; git remote set-url origin ../api");
    site.fails("repo", json!({}), "is not on GitHub").await;
}

#[tokio::test]
async fn no_request_leaves_the_steps_scope_or_the_projects_hosts() {
    let mut site = Site::new();
    site.fails("issue", json!({"issue": "http://other.localhost/a/b/issues/1"}), "is not the host")
        .await;
    let only = |entry: &str| {
        Permit([(Capability::Shell, vec![]), (Capability::Net, vec![vec![entry.into()]])].into())
    };
    site.reach.permit = only("http://api.github.localhost/repos/acme/web");
    site.fails("repo", json!({}), "api.github.localhost").await;
    assert_eq!(site.hub.requests(), [""; 0]);
    site.reach.permit = only("api.github.localhost");
    assert_eq!(site.data("repo", json!({})).await["viewer_permission"], "ADMIN");
}

#[tokio::test]
async fn a_step_can_give_gh_a_token_and_cannot_steer_it() {
    let mut site = Site::new();
    site.sh("mkdir own; printf '#!/bin/sh\\nexit 9' > own/gh; chmod +x own/gh");
    let [token, path] =
        ["GH_TOKEN", "PATH"].map(|name| site.reach.env[&std::ffi::OsString::from(name)].clone());
    site.set("GH_TOKEN", "expired");
    site.set("PATH", format!("own:{}", path.display()));
    site.set("GH_FORCE_TTY", "1");
    site.set("CLICOLOR_FORCE", "1");
    site.reach.variables =
        vec![("GH_TOKEN".into(), token), ("http_proxy".into(), "http://127.0.0.1:0".into())];
    assert_eq!(site.data("repo", json!({})).await["name_with_owner"], "acme/api");
}

#[tokio::test]
async fn a_remote_behind_an_ssh_alias_is_found() {
    let mut site = Site::new();
    site.sh(r#"mkdir .git/bin; git remote set-url origin git@work:acme/api.git
        printf '#!/bin/sh\ntest "$*" = "-G work" && echo hostname github.localhost' > .git/bin/ssh
        chmod +x .git/bin/ssh"#);
    site.set("PATH", site.sh("echo \"$PWD/.git/bin:$PATH\""));
    assert_eq!(site.data("repo", json!({})).await["name_with_owner"], "acme/api");
}
