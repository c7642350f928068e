#![allow(unused)]
use crate::{
    daemon::{Core, Daemon},
    failure::Result,
};
use flowsmith_protocol::{method::*, rpc::Error, *};
use std::sync::Arc;
impl Daemon {
    pub(crate) async fn list_changes(
        self: &Arc<Self>,
        params: ChangeList,
    ) -> Result<Vec<ProjectChanges>> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn file_diff(self: &Arc<Self>, params: ChangeDiff) -> Result<FileDiff> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn list_files(self: &Arc<Self>, params: FileList) -> Result<FolderView> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn read_file(self: &Arc<Self>, params: FileRead) -> Result<FileContent> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn find_files(self: &Arc<Self>, params: FileFind) -> Result<Vec<String>> {
        Err(Error::refused("not served yet"))
    }
}
