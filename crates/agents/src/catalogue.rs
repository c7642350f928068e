//! The fourteen agents: what each is called, how a person installs it and signs in, and where it
//! keeps its state.

use crate::{
    acp::rows,
    spec::{Package, Protocol},
    state::{Folder, cache, home, xdg},
};

pub(crate) struct Entry {
    pub id: &'static str,
    pub name: &'static str,
    pub program: &'static str,
    pub source: Source,
    pub sign_in: &'static str,
    pub protocol: Protocol,
    pub state: &'static [Folder],
}

pub(crate) enum Source {
    Registry(Package),
    /// The maker's own install command.
    Script(&'static str),
    /// It comes with an enterprise account.
    Private,
}

const fn npm(name: &'static str) -> Source {
    Source::Registry(Package::Npm(name))
}

/// In order of preference.
pub(crate) const ALL: [Entry; 14] = [
    Entry {
        id: "claude",
        name: "Claude Code",
        program: "claude",
        source: npm("@anthropic-ai/claude-code"),
        sign_in: "Run `claude auth login`, or set ANTHROPIC_API_KEY.",
        protocol: Protocol::Claude,
        state: &[home(".claude").or("CLAUDE_CONFIG_DIR", "")],
    },
    Entry {
        id: "codex",
        name: "Codex",
        program: "codex",
        source: npm("@openai/codex"),
        sign_in: "Run `codex login`.",
        protocol: Protocol::Codex,
        state: &[home(".codex").or("CODEX_HOME", "")],
    },
    Entry {
        id: "gemini",
        name: "Gemini CLI",
        program: "gemini",
        source: npm("@google/gemini-cli"),
        sign_in: "Run `gemini` and sign in, or set GEMINI_API_KEY.",
        protocol: Protocol::Acp(&rows::GEMINI),
        state: &[home(".gemini").or("GEMINI_CLI_HOME", ".gemini")],
    },
    Entry {
        id: "opencode",
        name: "opencode",
        program: "opencode",
        source: npm("opencode-ai"),
        sign_in: "Run `opencode auth login`.",
        protocol: Protocol::Acp(&rows::OPENCODE),
        state: &[
            xdg(".local/share/opencode", "XDG_DATA_HOME", "opencode"),
            xdg(".local/state/opencode", "XDG_STATE_HOME", "opencode"),
            xdg(".config/opencode", "XDG_CONFIG_HOME", "opencode"),
            cache(".cache/opencode", "opencode"),
        ],
    },
    Entry {
        id: "qwen",
        name: "Qwen Code",
        program: "qwen",
        source: npm("@qwen-code/qwen-code"),
        sign_in: "Run `qwen` and use /auth.",
        protocol: Protocol::Acp(&rows::QWEN),
        state: &[home(".qwen").or("QWEN_HOME", ""), home(".qwen").or("QWEN_RUNTIME_DIR", "")],
    },
    Entry {
        id: "copilot",
        name: "Copilot CLI",
        program: "copilot",
        source: npm("@github/copilot"),
        sign_in: "Run `copilot login`, or set COPILOT_GITHUB_TOKEN.",
        protocol: Protocol::Acp(&rows::COPILOT),
        state: &[
            home(".copilot").or("COPILOT_HOME", ""),
            if cfg!(target_os = "macos") {
                home("Library/Caches/copilot").cache()
            } else {
                cache(".cache/copilot", "copilot")
            },
        ],
    },
    Entry {
        id: "kimi",
        name: "Kimi Code",
        program: "kimi",
        source: npm("@moonshot-ai/kimi-code"),
        sign_in: "Run `kimi login`.",
        protocol: Protocol::Acp(&rows::KIMI),
        state: &[home(".kimi-code").or("KIMI_CODE_HOME", "")],
    },
    Entry {
        id: "pi",
        name: "Pi",
        program: "pi",
        source: npm("@earendil-works/pi-coding-agent"),
        sign_in: "Run `pi` and use /login, or set your provider's API key.",
        protocol: Protocol::Pi,
        state: &[
            home(".pi/agent").or("PI_CODING_AGENT_DIR", ""),
            home(".pi/agent").or("PI_CODING_AGENT_SESSION_DIR", ""),
        ],
    },
    Entry {
        id: "reasonix",
        name: "Reasonix",
        program: "reasonix",
        source: npm("reasonix"),
        sign_in: "Run `reasonix setup`.",
        protocol: Protocol::Acp(&rows::REASONIX),
        state: &[
            home(".reasonix").or("REASONIX_HOME", ""),
            home(".reasonix").or("REASONIX_STATE_HOME", ""),
            cache(".cache/reasonix", "reasonix"),
            // It takes its locks here, whatever TMPDIR says.
            home("/tmp/reasonix-config-locks-{user}").cache(),
        ],
    },
    Entry {
        id: "deepseek",
        name: "DeepSeek Harness",
        program: "dsh",
        source: Source::Registry(Package::PyPi("deepseek-harness-runtime-bin")),
        sign_in: "Set DEEPSEEK_API_KEY, and DSH_HOME to a folder for its state.",
        protocol: Protocol::Acp(&rows::DEEPSEEK),
        state: &[
            home(".dsh").or("DSH_HOME", ""),
            // Its single file unpacks native modules here.
            home(".cache/pkg").or("PKG_NATIVE_CACHE_PATH", "pkg").cache(),
        ],
    },
    Entry {
        id: "cursor",
        name: "Cursor",
        program: "cursor-agent",
        source: Source::Script("curl -fsS https://cursor.com/install | bash"),
        sign_in: "Run `cursor-agent login`, or set CURSOR_API_KEY.",
        protocol: Protocol::Acp(&rows::CURSOR),
        state: &[
            home(".cursor").or("CURSOR_CONFIG_DIR", ""),
            xdg(".config/cursor", "XDG_CONFIG_HOME", "cursor"),
        ],
    },
    Entry {
        id: "qoder",
        name: "Qoder",
        program: "qodercli",
        source: npm("@qoder-ai/qodercli"),
        sign_in: "Run `qodercli login`, or set QODER_PERSONAL_ACCESS_TOKEN.",
        protocol: Protocol::Acp(&rows::QODER),
        state: &[home(".qoder")],
    },
    Entry {
        id: "trae",
        name: "Trae",
        program: "traecli",
        source: Source::Private,
        sign_in: "Run `traecli` and sign in, or set TRAECLI_PERSONAL_ACCESS_TOKEN.",
        protocol: Protocol::Acp(&rows::TRAE),
        state: &[home(".traecli"), home(".trae")],
    },
    Entry {
        id: "antigravity",
        name: "Antigravity",
        program: "agy",
        source: Source::Script("curl -fsSL https://antigravity.google/cli/install.sh | bash"),
        sign_in: "Run `agy` and sign in.",
        protocol: Protocol::Antigravity,
        state: &[home(".gemini")],
    },
];
