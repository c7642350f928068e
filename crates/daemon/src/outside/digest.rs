//! Learns from a session's journal: moments for the queue, and finished tasks for routing.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use flowsmith_failure::{Result, blocking};
use flowsmith_hooks::{Call, Deed, Line, Session};
use flowsmith_host::Env;
use flowsmith_protocol::{Item, Timestamp, ToolCall, ToolKind, Verification};

use crate::{
    daemon::{Daemon, standpoint},
    reflection::{Exchange, TURNS_READ, found_in},
    routing::Finished,
};

/// A prompt and what followed it.
struct Turn {
    exchange: Exchange,
    last: Timestamp,
    /// Of the edits, once it has ended.
    verification: Option<Verification>,
    edited: BTreeSet<String>,
}

fn turns(name: &str, folder: &Path, lines: Vec<Line>) -> Vec<Turn> {
    let shown = |path: &Path| flowsmith_hooks::shown(path, folder);
    let mut turns = Vec::new();
    for Line { at, deed } in lines {
        if let Deed::Prompt { text } = &deed {
            let exchange = Exchange {
                source: format!("{name}@{at}"),
                message: text.clone(),
                deeds: Vec::new(),
            };
            turns.push(Turn { exchange, last: at, verification: None, edited: BTreeSet::new() });
        }
        let Some(turn) = turns.last_mut() else { continue };
        turn.edited.extend(deed.edits().iter().map(|path| shown(path)));
        let item = match deed {
            Deed::Called(Call { id, name, kind, status, command, output, paths }) => {
                let paths: Vec<_> = paths.iter().map(|path| shown(path)).collect();
                let title = if kind == ToolKind::Shell {
                    command.clone()
                } else {
                    format!("{name} {}", paths.join(" "))
                };
                Item::Tool(ToolCall {
                    id,
                    kind,
                    title,
                    status,
                    input: command,
                    output,
                    paths,
                    parent: None,
                })
            }
            Deed::Replied { text, verification, .. } => {
                turn.verification = verification.or(turn.verification);
                Item::Text { text }
            }
            _ => continue,
        };
        turn.last = at;
        turn.exchange.deeds.push(item);
    }
    turns
}

impl Daemon {
    /// A turn is looked at again whenever it has grown. The queue and routing know what they have had.
    pub(super) async fn digest(self: &Arc<Self>, session: Session, env: Option<Env>) -> Result<()> {
        let own = session.clone();
        let (state, lines) = blocking(move || Ok((own.state(), own.recent()))).await?;
        let Some(agent) = state.agent else { return Ok(()) };
        let turns = turns(&format!("{agent}/{}", state.id), &state.folder, lines);
        let at = standpoint(&state.folder, env.as_ref());
        for (index, turn) in turns.iter().enumerate().filter(|(_, turn)| turn.last > state.digested)
        {
            let latest = turns[..=index].iter().rev().take(TURNS_READ);
            let found = found_in(&latest.map(|it| &it.exchange).collect::<Vec<_>>(), true);
            let has_ended = matches!(turn.exchange.deeds.last(), Some(Item::Text { .. }));
            self.notice_outside(&at, env.clone(), found, has_ended).await?;
            // "Yes" and "go on" carry on the task before them.
            let task = turns[..=index]
                .iter()
                .rev()
                .find(|it| flowsmith_hooks::starts_work(&it.exchange.message));
            if let (Some(verification), Some(Turn { exchange, .. })) = (turn.verification, task) {
                let finished = Finished {
                    source: exchange.source.clone(),
                    task: exchange.message.clone(),
                    agent: agent.to_string(),
                    model: state.model.clone(),
                    verification,
                    files: turn.edited.iter().cloned().collect(),
                    usd: None,
                };
                self.record_task(&at, finished).await?;
            }
        }
        let last = turns.last().map_or(0, |turn| turn.last);
        blocking(move || Result::Ok(session.update(|state| state.digested = last))).await.map(drop)
    }
}
