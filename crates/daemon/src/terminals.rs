#![allow(unused)]
use crate::{
    daemon::{Core, Daemon},
    failure::Result,
};
use flowsmith_protocol::{method::*, rpc::Error, *};
use std::sync::Arc;
#[derive(Default)]
pub(crate) struct Terminals {}
impl Daemon {
    pub(crate) async fn open_terminal(
        self: &Arc<Self>,
        params: TerminalOpen,
    ) -> Result<TerminalView> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn list_terminals(
        self: &Arc<Self>,
        params: TerminalList,
    ) -> Result<Vec<TerminalView>> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn read_terminal(
        self: &Arc<Self>,
        params: TerminalRead,
    ) -> Result<TerminalPage> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn write_terminal(self: &Arc<Self>, params: TerminalWrite) -> Result<()> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn resize_terminal(self: &Arc<Self>, params: TerminalResize) -> Result<()> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn close_terminal(self: &Arc<Self>, params: TerminalClose) -> Result<()> {
        Err(Error::refused("not served yet"))
    }
}
