//! Moves learnings in and out.

use std::sync::Arc;

use flowsmith_protocol::{method::*, *};

use crate::{daemon::Daemon, failure::Result};

impl Daemon {
    pub(crate) async fn export_memory(self: &Arc<Self>, _params: MemoryExport) -> Result<Transfer> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn import_memory(self: &Arc<Self>, _params: MemoryImport) -> Result<Transfer> {
        Err(rpc::Error::failed("STUB"))
    }
}
