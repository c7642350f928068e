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
    "KIMI_DISABLE_TELEMETRY",
    "KIMI_CODE_NO_AUTO_UPDATE",
    "KIMI_LOOP_MAX_ATTEMPTS_PER_STEP",
    "DO_NOT_TRACK",
    "DSH_TELEMETRY_DISABLED",
    "PI_OFFLINE",
];

pub(super) fn variables(url: &str) -> Vec<(&'static str, String)> {
    let model = json!({
        "limit": {"context": 200_000, "output": 8000}, "cost": {"input": 1, "output": 5},
        "modalities": {"input": ["text", "image"], "output": ["text"]},
    });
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
        ("COPILOT_AUTO_UPDATE", "false".into()),
        ("COPILOT_OFFLINE", "true".into()),
        ("COPILOT_PROVIDER_BASE_URL", format!("{url}/copilot/v1")),
        ("COPILOT_PROVIDER_API_KEY", KEY.into()),
        ("COPILOT_MODEL", "first".into()),
        ("DEEPSEEK_API_KEY", KEY.into()),
        ("DEEPSEEK_BASE_URL", format!("{url}/deepseek")),
        ("DSH_TELEMETRY_MODE", "DISABLED".into()),
        ("REASONIX_TELEMETRY", "0".into()),
        ("PI_TELEMETRY", "0".into()),
    ];
    all.extend(SWITCHES.iter().map(|name| (*name, "1".into())));
    all
}

/// Paths are relative to the home folder. Retries are cut short, so that failures come soon.
pub(super) fn files(url: &str) -> Vec<(&'static str, String)> {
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
    let pi = json!({
        "defaultProvider": "scripted", "defaultModel": "first", "retry": {"baseDelayMs": 1},
    });
    vec![
        (".codex/config.toml", codex),
        (".gemini/settings.json", gemini.to_string()),
        (".qwen/settings.json", qwen(url)),
        (".kimi-code/config.toml", kimi(url)),
        (".reasonix/config.toml", reasonix(url)),
        (".reasonix/.env", format!("SCRIPTED_API_KEY={KEY}\n")),
        (".pi/agent/settings.json", pi.to_string()),
        (".pi/agent/models.json", pi_models(url)),
    ]
}

const MODELS: [&str; 2] = ["first", "second"];

fn qwen(url: &str) -> String {
    let model = |id| {
        json!({
            "id": id, "baseUrl": format!("{url}/qwen/v1"), "envKey": "SCRIPTED_API_KEY",
            "generationConfig": {"maxRetries": 0, "modalities": {"image": true}},
        })
    };
    let settings = json!({
        "general": {"enableAutoUpdate": false},
        "privacy": {"usageStatisticsEnabled": false},
        "security": {"auth": {"selectedType": "openai"}},
        "model": {"name": "first"},
        "modelProviders": {"openai": MODELS.map(model)},
        // These send the conversation to the model again after a turn, which would run the script twice.
        "ui": {"enableFollowupSuggestions": false},
        "memory": {
            "enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false,
        },
    });
    settings.to_string()
}

fn kimi(url: &str) -> String {
    let model = |id| {
        format!(
            "[models.{id}]\nprovider = 'scripted'\nmodel = '{id}'\nmax_context_size = 200000\n\
             capabilities = ['tool_use', 'image_in']\n"
        )
    };
    format!(
        "default_model = 'first'\n[providers.scripted]\ntype = 'openai'\n\
         base_url = '{url}/kimi/v1'\napi_key = '{KEY}'\n{}",
        MODELS.map(model).concat()
    )
}

fn reasonix(url: &str) -> String {
    format!(
        "default_model = 'scripted/first'\n[[providers]]\nname = 'scripted'\nkind = 'openai'\n\
         base_url = '{url}/reasonix/v1'\nmodels = {MODELS:?}\napi_key_env = 'SCRIPTED_API_KEY'\n\
         context_window = 200000\n"
    )
}

fn pi_models(url: &str) -> String {
    let model = |id| json!({"id": id, "reasoning": true, "input": ["text", "image"]});
    let provider = json!({
        "baseUrl": format!("{url}/pi/v1"), "api": "openai-completions", "apiKey": KEY,
        "models": MODELS.map(model),
    });
    json!({"providers": {"scripted": provider}}).to_string()
}
