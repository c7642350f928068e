//! How the ACP agents differ, as data.

use flowsmith_protocol::{Grant, ToolKind};

use super::row::{Layer, PLAIN, Row, UNSET};

const fn mode(mode: &'static str) -> Layer {
    Layer { mode: Some(mode), ..UNSET }
}

const fn args(args: &'static [&'static str]) -> Layer {
    Layer { args, ..UNSET }
}

const fn env(env: &'static [(&'static str, &'static str)]) -> Layer {
    Layer { env, ..UNSET }
}

const fn rules(rules: &'static [(&'static str, &'static str)]) -> Layer {
    Layer { rules, ..UNSET }
}

/// A policy that takes tools from Gemini.
macro_rules! denying {
    ($file:literal: $($tool:literal),+) => {
        Layer {
            args: &[concat!("--admin-policy={scratch}/", $file, ".toml")],
            files: &[(
                concat!($file, ".toml"),
                concat!("[[rule]]\ntoolName = [", $("'", $tool, "',",)+ "]\ndecision = 'deny'\npriority = 999\n"),
            )],
            ..UNSET
        }
    };
}

/// A patch that takes plugins from DeepSeek Harness.
macro_rules! disabling {
    ($file:literal: $($id:literal),+) => {
        Layer {
            args: &[concat!("--patch={scratch}/", $file, ".yml")],
            files: &[(concat!($file, ".yml"), concat!($("- {id: ", $id, ", disabled: true}\n"),+))],
            ..UNSET
        }
    };
}

/// The modes that write, and any MCP server, need a trusted folder. Trust also loads the repository's
/// own allow rules, which only an administrator's policy outranks.
pub(crate) const GEMINI: Row = Row {
    args: &["--acp"],
    read_only: Layer {
        env: &[("GEMINI_CLI_TRUST_WORKSPACE", "false")],
        mode: Some("default"),
        ..denying!("read-only": "write_file", "replace", "run_shell_command")
    },
    workspace_write: Layer { args: &["--skip-trust"], ..mode("autoEdit") },
    full_access: Layer { args: &["--skip-trust"], ..mode("yolo") },
    confined: env(&[("GEMINI_SANDBOX", "false")]),
    // This mode is a rule of the lowest rank, so the user's policies still hold.
    unasked: mode("yolo"),
    mcp: env(&[("GEMINI_CLI_TRUST_WORKSPACE", "true")]),
    no_sub_agents: denying!("alone": "invoke_agent"),
    listed: denying!("listed": "activate_skill", "enter_plan_mode"),
    without: &[
        (Grant::Read, denying!("read": "read_file", "read_many_files")),
        (Grant::Grep, denying!("grep": "glob", "grep_search", "list_directory")),
        (Grant::Edit, denying!("edit": "write_file", "replace")),
        (
            Grant::Bash,
            denying!("bash": "run_shell_command", "list_background_processes", "read_background_output"),
        ),
        (Grant::Web, denying!("web": "web_fetch", "google_web_search")),
        (Grant::Mcp, args(&["--allowed-mcp-server-names=flowsmith"])),
    ],
    folder_flag: Some("--include-directories"),
    checks_sign_in: true,
    links_files: true,
    status_prefixes: &["[MODE_UPDATE]"],
    retry_prefix: Some("[Retry "),
    ..PLAIN
};

/// A repository's settings can give an agent rules of its own, which beat the general ones. Ours are
/// set at both levels, in the source that is read last.
pub(crate) const OPENCODE: Row = Row {
    args: &["acp"],
    read_only: Layer { rules: &[("edit", "deny"), ("bash", "deny"), ("task", "deny")], ..UNSET },
    workspace_write: Layer {
        rules: &[("edit", "allow"), ("bash", "ask"), ("external_directory", "ask")],
        ..UNSET
    },
    full_access: Layer {
        rules: &[("edit", "allow"), ("bash", "allow"), ("external_directory", "allow")],
        ..UNSET
    },
    // Left alone it asks for no edit and no command, unless the user's own rules say so.
    unasked: Layer { drops_rules: true, ..UNSET },
    mcp: Layer {
        rules: &[("flowsmith_*", "allow")],
        limit_at: Some(&["experimental", "mcp_timeout"]),
        ..UNSET
    },
    no_sub_agents: rules(&[("task", "deny")]),
    listed: rules(&[("skill", "deny")]),
    without: &[
        (Grant::Read, rules(&[("read", "deny")])),
        (
            Grant::Grep,
            rules(&[("grep", "deny"), ("glob", "deny"), ("list", "deny"), ("lsp", "deny")]),
        ),
        (Grant::Edit, rules(&[("edit", "deny")])),
        (Grant::Bash, rules(&[("bash", "deny")])),
        (Grant::Web, rules(&[("webfetch", "deny"), ("websearch", "deny"), ("codesearch", "deny")])),
        // A server's tools are SERVER_TOOL. The last rule that fits wins, and they go in alphabetical order.
        (Grant::Mcp, rules(&[("*_*", "deny"), ("external_directory", "ask")])),
    ],
    settings: Some((
        "OPENCODE_CONFIG_CONTENT",
        &[&["permission"], &["agent", "build", "permission"]],
    )),
    password: Some("OPENCODE_SERVER_PASSWORD"),
    // It turns a call to a tool that we took away into one to this.
    kinds: &[("invalid", ToolKind::Other)],
    ..PLAIN
};

/// Its mode `auto-edit` also writes outside the folder, so it asks for each edit and we answer.
pub(crate) const QWEN: Row = Row {
    args: &["--acp"],
    read_only: Layer {
        args: &["--exclude-tools=write_file,edit,notebook_edit,run_shell_command,monitor,agent,\
                 enter_worktree"],
        ..mode("default")
    },
    workspace_write: mode("default"),
    full_access: mode("yolo"),
    confined: env(&[("QWEN_SANDBOX", "false")]),
    unasked: args(&["--allowed-tools=run_shell_command"]),
    // Otherwise the first prompt races the server's start.
    mcp: env(&[
        ("QWEN_CODE_LEGACY_MCP_BLOCKING", "1"),
        ("QWEN_CODE_MCP_TOOL_IDLE_TIMEOUT_MS", "{limit}"),
    ]),
    no_sub_agents: args(&["--exclude-tools=agent"]),
    listed: args(&["--exclude-tools=skill,enter_worktree,enter_plan_mode,exit_plan_mode"]),
    without: &[
        (Grant::Read, args(&["--exclude-tools=read_file"])),
        (Grant::Grep, args(&["--exclude-tools=glob,grep_search,list_directory"])),
        (Grant::Edit, args(&["--exclude-tools=write_file,edit,notebook_edit"])),
        (Grant::Bash, args(&["--exclude-tools=run_shell_command,monitor"])),
        (Grant::Web, args(&["--exclude-tools=web_fetch,web_search"])),
        (Grant::Mcp, args(&["--allowed-mcp-server-names=flowsmith"])),
    ],
    mcp_guide: Some(
        "Call one through `tool_call`, with {\"name\": \"mcp__flowsmith__NAME\", \"arguments\": {...}}.",
    ),
    checks_sign_in: true,
    ..PLAIN
};

pub(crate) const COPILOT: Row = Row {
    args: &["--acp"],
    read_only: args(&["--deny-tool=write", "--deny-tool=shell"]),
    workspace_write: args(&["--allow-tool=write", "--disallow-temp-dir"]),
    full_access: args(&["--allow-all"]),
    unasked: args(&["--allow-tool=shell"]),
    mcp: args(&["--allow-tool=flowsmith"]),
    no_sub_agents: args(&["--excluded-tools=task"]),
    listed: args(&["--excluded-tools=skill,read_agent,write_agent,list_agents"]),
    without: &[
        (Grant::Read, args(&["--excluded-tools=view"])),
        (Grant::Grep, args(&["--excluded-tools=grep,rg,glob"])),
        (Grant::Edit, args(&["--excluded-tools=create,edit,apply_patch", "--deny-tool=write"])),
        (
            Grant::Bash,
            args(&[
                "--excluded-tools=bash,read_bash,write_bash,stop_bash,list_bash",
                "--deny-tool=shell",
            ]),
        ),
        (Grant::Web, args(&["--excluded-tools=web_fetch,web_search"])),
        (Grant::Mcp, args(&["--disable-builtin-mcps"])),
    ],
    effort_flag: Some("--reasoning-effort"),
    status_prefixes: &["Info: "],
    error_prefix: Some("Error: "),
    ..PLAIN
};

/// Its `default` writes in the folder unasked, and its `yolo` still asks for what it finds risky.
/// Its `plan` has the model write a plan file, so read-only rests on our sandbox instead.
pub(crate) const KIMI: Row = Row {
    args: &["acp"],
    read_only: mode("default"),
    workspace_write: mode("default"),
    full_access: mode("auto"),
    unasked: mode("yolo"),
    mcp: env(&[("KIMI_MCP_TOOL_TIMEOUT_MS", "{limit}")]),
    reports_late: true,
    fails_silently: true,
    holds_read_only: false,
    checks_sign_in: true,
    ..PLAIN
};

const fn approval(value: &'static str) -> Layer {
    Layer { option: Some(("tool_approval", value)), ..UNSET }
}

/// A model switch in a live session drops the history, so the model is named at the start.
pub(crate) const REASONIX: Row = Row {
    args: &["acp"],
    read_only: approval("read-only"),
    workspace_write: approval("workspace-write"),
    full_access: approval("danger-full-access"),
    // The only value that turns its own sandbox off.
    confined_write: approval("danger-full-access"),
    model_flag: Some("--model"),
    signed_out: Some("is not configured"),
    holds_read_only: false,
    mcp_guide: Some(
        "Call one through `use_capability`, with {\"action\": \"call\", \"capability_id\": \
         \"mcp-tool:flowsmith/NAME\", \"arguments\": {...}}.",
    ),
    checks_sign_in: true,
    ..PLAIN
};

pub(crate) const DEEPSEEK: Row = Row {
    args: &["--profile", "acp"],
    read_only: env(&[("DSH_PERMISSION_MODE", "read-only")]),
    workspace_write: env(&[("DSH_PERMISSION_MODE", "workspace-write")]),
    full_access: env(&[("DSH_PERMISSION_MODE", "danger-full-access")]),
    // The only value that turns its own sandbox off.
    confined_write: env(&[("DSH_PERMISSION_MODE", "danger-full-access")]),
    // A server from `session/new` gets a minute for each call, and one in the profile what we say.
    mcp: Layer {
        args: &["--patch={scratch}/mcp.yml"],
        env: &[
            ("FLOWSMITH_MCP_URL", "{url}"),
            ("FLOWSMITH_MCP_BEARER", "{bearer}"),
            ("FLOWSMITH_MCP_LIMIT", "{limit}"),
        ],
        files: &[("mcp.yml", include_str!("deepseek-mcp.yml"))],
        ..UNSET
    },
    adds_server: true,
    no_sub_agents: disabling!("alone": "tool-subagent", "tool-subagent-fork", "tool-workflow"),
    listed: disabling!("listed": "tool-skill"),
    // One plugin both reads and edits.
    without: &[
        (Grant::Grep, disabling!("grep": "tool-fs-search")),
        (Grant::Bash, disabling!("bash": "tool-bash", "tool-pwsh", "tool-jobs")),
        (Grant::Web, disabling!("web": "tool-web")),
    ],
    fixed_by: Some("DSH_PERMISSION_MODE"),
    kinds: &[
        ("read", ToolKind::Read),
        ("write", ToolKind::Edit),
        ("edit", ToolKind::Edit),
        ("bash", ToolKind::Shell),
        ("glob", ToolKind::Search),
        ("grep", ToolKind::Search),
    ],
    ..PLAIN
};

// The last three follow their makers' documentation. No turn has run on the real CLIs, so we rely
// neither on their read-only modes nor on their taking our MCP server.

pub(crate) const CURSOR: Row = Row {
    args: &["acp"],
    read_only: mode("ask"),
    workspace_write: mode("agent"),
    full_access: mode("agent"),
    confined: args(&["--sandbox", "disabled"]),
    unasked: args(&["--force"]),
    holds_read_only: false,
    authenticate: Some("cursor_login"),
    outcomes: &[("cursor/ask_question", "skipped"), ("cursor/create_plan", "rejected")],
    has_mcp: false,
    ..PLAIN
};

pub(crate) const QODER: Row = Row {
    args: &["--acp"],
    read_only: args(&["--permission-mode=default", "--disallowed-tools=Write,Edit,Bash"]),
    workspace_write: args(&["--permission-mode=accept_edits"]),
    full_access: args(&["--permission-mode=accept_edits"]),
    unasked: args(&["--allowed-tools=Bash"]),
    holds_read_only: false,
    checks_sign_in: true,
    has_mcp: false,
    ..PLAIN
};

pub(crate) const TRAE: Row = Row {
    args: &["acp", "serve"],
    unasked: args(&["--allowed-tool=Bash"]),
    holds_read_only: false,
    has_mcp: false,
    ..PLAIN
};
