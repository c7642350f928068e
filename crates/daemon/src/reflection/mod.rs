//! Notices moments that may hold a lesson, and has an agent distil them.

use std::sync::Arc;

use flowsmith_protocol::{method::*, *};

use crate::{daemon::Daemon, failure::Result};

impl Daemon {
    pub(crate) async fn noticed(self: &Arc<Self>, _params: MemoryQueue) -> Result<Vec<Noticed>> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn meditate(self: &Arc<Self>, _params: MemoryMeditate) -> Result<Meditation> {
        Err(rpc::Error::failed("STUB"))
    }
}
