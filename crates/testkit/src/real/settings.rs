//! The variables and files that point each CLI at the scripted model and keep it from calling home.

use serde_json::json;

const KEY: &str = "dummy";

const SWITCHES: &[&str] = &[
    "DISABLE_TELEMETRY",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "OPENCODE_DISABLE_AUTOUPDATE",
    "OPENCODE_DISABLE_MODELS_FETCH",
    "OPENCODE_DISABLE_LSP_DOWNLOAD",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS",
];

pub(super) fn variables(url: &str) -> Vec<(&'static str, String)> {
    let model =
        json!({"limit": {"context": 200_000, "output": 8000}, "cost": {"input": 1, "output": 5}});
    let opencode = json!({
        "model": "scripted/first",
        "share": "disabled",
        "enabled_providers": ["scripted"],
        "provider": {"scripted": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": format!("{url}/v1"), "apiKey": KEY},
            "models": {"first": model, "second": model},
        }},
    });
    let mut all = vec![
        ("ANTHROPIC_API_KEY", KEY.into()),
        ("ANTHROPIC_BASE_URL", url.into()),
        ("SCRIPTED_API_KEY", KEY.into()),
        ("GEMINI_API_KEY", KEY.into()),
        ("GOOGLE_GEMINI_BASE_URL", url.into()),
        ("OPENCODE_CONFIG_CONTENT", opencode.to_string()),
    ];
    all.extend(SWITCHES.iter().map(|name| (*name, "1".into())));
    all
}

/// Paths are relative to the home folder. Retries are cut short, so that failures come soon.
pub(super) fn files(url: &str) -> [(&'static str, String); 2] {
    let codex = format!(
        r#"model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 1
stream_max_retries = 1
"#
    );
    let gemini = json!({
        "general": {"enableAutoUpdate": false, "maxAttempts": 1},
        "model": {"name": "gemini-2.5-pro"},
        "privacy": {"usageStatisticsEnabled": false},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "telemetry": {"enabled": false},
    });
    [(".codex/config.toml", codex), (".gemini/settings.json", gemini.to_string())]
}
