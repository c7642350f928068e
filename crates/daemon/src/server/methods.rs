//! Carries out each method of the table.

use std::{pin::Pin, sync::Arc, time::Duration};

use flowsmith_failure::{Explained, Result};
use flowsmith_home::config;
use flowsmith_protocol::{
    RunStatus,
    method::{Call, DaemonView},
    rpc::Change,
};
use serde_json::Value;
use tokio::sync::watch;

use super::{afar, connection::Client};
use crate::{
    daemon::{Core, Daemon},
    overview::Overviews,
};

/// The least time between two views of a busy run. A run that waits or ends is sent at once.
const VIEW_INTERVAL: Duration = Duration::from_millis(50);

pub(super) async fn call(daemon: Arc<Daemon>, client: Client, id: Value, mut call: Call) {
    macro_rules! reply {
        ($result:expr) => {
            apart(|| async {
                let result = $result;
                client.reply(id, result).await
            })
            .await
        };
    }
    let origin = match daemon.hold_to_own(|| client.principal(&daemon), &mut call).await {
        Ok(origin) => origin,
        Err(error) => return client.reply::<()>(id, Err(error)).await,
    };
    if let Some(device) = client.device()
        && let Err(error) = daemon.hold_to_rights(device, &call).await
    {
        return client.reply::<()>(id, Err(error)).await;
    }
    match call {
        // The connection answers these, in order.
        Call::Hello(_) | Call::RequestCancel(_) => {}
        Call::DaemonStatus(_) => reply!(Ok(daemon.status())),
        Call::DaemonStop(_) => {
            reply!(Ok(()));
            daemon.stopping.cancel();
        }
        Call::AppearanceGet(_) => reply!(Ok(daemon.looks.view())),
        Call::AppearanceWatch(_) => apart(|| super::looks::watch(&daemon, &client, id)).await,
        Call::AppearanceSet(params) => reply!(daemon.looks.set(params).await),
        Call::AppearanceReset(_) => reply!(daemon.looks.reset()),
        Call::AppearanceFile(params) => reply!(daemon.looks.file(&params.name)),
        Call::DaemonRetire(_) => reply!(daemon.retire().await),
        Call::DataUsage(_) => reply!(daemon.data_usage().await),
        Call::DataExport(params) => reply!(daemon.export(params).await),
        Call::CredentialList(_) => reply!(daemon.vault().list().await),
        Call::CredentialSet(params) => reply!(daemon.vault().set(params).await),
        Call::CredentialDelete(params) => reply!(daemon.vault().delete(&params.name).await),
        Call::RemoteGet(_) => reply!(daemon.remote.checked_view()),
        Call::RemoteWatch(_) => afar::watch(&daemon, &client, id).await,
        Call::RemoteSet(params) => {
            reply!(daemon.remote.station.set(params.settings).await.map(|()| daemon.remote.view()))
        }
        Call::DeviceInvite(params) => reply!(daemon.remote.station.invite(params)),
        Call::DeviceUninvite(params) => reply!(daemon.remote.station.uninvite(&params.invitation)),
        Call::DeviceEdit(params) => reply!(daemon.remote.station.edit(params)),
        Call::DeviceRevoke(params) => afar::revoke(&daemon, &client, id, params).await,
        Call::HostAdd(params) => reply!(daemon.add_host(params).await),
        Call::HostEdit(params) => reply!(daemon.remote.hosts.edit(params)),
        Call::HostRemove(params) => reply!(daemon.remove_host(params).await),
        Call::PushSet(params) => reply!(daemon.set_push(client.device(), params)),
        Call::PushTest(_) => reply!(daemon.test_push(client.device()).await),
        Call::PushHold(_) => reply!(daemon.hold_push(client.device()).await),
        Call::BotList(_) => reply!(daemon.list_bots().await),
        Call::BotAdd(params) => reply!(daemon.add_bot(params).await),
        Call::BotRemove(params) => reply!(daemon.remove_bot(params.platform).await),
        Call::BotInvite(params) => reply!(daemon.invite_to_bot(params).await),
        Call::BotUnbind(params) => reply!(daemon.unbind_from_bot(params).await),
        Call::AgentList(params) => reply!(daemon.list_agents(params).await),
        Call::ModelList(params) => reply!(daemon.models(params).await),
        Call::ProjectTrust(params) => reply!(daemon.trust(params).await),
        Call::ProjectRelink(params) => reply!(daemon.relink(params).await),
        Call::RunPlan(params) => reply!(daemon.plan(params).await),
        Call::RunStart(params) => reply!(daemon.start(params).await),
        Call::RunEnsure(params) => reply!(daemon.ensure(params, None).await),
        Call::IssueGet(params) => reply!(daemon.get_issue(params).await),
        Call::RunList(params) => reply!(daemon.list_runs(params.limit).await),
        Call::RunGet(params) => reply!(daemon.fresh_view(params.run).await),
        Call::RunWatch(params) => {
            let changes = daemon.core.lock().run(params.run).map(|live| live.changed.subscribe());
            reply!(daemon.fresh_view(params.run).await);
            follow(&daemon, &client, changes, |core| {
                Ok(Change::Run(core.run_view(params.run)?.into()))
            })
            .await;
        }
        Call::RunLogs(params) => {
            reply!(daemon.core.lock().run(params.run).map(|live| live.run.logs.clone()))
        }
        Call::RunDiff(params) => reply!(daemon.diff(params).await),
        Call::RunControl(params) => reply!(daemon.control(params).await),
        Call::RunClean(params) => reply!(daemon.clean(params).await),
        Call::ScheduleList(params) => reply!(daemon.list_schedules(params.folder.as_deref()).await),
        Call::SchedulePreview(params) => reply!(daemon.preview_schedule(params)),
        Call::ScheduleCreate(params) => reply!(daemon.create_schedule(params).await),
        Call::ScheduleControl(params) => reply!(daemon.control_schedule(params).await),
        Call::ScheduleExecutions(params) => reply!(daemon.executions(params)),
        Call::WorkerList(_) => reply!(Ok(daemon.list_workers())),
        Call::ScheduleWatch(_) => {
            let watched = daemon.watch_schedules();
            reply!(watched.as_ref().map(|boards| &boards.last).map_err(Clone::clone));
            let Ok(mut boards) = watched else { return };
            while let Some(board) = boards.next().await
                && client.principal(&daemon).is_ok()
            {
                client.notify(Change::Schedule(board.into())).await;
            }
        }
        Call::GateList(_) => reply!(daemon.open_gates()),
        Call::GateAnswer(params) => reply!(daemon.answer(params).await),
        Call::SessionSend(params) => reply!(daemon.chat(params).await),
        Call::SessionList(params) => reply!(daemon.core.lock().chats(params.limit)),
        Call::SessionWatch(params) => {
            let changes =
                daemon.core.lock().session(params.session).map(|live| live.changed.subscribe());
            let view = |core: &mut Core| core.session_view(params.session, params.turn);
            reply!(view(&mut daemon.core.lock()));
            follow(&daemon, &client, changes, |core| Ok(Change::Session(view(core)?.into()))).await;
        }
        Call::SessionInterrupt(params) => {
            let ended = daemon.interrupt(params.session).await;
            reply!(
                ended.and_then(|turn| daemon.core.lock().session_view(params.session, Some(turn)))
            )
        }
        Call::ToolList(params) => {
            reply!(client.principal(&daemon).and_then(|who| daemon.list_tools(who, params)))
        }
        Call::ToolCall(params) => {
            reply!(async { daemon.call_tool(client.principal(&daemon)?, params).await }.await)
        }
        Call::UsageList(params) => reply!(daemon.spending(params.since)),
        Call::AssetList(params) => reply!(daemon.list_assets(params).await),
        Call::SkillSearch(params) => reply!(daemon.search_skills(params).await),
        Call::SkillShow(params) => reply!(daemon.show_skill(params).await),
        Call::SkillInstall(params) => reply!(daemon.install_skill(params).await),
        Call::SkillRemove(params) => reply!(daemon.remove_skill(params).await),
        Call::ImportList(params) => reply!(daemon.list_imports(params).await),
        Call::ImportSession(params) => reply!(daemon.import(params).await),
        Call::ExtensionList(params) => reply!(daemon.list_extensions(params).await),
        Call::ExtensionAct(params) => reply!(daemon.change_extension(params).await),
        Call::MeterRead(params) => reply!(daemon.read_meters(params).await),
        Call::MeterList(params) => reply!(daemon.list_meters(params).await),
        Call::MeterInstall(params) => reply!(daemon.install_meter(params).await),
        Call::MeterRemove(params) => reply!(daemon.meters.remove(&params.id).await.explained()),
        Call::PetList(_) => reply!(daemon.pets.view().explained()),
        Call::PetWatch(_) => {
            let mut changes = daemon.pets.changes();
            reply!(daemon.pets.view().explained());
            while changes.changed().await.is_ok()
                && client.principal(&daemon).is_ok()
                && let Ok(view) = daemon.pets.view()
            {
                client.notify(Change::Pet(view.into())).await;
            }
        }
        Call::PetSet(params) => reply!(daemon.with_pets(|shelf| shelf.set(params)).await),
        Call::PetRead(it) => reply!(daemon.with_pets(move |shelf| shelf.picture(&it.id)).await),
        Call::PetSearch(params) => reply!(daemon.search_pets(params).await),
        Call::PetShow(params) => reply!(daemon.show_pet(params).await),
        Call::PetAdd(params) => reply!(daemon.add_pet(params).await),
        Call::PetRemove(it) => reply!(daemon.with_pets(move |shelf| shelf.remove(&it.id)).await),
        Call::LogRead(params) => reply!(daemon.read_log(params).await),
        Call::WorkspaceCreate(params) => reply!(daemon.create_workspace(params).await),
        Call::WorkspaceList(params) => reply!(daemon.list_workspaces(params).await),
        Call::WorkspaceControl(params) => reply!(daemon.control_workspace(params).await),
        Call::ChangeList(params) => reply!(daemon.list_changes(params).await),
        Call::ChangeDiff(params) => reply!(daemon.file_diff(params).await),
        Call::FileList(params) => reply!(daemon.list_files(params).await),
        Call::FileRead(params) => reply!(daemon.read_file(params).await),
        Call::FileFind(params) => reply!(daemon.find_files(params).await),
        Call::FolderList(params) => reply!(daemon.list_folders(params).await),
        Call::EditorList(params) => reply!(daemon.list_editors(params).await),
        Call::EditorOpen(params) => reply!(daemon.open_editor(params).await),
        Call::TerminalOpen(params) => reply!(daemon.open_terminal(params).await),
        Call::TerminalList(params) => reply!(daemon.list_terminals(params).await),
        Call::TerminalRead(params) => reply!(daemon.read_terminal(params).await),
        Call::TerminalWrite(params) => reply!(daemon.write_terminal(params).await),
        Call::TerminalResize(params) => reply!(daemon.resize_terminal(params).await),
        Call::TerminalClose(params) => reply!(daemon.close_terminal(params).await),
        Call::BrowserInvite(params) => reply!(daemon.invite_browser(params).await),
        Call::BrowserSignIn(params) => reply!(daemon.sign_in_browser(params).await),
        Call::BrowserSignOut(params) => reply!(daemon.sign_out_browsers(params).await),
        Call::SettingsRead(_) => reply!(Ok(config::text::read(&daemon.paths))),
        Call::SettingsWrite(params) => reply!(config::text::write(&daemon.paths, params)),
        Call::GateAsk(params) => reply!(daemon.ask_at_gate(params).await),
        Call::DemoStart(params) => reply!(daemon.start_demo(params).await),
        Call::AttachmentUpload(params) => reply!(daemon.upload(params)),
        Call::AttachmentRead(params) => reply!(daemon.read_attachment(params)),
        Call::SessionTurns(params) => reply!(daemon.list_turns(params)),
        Call::SessionUnqueue(params) => reply!(daemon.unqueue(params)),
        Call::SessionEdit(params) => reply!(daemon.edit_session(params)),
        Call::SessionSearch(params) => reply!(daemon.search_sessions(params).await),
        Call::LibraryList(params) => reply!(daemon.list_library(params).await),
        Call::LibraryRead(params) => {
            reply!(daemon.library_place(params.key).await.and_then(|it| it.read()))
        }
        Call::LibraryCheck(params) => {
            reply!(daemon.library_place(params.key).await.map(|it| it.problems(params.text)))
        }
        Call::LibraryWrite(params) => {
            reply!(daemon.library_place(params.key.clone()).await.and_then(|it| it.save(params)));
            daemon.notice_schedules(None);
        }
        Call::LibraryDelete(params) => {
            reply!(daemon.library_place(params.key).await.and_then(|it| it.delete()))
        }
        Call::RunDocument(params) => reply!(daemon.document(params)),
        Call::SpellList(params) => {
            daemon.notice_schedules(Some(params.folder.clone()));
            reply!(daemon.list_spells(params).await)
        }
        Call::SpellConvert(params) => reply!(daemon.convert_spell(params).await),
        Call::WorkflowList(params) => reply!(daemon.list_workflows(params).await),
        Call::IndexRefresh(params) => reply!(daemon.refresh_index(params).await),
        Call::IndexStatus(params) => reply!(daemon.index_status(params).await),
        Call::IndexSearch(params) => reply!(daemon.search_code(params).await),
        Call::IndexDefine(params) => reply!(daemon.define(params).await),
        Call::IndexOutline(params) => reply!(daemon.outline(params).await),
        Call::IndexTests(params) => reply!(daemon.covering_tests(params).await),
        Call::IndexMap(params) => reply!(daemon.code_map(params).await),
        Call::MemoryStore(params) => {
            reply!(daemon.store_learning(params, origin).await)
        }
        Call::MemoryGet(params) => reply!(daemon.get_learning(params).await),
        Call::MemorySearch(params) => reply!(daemon.search_learnings(params).await),
        Call::MemoryList(params) => reply!(daemon.list_learnings(params).await),
        Call::MemoryEdit(params) => reply!(daemon.edit_learning(params).await),
        Call::MemoryDelete(params) => reply!(daemon.delete_learning(params).await),
        Call::MemoryStats(params) => reply!(daemon.memory_stats(params).await),
        Call::MemoryExport(params) => reply!(daemon.export_memory(params).await),
        Call::MemoryImport(params) => reply!(daemon.import_memory(params).await),
        Call::MemoryQueue(params) => reply!(daemon.noticed(params).await),
        Call::MemoryMeditate(params) => reply!(daemon.meditate(params).await),
        Call::OutsideAsk(params) => reply!(daemon.ask_outside(params).await),
        Call::OutsideList(params) => reply!(daemon.list_outside(params).await),
        Call::RouteAsk(params) => reply!(daemon.route(params).await),
        Call::RouteLearn(params) => reply!(daemon.learn_route(params).await),
        Call::RoutePatterns(params) => reply!(daemon.route_patterns(params).await),
        Call::RouteConsolidate(params) => reply!(daemon.consolidate_routes(params).await),
        Call::RouteTransfer(params) => reply!(daemon.transfer_routes(params).await),
        Call::RouteStats(params) => reply!(daemon.route_stats(params).await),
        Call::WiringPlan(params) => reply!(daemon.plan_wiring(params).await),
        Call::WiringApply(params) => reply!(daemon.apply_wiring(params).await),
        Call::DoctorCheck(params) => reply!(daemon.doctor(params).await),
        Call::AuditList(params) => reply!(daemon.audit(params).await),
        Call::AuditFix(params) => reply!(daemon.fix_audit(params).await),
        Call::OverviewWatch(_) => {
            daemon.sweep_uploads();
            let watched = daemon.watch_overview();
            reply!(watched.as_ref().map(Overviews::last).map_err(Clone::clone));
            let Ok(mut overviews) = watched else { return };
            while let Some(overview) = overviews.next().await
                && client.principal(&daemon).is_ok()
            {
                client.notify(Change::Overview(overview.into())).await;
            }
        }
    }
}

/// Gives a method a stack frame and a box of its own. An unoptimised build would otherwise keep room for every method in
/// the frame of [`call`], which is most of a thread's stack.
fn apart<F: Future>(method: impl FnOnce() -> F) -> Pin<Box<F>> {
    Box::pin(method())
}

/// Sends the newest view after each change. A slow client skips views, so nothing piles up for it.
async fn follow(
    daemon: &Daemon,
    client: &Client,
    changes: Result<watch::Receiver<bool>>,
    view: impl Fn(&mut Core) -> Result<Change>,
) {
    let Ok(mut changes) = changes else { return };
    while changes.changed().await.is_ok() && client.principal(daemon).is_ok() {
        let Ok(change) = view(&mut daemon.core.lock()) else { return };
        client.notify(change).await;
        let _ =
            tokio::time::timeout(VIEW_INTERVAL, changes.clone().wait_for(|is_urgent| *is_urgent))
                .await;
    }
}

impl Daemon {
    fn status(&self) -> DaemonView {
        let core = self.core.lock();
        let runs = core.runs.values().map(|live| &live.run);
        let mut running: Vec<_> =
            runs.filter(|run| run.status() == RunStatus::Running).map(|run| run.id).collect();
        running.sort();
        let (url, home) = (self.url.clone(), self.paths.home.clone());
        DaemonView {
            pid: std::process::id(),
            url,
            version: crate::release(),
            home,
            running,
            service: flowsmith_home::service::view(&self.paths, &self.env),
        }
    }
}
