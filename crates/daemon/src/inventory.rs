//! Gives the inventory what it needs of the settings and the agents.

use std::{path::PathBuf, sync::Arc};

use flowsmith_failure::{Explained, Result};
use flowsmith_host::now;
use flowsmith_inventory::{
    Catalogues, Site, assets, extensions, import, market, meters::MeteredAgent,
};
use flowsmith_protocol::{QuotaWindow, inventory::*, method::*, rpc::Error};

use crate::daemon::{Daemon, inherit};

fn quota_key(agent: &str) -> String {
    format!("quota/{agent}")
}

impl Daemon {
    pub(crate) async fn site(&self, at: &Whereabouts) -> Site {
        Site { env: self.env_or_own(inherit(at.env.clone())).await, folder: at.folder.clone() }
    }

    pub(crate) async fn catalogues(&self, at: &Whereabouts) -> Result<(Catalogues, Site)> {
        // A relative folder in the settings is beside them, never in whatever repository the caller stands in.
        let beside = |source: String| {
            if source.contains(':') || source.starts_with('~') {
                source
            } else {
                self.paths.config().with_file_name(source).display().to_string()
            }
        };
        let sources = if at.catalogues.is_empty() {
            self.config()?.catalogues.into_iter().map(beside).collect()
        } else {
            at.catalogues.clone()
        };
        Ok((
            Catalogues {
                host: self.host.clone(),
                sources,
                cache: self.paths.catalogues(),
                refresh: at.refresh,
            },
            self.site(at).await,
        ))
    }

    pub(crate) async fn list_assets(
        &self,
        AssetList { agent, at }: AssetList,
    ) -> Result<Vec<AssetView>> {
        assets::list(&self.site(&at).await, agent.as_deref()).await.explained()
    }

    pub(crate) async fn search_skills(
        &self,
        SkillSearch { query, at }: SkillSearch,
    ) -> Result<MarketView> {
        let (catalogues, site) = self.catalogues(&at).await?;
        market::search(&catalogues, &site, &query).await.explained()
    }

    pub(crate) async fn show_skill(
        &self,
        SkillShow { name, at }: SkillShow,
    ) -> Result<PreviewView> {
        let (catalogues, site) = self.catalogues(&at).await?;
        market::show(&catalogues, &site, &name).await.explained()
    }

    pub(crate) async fn install_skill(
        &self,
        SkillInstall { name, agents, scope, at }: SkillInstall,
    ) -> Result<Vec<Placement>> {
        let (catalogues, site) = self.catalogues(&at).await?;
        market::install(&catalogues, &site, &name, &agents, scope).await.explained()
    }

    pub(crate) async fn remove_skill(
        &self,
        SkillRemove { name, agents, scope, at }: SkillRemove,
    ) -> Result<Vec<Placement>> {
        market::remove(&self.site(&at).await, &name, &agents, scope).await.explained()
    }

    pub(crate) async fn list_imports(
        self: &Arc<Self>,
        ImportList { all, limit, at }: ImportList,
    ) -> Result<Vec<ImportView>> {
        let daemon = self.clone();
        let is_ours = move |id: &str| daemon.core.lock().ledger.knows_native(id);
        import::list(&self.site(&at).await, (!all).then_some(&at.folder), limit, is_ours)
            .await
            .explained()
    }

    /// An installed agent's id and program, and the site with the environment that it runs in.
    async fn cli(&self, agent: &str, at: &Whereabouts) -> Result<(String, PathBuf, Site)> {
        let site = self.site(at).await;
        let spec = self.choose(&self.config()?, Some(agent), &site.env).await?;
        let env = self.agent_env(&spec, &site.env).await;
        let program = flowsmith_host::find_program(&spec.program, &env)
            .ok_or_else(|| Error::refused(format!("{} is not installed", spec.name)))?;
        Ok((spec.id, program, Site { env, ..site }))
    }

    pub(crate) async fn list_extensions(
        &self,
        ExtensionList { agent, at }: ExtensionList,
    ) -> Result<ExtensionsView> {
        let (agent, program, site) = &self.cli(&agent, &at).await?;
        extensions::list(extensions::Cli { host: &self.host, site, agent, program })
            .await
            .explained()
    }

    pub(crate) async fn change_extension(
        &self,
        ExtensionAct { agent, action, name, at }: ExtensionAct,
    ) -> Result<ExtensionOutcome> {
        let (agent, program, site) = &self.cli(&agent, &at).await?;
        extensions::act(extensions::Cli { host: &self.host, site, agent, program }, action, &name)
            .await
            .explained()
    }

    pub(crate) fn note_quota(&self, agent: &str, windows: Vec<QuotaWindow>) {
        let report = serde_json::to_string(&QuotaReport { at: now(), windows }).ok();
        // A meter shows the age of its figure, so one that is lost must not cost the turn.
        let _ = self.core.lock().ledger.set_facts(vec![(quota_key(agent), report)]);
    }

    pub(crate) async fn read_meters(
        &self,
        MeterRead { at }: MeterRead,
    ) -> Result<Vec<MeterReading>> {
        let mut agents = Vec::new();
        for spec in self.config()?.specs() {
            if let Ok((id, program, site)) = self.cli(&spec.id, &at).await {
                let reported = self
                    .core
                    .lock()
                    .ledger
                    .fact(&quota_key(&id))?
                    .and_then(|text| serde_json::from_str(&text).ok());
                agents.push(MeteredAgent { id, program, env: site.env, reported });
            }
        }
        self.meters.read(&self.site(&at).await.env, &agents, now()).await.explained()
    }

    pub(crate) async fn list_meters(&self, MeterList { at }: MeterList) -> Result<MeterCatalogue> {
        let (catalogues, site) = self.catalogues(&at).await?;
        self.meters
            .list(&catalogues, &site)
            .await
            .map(|(meters, problems)| MeterCatalogue { meters, problems })
            .explained()
    }

    pub(crate) async fn install_meter(
        &self,
        MeterInstall { meter, at }: MeterInstall,
    ) -> Result<MeterView> {
        let (catalogues, site) = self.catalogues(&at).await?;
        self.meters.install(&catalogues, &site, &meter).await.explained()
    }
}
