//! `browser.run`: a list of actions on one page, in a Chromium that starts and ends with the step.

mod chromium;
mod files;
mod keys;
mod page;
mod script;
mod wire;

use std::{path::PathBuf, time::Duration};

use flowsmith_protocol::{
    Capability,
    rpc::{Error, Reason},
};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use self::{
    files::{Profile, save_screenshot},
    page::{Gave, Page},
    script::{Action, within},
    wire::Wire,
};
use crate::{
    Done, Reach, Result,
    child::{Child, MAX_ANSWER, printable, quote},
};

const START_TIME: Duration = Duration::from_secs(60);
const CLOSE_TIME: Duration = Duration::from_secs(10);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    actions: Vec<Map<String, Value>>,
    headless: Option<bool>,
    profile: Option<String>,
}

/// What the actions have given so far.
#[derive(Default)]
struct Record {
    lines: Vec<String>,
    screenshot: Option<PathBuf>,
    values: Map<String, Value>,
    bytes: usize,
}

pub async fn run(with: Params, reach: &Reach) -> Result<Done> {
    reach.require(Capability::Browser)?;
    reach.require(Capability::Net)?;
    let actions = script::read(with.actions, reach)?;
    let profile = Profile::take(with.profile.as_deref(), reach)?;
    let proxy = match reach.permit.scope(Capability::Net) {
        Some(_) => Some(reach.proxy().await?),
        None => None,
    };
    let address = proxy.as_ref().map(|(_, address)| *address);
    let launch = chromium::launch(with.headless != Some(false), &profile, address, reach)?;
    let (child, input, output) = Child::start(launch, reach)?;

    let (mut page, mut record) = (Page::new(Wire::new(input, output, reach)), Record::default());
    let opened = timeout(START_TIME, page.open(proxy.is_some())).await;
    let late =
        |_| Err(Error::failed(format!("Chromium did not start in {} s", START_TIME.as_secs())));
    let opened = opened.unwrap_or_else(late);
    let has_started = opened.is_ok();
    let performed = match opened {
        Ok(()) => record.perform(&actions, &mut page, reach).await,
        Err(error) => Err(error),
    };

    let has_died = page.wire.is_closed;
    // Only a profile that is kept has anything to save.
    let is_saving = has_started && with.profile.is_some();
    if is_saving {
        let _ = timeout(CLOSE_TIME, page.wire.close()).await;
    }
    let (exit, errors) =
        child.end(if has_died || is_saving { CLOSE_TIME } else { Duration::ZERO }).await;
    let mut blocked = std::mem::take(&mut page.wire.blocked);
    blocked.extend(proxy.iter().flat_map(|(proxy, _)| proxy.refused()));
    let blocked = Vec::from_iter(blocked).join(", ");
    let blocked = (!blocked.is_empty()).then(|| format!("The step's `net` kept out: {blocked}"));

    let failure = match performed {
        Ok(()) => None,
        Err(error) if has_died || !has_started => {
            let exit = exit.map(|exit| format!(" with {exit}")).unwrap_or_default();
            let errors = quote("error", &errors);
            return Err(Error::failed(format!("{}{exit}{errors}", error.message))
                .hint(chromium::hint(&errors)));
        }
        Err(error) if error.data.reason == Reason::Refused => return Err(error),
        Err(error) => {
            let lines = [Some(error.message), error.data.hint, blocked.clone()];
            Some(printable(&Vec::from_iter(lines.into_iter().flatten()).join("\n")))
        }
    };
    let Record { mut lines, screenshot, values, .. } = record;
    let screenshot = screenshot.map(|path| path.to_string_lossy().into_owned());
    let data =
        json!({"actions_executed": lines.len(), "screenshot_path": screenshot, "values": values});
    lines.extend(blocked);
    Ok(Done { output: printable(&lines.join("\n")), data, failure })
}

impl Record {
    async fn perform(
        &mut self,
        actions: &[Action],
        page: &mut Page<'_>,
        reach: &Reach,
    ) -> Result<()> {
        for action in actions {
            let gave = timeout(action.timeout, page.perform(action)).await.unwrap_or_else(|_| {
                Err(Error::failed(format!(
                    "timed out after {} ms: {}",
                    action.timeout.as_millis(),
                    page.waiting
                )))
            });
            gave.and_then(|gave| self.keep(action, gave, reach))
                .map_err(|error| within(&action.label, error))?;
        }
        Ok(())
    }

    fn keep(&mut self, action: &Action, gave: Gave, reach: &Reach) -> Result<()> {
        let value = match gave {
            Gave::Nothing => None,
            Gave::Value(value) => Some(value),
            Gave::Picture { png, path } => {
                let path = save_screenshot(path.as_deref(), &png, reach)?;
                Some(self.screenshot.insert(path).to_string_lossy().into())
            }
        };
        let shown = value.as_ref().map(|value| format!(": {value}")).unwrap_or_default();
        self.bytes += shown.len();
        if self.bytes > MAX_ANSWER {
            let message = format!("the page gave more than {} MB in all", MAX_ANSWER >> 20);
            return Err(Error::failed(message).hint("Select less of it."));
        }
        self.lines.push(format!("{}{shown}", action.label));
        self.values.extend(action.output_var.clone().zip(value));
        Ok(())
    }
}
