//! Serves the hooks of sessions that the user began in their own terminal.

mod alone;
mod check;
mod digest;

use std::{path::Path, sync::Arc, time::Duration};

use flowsmith_failure::{Result, blocking};
use flowsmith_hooks::Sessions;
use flowsmith_host::now;
use flowsmith_lessons::{Pick, defused, queries};
use flowsmith_protocol::{SearchHit, method::*};
use flowsmith_text::mask;
use serde_json::json;

pub use self::alone::Alone;
use crate::{
    daemon::{Daemon, inherit},
    recall,
};

const LISTED: usize = 20;
const TITLE_BYTES: usize = 200;
const PASSAGES: usize = 4;
const PASSAGE_TOKENS: usize = 500;

/// What follows an answer waits so long, and leaves the processor to the hook that is ending.
const HOOK_EXIT: Duration = Duration::from_millis(5);

/// What a wish searches for, and the marks to leave out.
fn search_of(wish: &Wish) -> Option<(Vec<String>, &[String])> {
    match wish {
        Wish::Recall { text, known, .. } => Some((queries(text, 2), known)),
        Wish::Hits { text } => Some((queries(text, 2), &[])),
        Wish::Start | Wish::Digest => None,
    }
}

impl Daemon {
    pub(crate) async fn ask_outside(self: &Arc<Self>, params: OutsideAsk) -> Result<Told> {
        let OutsideAsk { at, agent, session, patience_ms, wish } = params;
        let sessions = Sessions(self.paths.outside());
        if wish == Wish::Start {
            tokio::spawn(self.clone().prepare(at, sessions));
            return Ok(Told::default());
        }
        let (mut told, mut given) = (Told::default(), Vec::new());
        if let Some((queries, known)) = search_of(&wish) {
            let budget = self.config()?.memory.recall;
            let asked = if budget > 0 { queries.clone() } else { Vec::new() };
            let more = async {
                match &wish {
                    Wish::Hits { .. } => {
                        let patience = Duration::from_millis(patience_ms / 3 * 2);
                        tokio::time::timeout(patience, self.passages(&at, queries.join(" ")))
                            .await
                            .ok()?
                    }
                    // Recall wants the same vector, which is made once.
                    Wish::Recall { with_route: true, .. } => {
                        self.route_hint(&at, queries.first()?).await
                    }
                    _ => None,
                }
            };
            let (more, found) = tokio::join!(more, recall::search(self.clone(), at.clone(), asked));
            if let Some(pick) = Pick::of(found?, known.iter().cloned().collect(), budget) {
                (given, told) = (pick.ids(), pick.into());
            }
            told.text = [told.text, more.unwrap_or_default()].join("\n").trim().into();
        }
        let daemon = self.clone();
        self.behind(async move {
            tokio::time::sleep(HOOK_EXIT).await;
            if !given.is_empty() {
                let _ = daemon.count_uses(&at, given).await;
            }
            daemon.digest(sessions.get(agent, &session), inherit(at.env.clone())).await?;
            daemon.let_go_when_idle();
            daemon.ready_memory(&at).await
        });
        Ok(told)
    }

    /// Nobody waits for this. What fails here fails again, with its reason, for whoever next asks for it.
    async fn prepare(self: Arc<Self>, at: Standpoint, sessions: Sessions) {
        // This takes in the team's file, and leaves the model loaded for the first prompt.
        let _ = recall::search(self.clone(), at.clone(), vec!["start".into()]).await;
        self.route_hint(&at, "start").await;
        let folder = at.folder.clone();
        let earlier = blocking(move || {
            sessions.prune();
            Ok(sessions.within(&folder).take(LISTED).collect::<Vec<_>>())
        });
        for (session, _) in earlier.await.unwrap_or_default() {
            let (daemon, env) = (self.clone(), inherit(at.env.clone()));
            self.behind(async move { daemon.digest(session, env).await });
        }
        let (daemon, own) = (self.clone(), at.clone());
        self.behind(async move { daemon.ready_memory(&own).await });
        let _ = self.refresh_index(IndexRefresh { at, rebuild: false }).await;
    }

    async fn passages(self: &Arc<Self>, at: &Standpoint, query: String) -> Option<String> {
        let (limit, budget) = (Some(PASSAGES), Some(PASSAGE_TOKENS));
        let search = IndexSearch {
            at: at.clone(),
            query,
            limit,
            budget,
            mode: Default::default(),
            only: None,
            under: None,
        };
        let daemon = self.clone();
        // In a task of its own, so that it goes on to open the index when nobody waits any more.
        let search = tokio::spawn(async move { daemon.search_code(search).await });
        let hits = search.await.ok()?.ok()?.hits;
        let line = |SearchHit { path, start_line, end_line, text, .. }: &SearchHit| {
            defused(
                &json!({"at": format!("{path}:{start_line}-{end_line}"), "text": text}).to_string(),
            )
        };
        let lines: Vec<_> = hits.iter().map(line).collect();
        (!lines.is_empty())
            .then(|| format!("From the index of code and docs:\n{}", lines.join("\n")))
    }

    pub(crate) async fn list_outside(&self, params: OutsideList) -> Result<Vec<OutsideSession>> {
        let sessions = Sessions(self.paths.outside());
        blocking(move || {
            let folder = params.folder.map(|folder| folder.canonicalize().unwrap_or(folder));
            let all = sessions.within(folder.as_deref().unwrap_or(Path::new("")));
            let views = all.filter_map(|(session, state)| session.view(state, now()));
            let mut views: Vec<_> = views.take(params.limit.unwrap_or(LISTED)).collect();
            for view in &mut views {
                let title = mask(&view.title);
                view.title = title[..title.floor_char_boundary(TITLE_BYTES)].into();
                view.refusals.iter_mut().for_each(|it| it.subject = mask(&it.subject).into());
            }
            Ok(views)
        })
        .await
    }
}
