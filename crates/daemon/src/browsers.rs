#![allow(unused)]
use crate::{
    daemon::{Core, Daemon},
    failure::Result,
};
use flowsmith_protocol::{method::*, rpc::Error, *};
use std::sync::Arc;
#[derive(Default)]
pub(crate) struct Browsers {}
impl Daemon {
    pub(crate) async fn invite_browser(self: &Arc<Self>, params: BrowserInvite) -> Result<String> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn sign_in_browser(self: &Arc<Self>, params: BrowserSignIn) -> Result<String> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn sign_out_browsers(self: &Arc<Self>, params: BrowserSignOut) -> Result<()> {
        Err(Error::refused("not served yet"))
    }
}
