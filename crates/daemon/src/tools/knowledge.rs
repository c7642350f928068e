//! The tools that need only a folder, and so work outside a turn too: code search and memory.

use std::sync::Arc;

use flowsmith_failure::Result;
use flowsmith_protocol::{method::Standpoint, rpc::Error};
use flowsmith_text::tokens;
use flowsmith_tools::table::Call;

use crate::{daemon::Daemon, standing::Standing};

/// Tokens of text in one result.
pub(super) const BUDGET: usize = 4_000;

pub(super) struct Knowledge {
    pub(super) daemon: Arc<Daemon>,
    pub(super) standing: Standing,
    /// A hook without it sees learnings, and nothing of the files.
    pub(super) reads_files: bool,
}

impl Knowledge {
    pub(super) fn at(&self) -> Standpoint {
        self.standing.at.clone()
    }

    pub(super) async fn perform(&self, call: Call) -> Result<String> {
        let json = match call {
            Call::SearchCode(args) => return self.search_code(args).await,
            Call::FindDefinition(args) => return self.find_definition(args.name).await,
            Call::FindTests(args) => return self.find_tests(args.target).await,
            Call::Outline(args) => return self.outline(args.path).await,
            Call::MemoryStore(args) => self.store(args).await,
            Call::MemoryRetrieve(args) => self.retrieve(args).await,
            Call::MemorySearch(args) => self.search(args).await,
            Call::MemoryGetNeighbors(args) => self.neighbors(args).await,
            Call::MemoryDelete(args) => self.delete(args).await,
            Call::MemoryList(args) => self.list(args).await,
            Call::MemoryStats(_) => self.stats().await,
            Call::ListSpells(_) => self.daemon.spells_for_agent(self.at()).await,
            Call::ValidateSpell(args) => self.daemon.validate_for_agent(self.at(), args).await,
            Call::CastSpell(args) => self.daemon.cast_for_agent(self.at(), args).await,
            Call::Check(_) => return self.daemon.check_for_agent(self.at()).await,
            _ => Err(super::outside_a_turn()),
        };
        json.map(|json| json.to_string())
    }
}

/// Models often fill an argument that they do not need with an empty text.
pub(super) fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

pub(super) fn require_at_most(limit: usize, most: usize) -> Result<usize> {
    if (1..=most).contains(&limit) {
        Ok(limit)
    } else {
        Err(Error::invalid(format!("the limit is from 1 to {most}")))
    }
}

/// As much of the start of `text` as is left of `budget`, which pays for it.
pub(super) fn spend<'a>(budget: &mut usize, text: &'a str) -> &'a str {
    let start = flowsmith_lessons::longest_start(text, |start| tokens(start) <= *budget);
    *budget -= tokens(start);
    start
}
