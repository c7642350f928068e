//! Searches folders: holds their indexes while they are in use, and the model.

use std::sync::Arc;

use flowsmith_protocol::{method::*, *};

use crate::{daemon::Daemon, failure::Result};

impl Daemon {
    pub(crate) async fn refresh_index(
        self: &Arc<Self>,
        _params: IndexRefresh,
    ) -> Result<IndexView> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn index_status(
        self: &Arc<Self>,
        _params: IndexStatus,
    ) -> Result<Option<IndexView>> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn search_code(
        self: &Arc<Self>,
        _params: IndexSearch,
    ) -> Result<SearchResults> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn define(self: &Arc<Self>, _params: IndexDefine) -> Result<Vec<SymbolView>> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn outline(
        self: &Arc<Self>,
        _params: IndexOutline,
    ) -> Result<Vec<SymbolView>> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn covering_tests(
        self: &Arc<Self>,
        _params: IndexTests,
    ) -> Result<Vec<CoveringTest>> {
        Err(rpc::Error::failed("STUB"))
    }

    pub(crate) async fn code_map(self: &Arc<Self>, _params: IndexMap) -> Result<CodeMap> {
        Err(rpc::Error::failed("STUB"))
    }
}
