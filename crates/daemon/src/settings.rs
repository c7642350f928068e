#![allow(unused)]
use crate::{
    daemon::{Core, Daemon},
    failure::Result,
};
use flowsmith_protocol::{method::*, rpc::Error, *};
use std::sync::Arc;
impl Daemon {
    pub(crate) async fn read_settings(
        self: &Arc<Self>,
        params: SettingsRead,
    ) -> Result<SettingsView> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn write_settings(
        self: &Arc<Self>,
        params: SettingsWrite,
    ) -> Result<SettingsView> {
        Err(Error::refused("not served yet"))
    }
}
