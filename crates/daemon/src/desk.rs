#![allow(unused)]
use crate::{
    daemon::{Core, Daemon},
    failure::Result,
};
use flowsmith_protocol::{method::*, rpc::Error, *};
use std::sync::Arc;
impl Daemon {
    pub(crate) async fn list_folders(self: &Arc<Self>, params: FolderList) -> Result<FolderView> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn list_editors(
        self: &Arc<Self>,
        params: EditorList,
    ) -> Result<Vec<EditorView>> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn open_editor(self: &Arc<Self>, params: EditorOpen) -> Result<()> {
        Err(Error::refused("not served yet"))
    }
}
