//! `memory` and `meditate`: keeps, finds and changes a repository's learnings.

use std::{
    io::{self, IsTerminal},
    path::Path,
};

use flowsmith_protocol::{
    Learning, Material, SearchMode,
    method::{
        IndexSearch, Lesson, MemoryDelete, MemoryEdit, MemoryGet, MemoryList, MemoryMeditate,
        MemoryQueue, MemorySearch, MemoryStats, MemoryStore,
    },
    rpc::{Error, Reason},
};
use serde_json::json;

use super::{index::index, search::answer, sharing};
use crate::{
    Exit, Result,
    args::{
        EditArgs, IndexArgs, LearningName, ListArgs, MeditateArgs, MemoryCommand, RecallArgs,
        ReindexArgs, StoreArgs,
    },
    context::{Context, absolute, read_input, standpoint},
    render::{self, memory, now},
    target::aimed,
    ui::{Live, Text, Tone, editor},
};

pub async fn execute(cx: &mut Context<'_>, command: Option<MemoryCommand>) -> Result<Exit> {
    match command.unwrap_or_else(|| MemoryCommand::List(Default::default())) {
        MemoryCommand::Store(args) => store(cx, args).await,
        MemoryCommand::Get(which) => {
            let learning = find(cx, which, false).await?;
            cx.out.result(&learning, &memory::whole(&learning, now())).map(|()| Exit::DONE)
        }
        MemoryCommand::Search(args) => search(cx, args).await,
        MemoryCommand::List(args) => list(cx, args).await,
        MemoryCommand::Edit(args) => edit(cx, args).await,
        MemoryCommand::Delete { which, .. } => {
            let id = find(cx, which, true).await?.id;
            let gone = cx.daemon.call_once(&MemoryDelete { at: standpoint()?, id }).await?;
            cx.out.result(&gone, &memory::deleted(&gone)).map(|()| Exit::DONE)
        }
        MemoryCommand::Stats => {
            let view = cx.daemon.call(&MemoryStats { at: standpoint()? }).await?;
            cx.out.result(&view, &memory::stats(&view))?;
            view.warnings.iter().for_each(|warning| cx.out.tell(&render::warning(warning)));
            Ok(Exit::DONE)
        }
        MemoryCommand::Queue { dismiss } => {
            let queue = cx.daemon.call(&MemoryQueue { at: standpoint()?, dismiss }).await?;
            answer(cx.out, &queue, &memory::queue(&queue, now()), "Nothing waits to be distilled.")
        }
        MemoryCommand::Meditate(args) => meditate(cx, args).await,
        MemoryCommand::Share(command) => sharing::execute(cx, command).await,
        MemoryCommand::Refresh { how, .. } => {
            let view = cx.daemon.call(&MemoryStats { at: standpoint()? }).await?;
            let exit = reindex(cx, &how, false).await?;
            if exit == Exit::DONE && !cx.out.json {
                cx.out.print(Text::default().end().append(memory::stats(&view)));
            }
            view.warnings.iter().for_each(|warning| cx.out.tell(&render::warning(warning)));
            Ok(exit)
        }
        MemoryCommand::CodeMap { how, stats } => reindex(cx, &how, stats).await,
        MemoryCommand::IndexGuidance { how, .. } | MemoryCommand::RebuildIndex { how, .. } => {
            reindex(cx, &how, false).await
        }
    }
}

async fn reindex(cx: &mut Context<'_>, how: &ReindexArgs, status: bool) -> Result<Exit> {
    index(cx, IndexArgs { wait: !how.no_embeddings, rebuild: how.force, status }).await
}

async fn store(cx: &mut Context<'_>, args: StoreArgs) -> Result<Exit> {
    let value = match args.value.or(args.text) {
        Some(value) => given(value)?,
        None if io::stdin().is_terminal() => String::new(),
        None => tidy(&read_input()?),
    };
    if value.is_empty() {
        return Err(Error::invalid("the learning has no text")
            .hint("Give it with `--value TEXT`, or on standard input."));
    }
    let lesson = Lesson {
        key: args.key,
        value,
        namespace: args.namespace,
        tags: filled(args.tags),
        ttl: args.ttl.filter(|&ttl| ttl > 0),
        cites: files(args.cites)?,
        only_new: args.no_upsert,
        everyone: args.everyone,
        metadata: args.metadata,
    };
    let stored = cx.daemon.call(&MemoryStore { at: standpoint()?, lesson }).await?;
    cx.out.result(&stored, &memory::stored(&stored, now())).map(|()| Exit::DONE)
}

async fn search(cx: &mut Context<'_>, args: RecallArgs) -> Result<Exit> {
    const NONE: &str = "Nothing matches.";
    let RecallArgs { limit, threshold, .. } = args;
    let request = MemorySearch {
        at: standpoint()?,
        query: args.query.unwrap_or_else(|| args.words.join(" ")),
        namespace: args.namespace.filter(|name| name != "all"),
        tags: filled(args.tags),
        limit: Some(limit),
        threshold,
    };
    let learnings = cx.daemon.call(&request).await?;
    if learnings.is_empty() {
        let (at, tags) = (request.at.clone(), Vec::new());
        let first = MemoryList {
            at,
            namespace: None,
            tags,
            all: false,
            only_stale: false,
            limit: Some(1),
            offset: 0,
        };
        let warnings = cx.daemon.call(&first).await?.warnings;
        warnings.iter().for_each(|warning| cx.out.tell(&render::warning(warning)));
    }
    let mut text = memory::found(&learnings, now());
    let MemorySearch { at, query, namespace, tags, .. } = request;
    // MoFlo keeps its index in these namespaces. A learning may be there too, and comes first.
    let only = match namespace.as_deref().map(str::to_lowercase).as_deref() {
        Some("guidance") => Some(Material::Docs),
        Some("code-map") => Some(Material::Code),
        Some("tests") => Some(Material::Tests),
        _ => None,
    };
    if only.is_none() || !tags.is_empty() || learnings.len() >= limit {
        return answer(cx.out, &learnings, &text, NONE);
    }
    let (limit, mode) = (Some(limit - learnings.len()), SearchMode::Both);
    let request = IndexSearch { at, query, limit, budget: None, mode, only, under: None };
    let found = cx.daemon.call(&request).await?;
    let hits = found.hits.iter().map(|hit| {
        json!({
            "key": format!("{}:{}-{}", hit.path, hit.start_line, hit.end_line),
            "namespace": namespace, "value": hit.text, "score": hit.score,
            "path": hit.path, "start_line": hit.start_line, "end_line": hit.end_line,
        })
    });
    let all: Vec<_> = learnings.iter().map(|learning| json!(learning)).chain(hits).collect();
    if !learnings.is_empty() && !found.hits.is_empty() {
        text.end();
    }
    answer(cx.out, &all, text.append(render::search::hits(&found.hits)), NONE)?;
    cx.out.tell(&render::index::shortfall(&found.vectors));
    Ok(Exit::DONE)
}

async fn list(cx: &mut Context<'_>, args: ListArgs) -> Result<Exit> {
    let ListArgs { namespace, tags, all, stale, limit, offset } = args;
    let is_narrowed = namespace.is_some() || !tags.is_empty() || stale || offset > 0;
    let (at, tags, limit) = (standpoint()?, filled(tags), Some(limit));
    let request = MemoryList { at, namespace, tags, all, only_stale: stale, limit, offset };
    let page = cx.daemon.call(&request).await?;
    page.warnings.iter().for_each(|warning| cx.out.tell(&render::warning(warning)));
    let none = if is_narrowed {
        "No learning matches."
    } else {
        "No learning is here. `flowsmith memory store -k KEY --value TEXT` keeps one."
    };
    answer(cx.out, &page.learnings, &memory::list(&page.learnings, all, now()), none)?;
    let next = offset.saturating_add(page.learnings.len());
    if (next as u64) < page.total {
        let words = format!("{} more; `--offset {next}` goes on.", page.total - next as u64);
        cx.out.tell(&Text::of(Tone::Dim, words));
    }
    Ok(Exit::DONE)
}

async fn edit(cx: &mut Context<'_>, args: EditArgs) -> Result<Exit> {
    let EditArgs { which, value, tags, cites, ttl, everyone, confirm } = args;
    let has_flag = value.is_some()
        || tags.is_some()
        || cites.is_some()
        || ttl.is_some()
        || everyone
        || confirm;
    if !has_flag && !cx.out.can_ask && (cx.out.json || editor::named().is_none()) {
        return Err(Error::invalid("nothing says what to change")
            .hint("Give `--value TEXT` or another flag, or run it on a terminal for an editor."));
    }
    let (value, cites) = (value.map(given).transpose()?, cites.map(files).transpose()?);
    let before = find(cx, which, true).await?;
    let (at, id, tags) = (standpoint()?, before.id.clone(), tags.map(filled));
    let mut request = MemoryEdit { at, id, seen: None, value, tags, cites, ttl, everyone };
    let after = if has_flag {
        cx.daemon.call(&request).await?
    } else {
        editor::edit("learning", &format!("{}\n", before.value), async |text| {
            let value = tidy(text);
            if value.is_empty() {
                return Err(Error::refused("the file is empty, so nothing was changed")
                    .hint("`flowsmith memory delete` removes a learning."));
            }
            if value == tidy(&before.value) {
                return Ok(before.clone());
            }
            (request.value, request.seen) = (Some(value), Some(before.updated_at));
            cx.daemon.call(&request).await
        })
        .await?
    };
    let text = memory::edited(&after, has_flag || after != before, now());
    cx.out.result(&after, &text).map(|()| Exit::DONE)
}

pub async fn meditate(cx: &mut Context<'_>, args: MeditateArgs) -> Result<Exit> {
    let MeditateArgs { session, agent, model, dry_run } = args;
    let request = MemoryMeditate { at: standpoint()?, session, agent, model, dry_run };
    let mut live = Live::default();
    if cx.out.can_draw && !dry_run {
        live.show(&Text::of(Tone::Dim, "An agent is distilling lessons…"));
    }
    let meditation = tokio::select! {
        meditation = cx.daemon.call_once(&request) => meditation?,
        Ok(()) = tokio::signal::ctrl_c() => {
            live.clear();
            let words = aimed("No longer waiting. `flowsmith memory list` shows what was stored.");
            cx.out.progress(&Text::of(Tone::Plain, words));
            return Ok(Exit::INTERRUPTED);
        }
    };
    live.clear();
    cx.out.result(&meditation, &memory::meditation(&meditation, dry_run, now()))?;
    Ok(Exit::DONE)
}

async fn find(cx: &mut Context<'_>, which: LearningName, peek: bool) -> Result<Learning> {
    let at = standpoint()?;
    let Some(id) = which.id else {
        let key = which.key.or(which.name).unwrap_or_default();
        return cx.daemon.call(&MemoryGet { at, key, namespace: which.namespace, peek }).await;
    };
    let (namespace, tags, limit) = (None, Vec::new(), Some(usize::from(u16::MAX)));
    let mut request =
        MemoryList { at, namespace, tags, all: true, only_stale: false, limit, offset: 0 };
    loop {
        let page = cx.daemon.call(&request).await?.learnings;
        if page.is_empty() {
            return Err(Error::new(Reason::NotFound, format!("no learning has the id {id}"))
                .hint("`flowsmith memory list --all` shows the ids."));
        }
        request.offset += page.len();
        if let Some(learning) = page.into_iter().find(|it| it.id.eq_ignore_ascii_case(&id)) {
            return Ok(learning);
        }
    }
}

/// A value as it was typed, or from standard input for `-`.
fn given(value: String) -> Result<String> {
    Ok(if value == "-" { tidy(&read_input()?) } else { value })
}

/// Text from a file, without what its editor added.
fn tidy(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim().into()
}

/// The items of a list such as `a, b,`.
fn filled(list: Vec<String>) -> Vec<String> {
    list.into_iter().map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect()
}

fn files(list: Vec<String>) -> Result<Vec<String>> {
    let real = |file: String| Ok(absolute(Path::new(&file))?.to_string_lossy().into());
    filled(list).into_iter().map(real).collect()
}
