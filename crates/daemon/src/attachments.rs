#![allow(unused)]
use crate::{
    daemon::{Core, Daemon},
    failure::Result,
};
use flowsmith_protocol::{method::*, rpc::Error, *};
use std::sync::Arc;
impl Daemon {
    pub(crate) async fn upload(
        self: &Arc<Self>,
        params: AttachmentUpload,
    ) -> Result<std::path::PathBuf> {
        Err(Error::refused("not served yet"))
    }
    pub(crate) async fn read_attachment(
        self: &Arc<Self>,
        params: AttachmentRead,
    ) -> Result<FileContent> {
        Err(Error::refused("not served yet"))
    }
}
