#![allow(unused)]
use crate::{
    daemon::{Core, Daemon},
    failure::Result,
};
use flowsmith_protocol::{method::*, rpc::Error, *};
use std::sync::Arc;
impl Daemon {
    pub(crate) async fn start_demo(self: &Arc<Self>, params: DemoStart) -> Result<RunView> {
        Err(Error::refused("not served yet"))
    }
}
