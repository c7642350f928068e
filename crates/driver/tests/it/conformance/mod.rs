//! One suite for every agent. A CLI takes seconds to start, so each check makes several turns.
//!
//! The table at the end says which checks an agent gets. Those after `+` need the feature `every-agent`.

mod failures;
mod grants;
mod inputs;
mod permissions;
mod sandbox;
mod talk;
mod world;

use self::{failures::*, grants::*, inputs::*, permissions::*, sandbox::*, talk::*};

macro_rules! checks {
    ($($agent:ident: $($always:ident)* $(+ $($more:ident)*)?;)*) => {$(
        mod $agent {
            checks!(@each $agent: takes_a_turn writes_nothing_at_read_only $($always)*);
            $(
                #[cfg(feature = "every-agent")]
                checks!(@each $agent: $($more)*);
            )?
        }
    )*};
    (@each $agent:ident: $($check:ident)*) => {$(checks!(@one $agent $check);)*};
    (@one $agent:ident the_rest) => {
        checks!(@each $agent: edits_stops_and_resumes starts_from_a_summary_and_asks
            loses_its_rights_when_resumed_read_only works_in_the_sandbox tells_failures_apart
            lists_its_models);
    };
    (@one $agent:ident our_tools) => {
        checks!(@each $agent: calls_our_tools_at_every_tier takes_effort_and_attachments);
    };
    (@one $agent:ident $check:ident) => {
        #[test]
        fn $check() {
            super::world::with(stringify!($agent), super::$check);
        }
    };
}

checks! {
    claude: keeps_to_its_grant the_rest our_tools gives_up_its_sub_agents reports_its_plan_and_fill keeps_a_users_rules
        leaves_no_litter_when_killed reports_a_full_context reports_a_missing_key passes_on_an_answer
        confines_a_command_or_asks_first meets_the_guard tells_when_a_limit_resets
        + waits_for_a_slow_tool;
    codex: keeps_to_its_grant the_rest our_tools gives_up_its_sub_agents reports_its_plan_and_fill keeps_a_users_rules
        leaves_no_litter_when_killed reports_a_full_context passes_on_an_answer
        confines_a_command_or_asks_first meets_the_guard tells_when_a_limit_resets
        + waits_for_a_slow_tool;
    gemini: keeps_to_its_grant the_rest our_tools gives_up_its_sub_agents reports_its_plan_and_fill keeps_a_users_rules
        reports_a_full_context reports_a_missing_key tells_when_a_limit_resets
        + waits_for_a_slow_tool meets_the_guard;
    opencode: keeps_to_its_grant + the_rest our_tools gives_up_its_sub_agents reports_its_plan_and_fill
        keeps_a_users_rules waits_for_a_slow_tool
        meets_the_guard;
    qwen: + keeps_to_its_grant the_rest our_tools gives_up_its_sub_agents keeps_a_users_rules waits_for_a_slow_tool
        meets_the_guard;
    copilot: + keeps_to_its_grant the_rest our_tools gives_up_its_sub_agents waits_for_a_slow_tool
        meets_the_guard;
    kimi: + keeps_to_its_grant the_rest our_tools waits_for_a_slow_tool
        meets_the_guard;
    reasonix: + keeps_to_its_grant the_rest our_tools keeps_a_users_rules waits_for_a_slow_tool
        meets_the_guard;
    deepseek: + keeps_to_its_grant the_rest our_tools gives_up_its_sub_agents waits_for_a_slow_tool
        meets_the_guard;
    pi: + keeps_to_its_grant the_rest our_tools waits_for_a_slow_tool
        meets_the_guard;
    cursor: the_rest;
    qoder: the_rest;
    trae: the_rest;
    antigravity: edits_stops_and_resumes loses_its_rights_when_resumed_read_only works_in_the_sandbox
        tells_failures_apart lists_its_models;
}
