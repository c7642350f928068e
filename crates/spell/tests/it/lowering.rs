use expect_test::{Expect, expect};

use crate::*;

/// Compares the steps, without the lines that every spell and every command has.
#[track_caller]
fn check(steps: &str, expected: Expect) {
    let yaml = converted(&format!("steps:\n{steps}"));
    let usual = ["name: spell", "isolation: none", "steps:", "    shell: bash", "    timeout: 30s"];
    let lines: Vec<_> =
        yaml.lines().filter(|line| !usual.contains(line)).map(|it| &it[2..]).collect();
    expected.assert_eq(&lines.join("\n"));
}

#[test]
fn a_spell_is_told_from_a_workflow() {
    for (text, expected) in [
        ("steps: [{id: a, type: bash, config: {command: ls}}]", true),
        ("Steps: [{Name: a, Command: ls}]", true),
        (r#"{"name": "x", "steps": [{"id": "a", "type": "wait"}]}"#, true),
        ("arguments: {}", true),
        ("steps: [{id: a, run: ls}]", false),
        // A slip in a workflow must not move it out of its worktree.
        ("steps: [{id: a, run: ls}, {id: b, command: ls}]", false),
        ("isolation: worktree\nsteps: [{id: b, command: ls}]", false),
        ("stages: [develop]", false),
        ("[1]", false),
    ] {
        assert_eq!(is_spell(&tree(text)), expected, "{text}");
    }
}

#[test]
fn the_top_level_is_carried_over() {
    let spell = "\
name: Nightly
abbreviation: n
version: 1.0
mofloLevel: hooks
sandbox: { required: true }
budget: { maxModelInvocations: 3, maxWallClockMs: 90000, dailyModelInvocations: 30 }
schedule: { cron: '0 2 1 * 1', enabled: false, args: { env: test } }
arguments:
  tag: { type: string, default: 1.10, required: true }
  env: { type: string, required: true, enum: [test, live], description: Where }
  files: { type: 'string[]' }
  count: { default: 2 }
steps:
  - id: a
    type: bash
    description: Says it
    retry: { attempts: 9, backoffMs: 10000 }
    config: { command: 'echo {tag} {args.files.0} {env.HOME} ${HOME}', timeout: 1500 }
";
    expect![[r#"
        name: Nightly
        abbreviation: "n"
        isolation: none
        sandbox: required
        args:
          tag:
            type: string
            default: "1.10"
          env:
            type: string
            description: Where
            required: true
            options:
              - test
              - live
          files:
            type: list
            required: false
          count:
            type: number
            default: 2
        budget:
          turns: 3
          minutes: 1.5
          daily_turns: 30
        schedule:
          cron: 0 2 1 * 1
          days: both
          enabled: false
          args:
            env: test
        steps:
          - id: a
            run: echo {{ args.tag }} {{ args.files[0] }} {{ env.HOME }} ${HOME}
            shell: bash
            timeout: 1500ms
            retry:
              max: 3
              delay: 10s
              growth: 2
              max_delay: 30s
    "#]]
    .assert_eq(&converted(spell));
    assert_eq!(warned(spell), "");
}

#[test]
fn a_file_as_people_save_it_gives_the_same_plan() {
    let clean = "name: x\nsteps:\n  - id: a\n    type: bash\n    continueOnError: true\n    config:\n      command: |\n        ls\n        pwd\n      timeout: 2000\n";
    let json = r#"{"name": "x", "steps": [{"id": "a", "type": "bash", "output": null, "continueOnError": true,
        "config": {"command": "ls\npwd\n", "timeout": 2000.0}}]}"#;
    for other in [
        format!("\u{feff}\r\n{}", clean.replace('\n', "\r\n")),
        clean.replace("type: bash", "Type: Bash").replace("steps", "STEPS").replace("true", "TRUE"),
        clean.replace("continueOnError", "continue_on_error").replace("2000", "'2000'"),
        clean.replace("2000", "2s").replace("    type", "\n    x-owner: me\n    type"),
        json.into(),
    ] {
        assert_eq!(plan(&other), Ok(plan(clean).unwrap()), "{other}");
    }
}

#[test]
fn the_short_form_runs_in_the_order_of_its_dependencies() {
    check(
        "- { name: Ship it, command: 'echo {build.stdout}', depends_on: [build] }\n- { name: build, command: make }",
        expect![[r#"
            - id: build
              run: make
            - id: Ship-it
              title: Ship it
              run: echo {{ (steps.build.output | trim) }}
              depends_on:
                - build"#]],
    );
}

#[test]
fn a_command_that_only_asks_claude_is_an_agent_step() {
    check(
        r#"
- { id: a, type: bash, permissionLevel: readonly, config: { command: 'claude -p "Say \"hi\"" 2>&1' } }
- { id: b, type: bash, config: { command: "claude --model opus 'Mend {a.stdout}' -p", timeout: 600000 } }
- { id: c, type: bash, config: { command: 'claude -p "$(cat ask)"' } }
- { id: d, type: bash, config: { command: 'claude -p hi | tee out' } }
- { id: e, type: bash, config: { command: 'claude -p hi --output-format json' } }
"#,
        expect![[r#"
            - id: a
              agent:
                prompt: Say "hi"
                tier: read-only
            - id: b
              agent:
                prompt: Mend {{ (steps.a.output | trim) }}
                use: claude
                model: opus
              timeout: 10m
            - id: c
              run: claude -p "$(cat ask)"
            - id: d
              run: claude -p hi | tee out
            - id: e
              run: claude -p hi --output-format json"#]],
    );
}

#[test]
fn capabilities_narrow_and_the_guard_stands_aside_only_where_it_is_told_to() {
    check(
        r#"
- id: a
  type: bash
  capabilities: { net: [example.com], "fs:write": [out/**], shell: [curl], credentials: [] }
  config: { command: 'curl -u {credentials.api-key} example.com' }
- { id: b, type: bash, config: { command: rm -r dist, allowDestructive: [dist] } }
- { id: c, type: bash, config: { command: rm -rf /opt, allowDestructive: [/opt] } }
- { id: d, type: bash, config: { command: git reset --hard, allowDestructive: true }, capabilities: [git] }
"#,
        expect![[r#"
            - id: a
              run: curl -u {{ credentials['api-key'] }} example.com
              needs:
                shell: []
                net:
                  - example.com
                "fs:write":
                  - out
                credentials:
                  - api-key
            - id: b
              run: rm -r dist
            - id: c
              run: rm -rf /opt
              needs:
                "fs:write":
                  - /opt
                unguarded: []
            - id: d
              run: git reset --hard
              needs:
                git: []
                unguarded: []"#]],
    );
}

#[test]
fn services_get_their_values_under_the_engine_s_names() {
    check(
        r#"
- { id: mail, type: outlook, config: { action: search, query: x, sinceDays: 2, headless: false } }
- id: each
  type: loop
  config: { over: ['{mail.emails.0}'] }
  steps:
    - id: tell
      type: slack
      config: { action: post-message, channel: a, text: '{mail.emails.0.hasAttachments}', threadTs: 17.000100 }
- { id: pr, type: github, config: { action: pr-create, title: T, labels: { add: [a] } } }
- { id: merge, type: github, config: { action: pr-merge, pr: '{pr.prNumber}', mergeMethod: rebase } }
- id: page
  type: browser
  config: { timeout: 900, actions: [{ action: get-text, selector: h1, outputVar: heading }] }
- { id: call, type: mcp, config: { server: s, tool: t, arguments: { pageTitle: '{heading}' } } }
"#,
        expect![[r#"
            - id: mail
              action: graph.read
              with:
                query: x
                since_days: 2
            - id: each
              for_each: "[steps.mail.emails[0]][:100]"
              steps:
                - id: tell
                  action: slack.post
                  with:
                    text: "{{ steps.mail.emails[0].has_attachments }}"
                    thread_ts: "17.000100"
                    channel: a
                  timeout: 30s
            - id: pr
              action: github.propose
              with:
                title: T
                add:
                  - a
              timeout: 5m
            - id: merge
              action: github.merge
              with:
                pr: "{{ steps.pr.data.pr_number }}"
                method: rebase
              timeout: 5m
            - id: page
              action: browser.run
              with:
                actions:
                  - action: get-text
                    timeout: 900
                    selector: h1
                    output_var: heading
              timeout: 5m
            - id: call
              action: mcp.call
              with:
                server: s
                tool: t
                arguments:
                  pageTitle: "{{ steps.page.values.heading }}"
              timeout: 1m"#]],
    );
}

#[test]
fn every_action_of_every_service_fits_the_engine_s_signature() {
    let all = "repo: a/b, issue: 1, pr: 2, title: t, body: b, base: m, head: h, labels: [l], search: s, state: all, \
        mergeMethod: merge, deleteBranch: false, admin: true, fields: [title], draft: true, server: s, tool: t, \
        arguments: {}, servers: {}, text: t, webhookUrl: 'https://a.example/', token: t, channel: c, blocks: [], \
        attachments: [], username: u, iconEmoji: i, threadTs: t, unfurlLinks: true, limit: 1, sinceDate: d, \
        sinceDays: 1, uid: 1, downloadDir: d, host: h, port: 1, user: u, password: p, security: tls, mailbox: m, \
        id: i, accessToken: t, api: a, emailIndex: 0, to: t, subject: s, query: q";
    let mail = "totalEmails emails emailsWithAttachments newestTimestamp totalBeforeFilter downloaded count";
    for (kind, actions, outputs) in [
        (
            "github",
            "issue-fetch issue-edit pr-create pr-merge pr-find label comment repo-info",
            "prUrl merged prs",
        ),
        (
            "mcp",
            "call list-tools list-servers",
            "content isError structuredContent toolName server tools servers",
        ),
        ("slack", "post-webhook post-message", "ok ts channel status"),
        ("imap", "read-inbox download-attachments", mail),
        ("graph", "read-inbox download-attachments", mail),
        (
            "outlook",
            "read-inbox read-email download-attachments send-email search",
            "sent query totalResults",
        ),
    ] {
        let uses: String = outputs.split(' ').map(|it| format!(" {{a.{it}}}")).collect();
        for action in actions.split(' ') {
            converted(&format!(
                "steps: [{{id: a, type: {kind}, config: {{action: {action}, {all}}}}}, {{id: b, command: 'echo{uses}'}}]"
            ));
        }
    }
}

#[test]
fn a_custom_step_is_a_group_of_its_actions() {
    check(
        "- { id: hi, type: greet, config: { who: 'a; b' } }\n- { id: t, type: jira, config: { action: get, issueKey: '{hi.actionCount}' } }\n- { id: u, command: 'echo {t.dueDate}' }",
        expect![[r#"
            - id: hi
              steps:
                - id: hi-1
                  run: echo {{ 'a; b' }} {{ 2 }}
                  shell: bash
                  timeout: 30s
                - id: hi-2
                  action: http.request
                  with:
                    url: https://example.com/
                    method: POST
                    json:
                      who: "{{ 'a; b' }}"
                  timeout: 30s
                - id: hi-3
                  action: connector.run
                  with:
                    name: jira
                    action: create
                    inputs:
                      title: Hello {{ 'a; b' }}
                  timeout: 5m
            - id: t
              action: connector.run
              with:
                name: jira
                action: get
                inputs:
                  issueKey: "{{ 3 }}"
              timeout: 5m
            - id: u
              run: echo {{ steps.t.outputs.dueDate }}"#]],
    );
}

#[test]
fn a_saved_answer_is_a_credential_and_opens_no_gate() {
    check(
        "- { id: ask, type: prompt, config: { message: Your key, saveAs: API_KEY, outputVar: key } }\n- { id: use, command: 'login {key}' }",
        expect![[r#"
            - id: ask
              title: Your key
              action: value.compare
              with:
                left: "{{ credentials.API_KEY }}"
            - id: use
              run: login {{ credentials.API_KEY }}
              needs:
                credentials:
                  - API_KEY"#]],
    );
}

#[test]
fn the_shipped_spells_load_without_a_warning() {
    let files: Vec<_> = std::fs::read_dir("../../workflows/spells").unwrap().collect();
    assert!(files.len() >= 6);
    for file in files {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        converted(&text);
        assert_eq!(warned(&text), "");
    }
}
