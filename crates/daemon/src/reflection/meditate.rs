//! Gathers what is to be distilled, asks an agent, and stores its lessons where the work happened.

use std::sync::Arc;

use flowsmith_engine::{headline, session::Message};
use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_lessons::{
    prompt::{SHOWN_BYTES, prompt},
    reply::{Drawn, lessons},
};
use flowsmith_memory::{Files, Waiting};
use flowsmith_protocol::{
    Learning, LearningOrigin, LearningSource, SessionId,
    method::{Lesson, Meditation, MemoryMeditate, MemorySearch, MemoryStore, Standpoint},
    rpc::{Error, Reason},
};

use super::{site::Site, sitting::failure, transcript::conversation, unasked::FAILURE};
use crate::{
    daemon::{Daemon, inherit, standpoint},
    memory::{Need, Pin},
    sessions::Opening,
};

const MAX_MOMENTS: usize = 20;
const MAX_KNOWN: usize = 20;
const MAX_TURNS: usize = 200;
/// Of the searches for related learnings.
const MAX_QUERIES: usize = 24;
const QUERY_CHARS: usize = 400;
/// Of a lesson's tags, and of its files.
const MAX_WORDS: usize = 12;
const TAG_CHARS: usize = 40;
/// The highest number that a key which is taken gets.
const MAX_NAMESAKES: u32 = 20;

/// What a meditation is about.
pub(super) struct Subject {
    site: Site,
    moments: Vec<Waiting>,
    /// A session, with its conversation.
    session: Option<(SessionId, String)>,
    /// What related learnings are looked for with.
    topics: Vec<String>,
}

/// A meditation that is ready to start.
struct Brief {
    subject: Subject,
    message: Message,
    /// Those that a lesson with their key replaces.
    replaceable: Vec<Learning>,
}

impl Subject {
    pub(super) fn queue(site: Site, mut moments: Vec<Waiting>) -> Self {
        moments.truncate(MAX_MOMENTS);
        let topics = moments.iter().map(|it| it.scene.text.clone()).collect();
        Self { site, moments, session: None, topics }
    }
}

impl Daemon {
    pub(crate) async fn meditate(self: &Arc<Self>, params: MemoryMeditate) -> Result<Meditation> {
        let MemoryMeditate { at, session, agent, model, dry_run } = params;
        self.until_noticed().await;
        let subject = self.subject(&at, session).await?;
        let brief = self.brief(subject, agent, model).await?;
        if dry_run {
            let Message { agent, prompt, .. } = brief.message;
            return Ok(Meditation { agent, session: None, prompt, learnings: Vec::new() });
        }
        // Also shows that the memory can be written, before any token is spent.
        let opened = self.memories(&brief.subject.site.standpoint(), Need::Created).await?.pop();
        let (daemon, seat) = (self.clone(), opened.map(|it| self.seat(it.path)).transpose()?);
        // What the tokens bought is stored even if the asker leaves.
        let task = tokio::spawn(async move {
            let _seat = seat;
            daemon.distil(brief).await
        });
        task.await.map_err(|error| Error::failed(error.to_string()))?
    }

    pub(super) async fn distil_unasked(self: &Arc<Self>, subject: Subject) -> Result<Meditation> {
        let mut brief = self.brief(subject, None, None).await?;
        brief.replaceable.retain(|it| {
            matches!(it.origin.source, LearningSource::Agent | LearningSource::Meditation)
        });
        self.distil(brief).await
    }

    async fn subject(
        self: &Arc<Self>,
        at: &Standpoint,
        session: Option<SessionId>,
    ) -> Result<Subject> {
        if let Some(id) = session {
            return self.session_subject(at, id).await;
        }
        for opened in self.memories(at, Need::Existing).await? {
            let waiting = opened.with(|memory| memory.waiting()).await?;
            if !waiting.is_empty() {
                return Ok(Subject::queue(Site::new(opened.top, inherit(at.env.clone())), waiting));
            }
        }
        let places = self.memory_places(at).await?;
        let chats = self.core.lock().ledger.chat_summaries(None)?;
        let latest = chats.iter().find(|chat| {
            places.iter().any(|it| chat.folder == it.folder || chat.folder.starts_with(&it.top))
        });
        let nothing = || {
            Error::refused(
                "there is nothing to meditate on: the queue is empty, and this folder has no chat",
            )
            .hint("Name a session. `flowsmith status` lists them.")
        };
        self.session_subject(at, latest.ok_or_else(nothing)?.id).await
    }

    /// With the session's own moments, which would otherwise be paid for twice.
    async fn session_subject(self: &Arc<Self>, at: &Standpoint, id: SessionId) -> Result<Subject> {
        let (turns, speaker) = {
            let mut core = self.core.lock();
            let session = &core.session(id)?.session;
            if session.message.meditates {
                return Err(Error::refused(format!("{id} is a meditation"))
                    .hint("Name a chat, or the session of a run's step."));
            }
            let speaker = if session.is_chat() { "Person" } else { "Task" };
            (core.ledger.turns(id, u32::MAX, MAX_TURNS)?, speaker)
        };
        let topics: Vec<_> = turns.iter().map(|turn| turn.message.clone()).collect();
        let daemon = self.clone();
        let text = blocking(move || conversation(&daemon.paths, &turns, speaker)).await?;
        let site =
            Site::likeliest(&self.sites_of(id, inherit(at.env.clone())).await?, &text)?.clone();
        let mut moments = match self.memory_at(&site.standpoint()).await? {
            Some(opened) => opened.with(|memory| memory.waiting()).await?,
            None => Vec::new(),
        };
        moments.retain(|it| it.scene.session == Some(id));
        let mut subject = Subject::queue(site, moments);
        subject.topics.extend(topics);
        Ok(Subject { session: Some((id, text)), ..subject })
    }

    async fn brief(
        self: &Arc<Self>,
        subject: Subject,
        named: Option<String>,
        model: Option<String>,
    ) -> Result<Brief> {
        let (config, env) = (self.config()?, self.env_or_own(subject.site.env.clone()).await);
        let own = match &subject.session {
            Some((id, _)) if named.is_none() => {
                Some(self.core.lock().session(*id)?.session.message.agent.clone())
            }
            _ => None,
        };
        let agent = match self.choose(&config, named.as_deref().or(own.as_deref()), &env).await {
            // An imported session's agent need not be installed.
            Err(_) if own.is_some() => self.choose(&config, None, &env).await,
            chosen => chosen,
        };
        let agent = agent?.id;
        let mut known = self.related(&subject).await?;
        let moments: Vec<_> = subject.moments.iter().map(|it| (it.id, &*it.scene.text)).collect();
        let prompt = prompt(&known, &moments, subject.session.as_ref().map(|(_, text)| &**text));
        let about = subject.session.as_ref().map_or("the queue".into(), |(id, _)| id.to_string());
        let typed = Some(format!("Meditate on {about}"));
        known.retain(|it| it.value.len() <= SHOWN_BYTES);
        let message = Message { agent, model, prompt, typed, ..Message::default() };
        Ok(Brief { subject, message, replaceable: known })
    }

    /// The best first, and each key once, since a lesson names no namespace.
    async fn related(self: &Arc<Self>, subject: &Subject) -> Result<Vec<Learning>> {
        let mut found = Vec::new();
        for topic in subject.topics.iter().filter(|it| !it.trim().is_empty()).take(MAX_QUERIES) {
            let (at, query) =
                (subject.site.standpoint(), topic.trim().chars().take(QUERY_CHARS).collect());
            // A learning that is shown in vain costs less than one that is repeated.
            let (limit, threshold) = (Some(5), Some(0.05));
            let search =
                MemorySearch { at, query, namespace: None, tags: Vec::new(), limit, threshold };
            found.extend(self.search_learnings(search).await?);
        }
        found.sort_by(|a, b| b.score.unwrap_or(0.0).total_cmp(&a.score.unwrap_or(0.0)));
        let mut keys = std::collections::HashSet::new();
        Ok(found.into_iter().filter(|it| keys.insert(it.key.clone())).take(MAX_KNOWN).collect())
    }

    async fn distil(
        self: &Arc<Self>,
        Brief { subject, message, replaceable }: Brief,
    ) -> Result<Meditation> {
        let Subject { site, moments, session: about, .. } = &subject;
        let (agent, prompt) = (message.agent.clone(), message.prompt.clone());
        // Before the turn, during which the folder may change its branch or go.
        let whole = if about.is_some() { Some(self.pin_site(site).await?) } else { None };
        let opening = Opening {
            folder: site.standpoint().folder,
            run: None,
            parent: None,
            env: site.env.clone(),
        };
        let (id, reply) = self.sit(opening, message).await?;
        let drawn =
            lessons(&reply).ok_or_else(|| failure(id, "gave a reply with no list of lessons"))?;

        let mut learnings = Vec::new();
        for lesson in drawn {
            let origin = LearningOrigin {
                source: LearningSource::Meditation,
                agent: Some(agent.clone()),
                session: about.as_ref().map(|(id, _)| *id),
                run: site.run,
                author: None,
            };
            let (at, pin, origin) = match (&whole, source(&lesson, moments)) {
                (None, Some(Waiting { scene, .. })) => {
                    // Files are cited as the run has them, for as long as it does.
                    let own = scene
                        .folder
                        .as_ref()
                        .filter(|it| it.starts_with(self.paths.worktrees()) && it.is_dir());
                    let at = own.map_or(site.standpoint(), |it| standpoint(it, site.env.as_ref()));
                    let pin = serde_json::from_value(scene.pin.clone()).explained()?;
                    (at, pin, LearningOrigin { session: scene.session, run: scene.run, ..origin })
                }
                _ => (site.standpoint(), whole.clone().unwrap_or_default(), origin),
            };
            let old = replaceable.iter().find(|it| it.key == lesson.key);
            learnings.push(self.keep(at, lesson, old, origin, &pin).await?);
        }
        if let Some(opened) = self.memory_at(&site.standpoint()).await? {
            let ids: Vec<_> = moments.iter().map(|it| it.id).collect();
            opened
                .with(move |memory| {
                    memory.dismiss(&ids).and_then(|()| memory.set_fact(FAILURE, None))
                })
                .await?;
        }
        Ok(Meditation { agent, session: Some(id), prompt, learnings })
    }

    async fn keep(
        self: &Arc<Self>,
        at: Standpoint,
        Drawn { key, value, tags, cites, .. }: Drawn,
        old: Option<&Learning>,
        origin: LearningOrigin,
        pin: &Pin,
    ) -> Result<Learning> {
        let top = at.folder.clone();
        // A file that the agent got wrong is no reason to lose the lesson.
        let cites = blocking(move || {
            let mut files = Files::new(&top);
            Ok(cites
                .into_iter()
                .take(MAX_WORDS)
                .filter(|it| files.cite(&top, it).is_some())
                .collect())
        });
        let own = tags.iter().take(MAX_WORDS).map(|tag| headline(tag, TAG_CHARS));
        let mut lesson = Lesson {
            key: key.clone(),
            value,
            namespace: old.map(|it| it.namespace.clone()),
            tags: old.iter().flat_map(|it| it.tags.clone()).chain(own).collect(),
            cites: cites.await?,
            metadata: old.and_then(|it| it.metadata.clone()),
            only_new: old.is_none(),
            ..Lesson::default()
        };
        let mut number = 1;
        loop {
            let params = MemoryStore { at: at.clone(), lesson: lesson.clone() };
            match self.store_pinned(params, origin.clone(), Some(pin)).await {
                Err(error) if error.data.reason == Reason::Refused && number < MAX_NAMESAKES => {
                    number += 1;
                    lesson.key = format!("{key}-{number}");
                }
                stored => return stored.map(|it| it.learning),
            }
        }
    }
}

/// The moment that a lesson names, or else the one that shares the most words with it.
fn source<'a>(lesson: &Drawn, moments: &'a [Waiting]) -> Option<&'a Waiting> {
    let words = flowsmith_text::query_terms(&lesson.value);
    let shared = |moment: &&Waiting| {
        let terms = flowsmith_text::terms(&moment.scene.text);
        words.iter().filter(|word| terms.contains(word)).count()
    };
    moments
        .iter()
        .find(|it| Some(it.id) == lesson.moment)
        .or_else(|| moments.iter().max_by_key(shared))
}
