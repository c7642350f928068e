#![allow(unused)]
use crate::{
    daemon::{Core, Daemon},
    failure::Result,
};
use flowsmith_protocol::{method::*, rpc::Error, *};
use std::sync::Arc;
#[derive(Default)]
pub(crate) struct Workspaces {}
impl Daemon {
    pub(crate) async fn create_workspace(
        self: &Arc<Self>,
        params: WorkspaceCreate,
    ) -> Result<WorkspaceView> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn list_workspaces(
        self: &Arc<Self>,
        params: WorkspaceList,
    ) -> Result<Vec<WorkspaceView>> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn control_workspace(
        self: &Arc<Self>,
        params: WorkspaceControl,
    ) -> Result<WorkspaceView> {
        Err(Error::refused("not served yet"))
    }
    /// Finishes what a stop cut short.
    pub(crate) fn recover_workspaces(self: &Arc<Self>, core: &mut Core) -> Result<()> {
        Ok(())
    }
    /// Runs no git command.
    pub(crate) fn workspace_views(&self, core: &mut Core) -> Result<Vec<WorkspaceView>> {
        Ok(Vec::new())
    }
}
