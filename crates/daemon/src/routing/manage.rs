//! What a person does with routing's learning: teach it, look at it, tidy it and copy it.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_host::now;
use flowsmith_protocol::{method::*, rpc::Error};
use flowsmith_routing::{Patterns, tally};

use super::{read, require_task, shelf::read_file};
use crate::{
    auth::new_token,
    daemon::{Daemon, inherit},
    memory::Place,
};

const EXPORT_HINT: &str = "`flowsmith routing transfer --to FILE` writes such a file.";

fn switched_off(what: &str) -> Error {
    Error::refused(format!("nothing was learned, since your settings switch off {what}"))
        .hint("Take that out of `routing` in your config.yaml.")
}

impl Daemon {
    /// After the runs that have finished are learned from.
    async fn current_place(self: &Arc<Self>, at: &Standpoint) -> Result<Place> {
        self.catch_up_on_runs().await;
        self.require_routing_place(&at.folder, inherit(at.env.clone()).as_ref()).await
    }

    pub(crate) async fn learn_route(self: &Arc<Self>, params: RouteLearn) -> Result<Route> {
        let RouteLearn { at, task: text, role, agent, size, failed } = params;
        require_task(&text)?;
        if agent.is_none() && (role.is_none() || failed || size.is_some()) {
            return Err(Error::invalid("a lesson needs a role, or the agent that did the task")
                .hint(
                    "Give `--role ROLE`, or `--agent AGENT`, which `--failed` and `--size` need.",
                ));
        }
        let config = self.config()?;
        let (parts, agent) =
            (config.routing.parts(), agent.map(|id| config.spec(&id)).transpose()?.map(|it| it.id));
        let place = self.current_place(&at).await?;
        let task = read(&text, self.embedder_if_here(&place.env).await).await?;
        if role.is_some() && !parts.bank && !(parts.adapter && task.is_embedded()) {
            return Err(switched_off("`bank`"));
        }
        let learning = self.change_learned(&place, move |learned| {
            role.iter().for_each(|role| learned.teach(&task, *role, parts, now()));
            let Some(agent) = agent else { return };
            let done = Trajectory {
                source: format!("reported-{}", &new_token()[..16]),
                task: task.text().into(),
                role: role.unwrap_or_else(|| learned.guess(&task, parts).role),
                agent,
                model: None,
                size,
                outcome: if failed { TaskOutcome::Failed } else { TaskOutcome::Reported },
                fault: None,
                sent_back: 0,
                files: 0,
                usd: None,
                duration_ms: None,
                at: now(),
            };
            learned.record(&task, done, parts);
        });
        learning.await?;
        self.route(RouteAsk { at, task: text }).await
    }

    pub(crate) async fn route_patterns(
        self: &Arc<Self>,
        RoutePatterns { at, role }: RoutePatterns,
    ) -> Result<Vec<RoutePattern>> {
        let mut patterns = self.learned_in(&self.current_place(&at).await?).await?.patterns();
        patterns.retain(|pattern| role.is_none_or(|role| role == pattern.role));
        Ok(patterns)
    }

    pub(crate) async fn consolidate_routes(
        self: &Arc<Self>,
        RouteConsolidate { at }: RouteConsolidate,
    ) -> Result<Consolidated> {
        let place = self.current_place(&at).await?;
        if self.learned_in(&place).await?.patterns().is_empty() {
            return Ok(Consolidated::default());
        }
        self.change_learned(&place, |learned| learned.consolidate(now())).await
    }

    pub(crate) async fn transfer_routes(
        self: &Arc<Self>,
        RouteTransfer { at, from, to }: RouteTransfer,
    ) -> Result<Transferred> {
        if from.is_none() && to.is_none() {
            return Err(Error::invalid("a transfer needs another project or a file")
                .hint("Name one with `--from` or `--to`."));
        }
        let end = |path: Option<PathBuf>| Standpoint {
            folder: path.map_or(at.folder.clone(), |path| at.folder.join(path)),
            env: at.env.clone(),
        };
        let (from, to) = (end(from), end(to));
        for Standpoint { folder, .. } in [&from, &to] {
            if folder.to_string_lossy().ends_with('/') && !folder.is_dir() {
                return Err(Error::invalid(format!("there is no folder {}", folder.display()))
                    .hint("Name a project's folder, or a file without the closing `/`."));
            }
        }
        let all = if from.folder.is_dir() {
            self.learned_in(&self.current_place(&from).await?).await?.export()
        } else {
            let read = blocking(move || read_file(&from.folder, Patterns::from_json)).await;
            read.map_err(|error| error.hint(EXPORT_HINT))?
        };
        let patterns = all.count();
        if !to.folder.is_dir() {
            blocking(move || export(&all, &to.folder)).await?;
            return Ok(Transferred { patterns, added: patterns });
        }
        let (place, parts) = (self.current_place(&to).await?, self.config()?.routing.parts());
        if !parts.bank {
            return Err(switched_off("`bank`"));
        }
        let embedder = self.embedder_if_here(&place.env).await;
        let import = self
            .change_learned(&place, move |it| it.import(all, embedder.as_deref(), parts, now()));
        Ok(Transferred { patterns, added: import.await? })
    }

    pub(crate) async fn route_stats(
        self: &Arc<Self>,
        RouteStats { folder }: RouteStats,
    ) -> Result<RoutingView> {
        let config = self.config()?;
        self.catch_up_on_runs().await;
        let (mut all, mut breakers) = (Vec::new(), Vec::new());
        if let Some(folder) = folder {
            let place = self.require_routing_place(&folder, Some(&self.env)).await?;
            let learned = self.learned_in(&place).await?;
            if config.routing.parts().breaker {
                breakers = config.routing.breaker().views(learned.trajectories(), now());
            }
            all.push(learned);
        } else {
            let files = fs::read_dir(self.paths.routing()).into_iter().flatten().flatten();
            let is_ours = |path: &PathBuf| path.extension().is_some_and(|it| it == "json");
            for file in Vec::from_iter(files.map(|file| file.path()).filter(is_ours)) {
                all.push(self.routers.shelf.read(file).await?);
            }
        }
        Ok(RoutingView {
            breakers,
            pins: config.pins()?,
            patterns: all.iter().map(|learned| learned.patterns().len()).sum(),
            parts: config.routing.parts(),
            ..tally(all.iter().flat_map(|learned| learned.trajectories()))
        })
    }
}

/// Replaces only an earlier export.
fn export(patterns: &Patterns, path: &Path) -> Result<()> {
    if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > 0)
        && read_file(path, Patterns::from_json).is_err()
    {
        return Err(Error::refused(format!("{} is not a file of patterns", path.display()))
            .hint("It was left as it is. Name a new file."));
    }
    flowsmith_host::write_private(path, patterns.to_json().explained()?).explained()
}
