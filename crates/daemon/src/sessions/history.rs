#![allow(unused)]
use crate::{
    daemon::{Core, Daemon},
    failure::Result,
};
use flowsmith_protocol::{method::*, rpc::Error, *};
use std::sync::Arc;
impl Daemon {
    pub(crate) async fn list_turns(
        self: &Arc<Self>,
        params: SessionTurns,
    ) -> Result<Vec<TurnView>> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn unqueue(self: &Arc<Self>, params: SessionUnqueue) -> Result<SessionView> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn edit_session(self: &Arc<Self>, params: SessionEdit) -> Result<ChatSummary> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn search_sessions(
        self: &Arc<Self>,
        params: SessionSearch,
    ) -> Result<Vec<ChatMatch>> {
        Err(Error::refused("not served yet"))
    }
}
