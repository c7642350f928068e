#![allow(unused)]
use crate::{
    daemon::{Core, Daemon},
    failure::Result,
};
use flowsmith_protocol::{method::*, rpc::Error, *};
use std::sync::Arc;
impl Daemon {
    pub(crate) async fn list_workflows(
        self: &Arc<Self>,
        params: WorkflowList,
    ) -> Result<Vec<WorkflowView>> {
        Err(Error::refused("not served yet"))
    }
}
