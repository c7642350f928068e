//! A repository's learnings, as a folder sees them.

mod sharing;

use std::sync::Arc;

use flowsmith_protocol::{method::*, *};

use crate::{daemon::Daemon, failure::Result};

impl Daemon {
    pub(crate) async fn store_learning(
        self: &Arc<Self>,
        _params: MemoryStore,
        _origin: LearningOrigin,
    ) -> Result<StoredLearning> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn get_learning(self: &Arc<Self>, _params: MemoryGet) -> Result<Learning> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn search_learnings(
        self: &Arc<Self>,
        _params: MemorySearch,
    ) -> Result<Vec<Learning>> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn list_learnings(
        self: &Arc<Self>,
        _params: MemoryList,
    ) -> Result<LearningPage> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn edit_learning(self: &Arc<Self>, _params: MemoryEdit) -> Result<Learning> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn delete_learning(
        self: &Arc<Self>,
        _params: MemoryDelete,
    ) -> Result<Learning> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn memory_stats(self: &Arc<Self>, _params: MemoryStats) -> Result<MemoryView> {
        Err(rpc::Error::failed("STUB"))
    }
}
