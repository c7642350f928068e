#![allow(unused)]
use crate::{
    daemon::{Core, Daemon},
    failure::Result,
};
use flowsmith_protocol::{method::*, rpc::Error, *};
use std::sync::Arc;
impl Daemon {
    pub(crate) async fn ask_at_gate(self: &Arc<Self>, params: GateAsk) -> Result<SessionView> {
        Err(Error::refused("not served yet"))
    }
}
