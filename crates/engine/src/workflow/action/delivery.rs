//! The actions that carry work on beyond one run: what they take and give, and what each may touch.

use flowsmith_protocol::{Capability::*, Landing};

use super::{
    Action,
    Shape::{Data, Flag, OneOf, Text, Words},
    Signature, may, needs, signature,
};
use crate::workflow::needs::Nature;

impl Action {
    pub fn delivers(self) -> bool {
        matches!(self, Self::RunStart | Self::RunClean)
            || matches!(self.family(), "branch" | "issue" | "epic")
    }

    pub(super) fn delivery_signature(self) -> Signature {
        match self {
            Self::RunStart => signature!([
                needs("workflow", Text), may("task", Text), may("args", Data), may("base", Text),
                may("landing", OneOf(Landing::WORDS)), may("again", Text)
            ] -> ["run", "pull_request", "commit"]),
            Self::RunClean => signature!([needs("run", Text)] -> []),
            Self::BranchFetch => signature!([
                needs("branch", Text), needs("base", Text), may("track", Flag)
            ] -> ["branch", "commit"]),
            Self::BranchPush => {
                signature!([needs("branch", Text), needs("base", Text)] -> ["branch", "commit"])
            }
            Self::IssueDescribe => {
                signature!([needs("issue", Text), needs("text", Text)] -> ["updated"])
            }
            Self::EpicTick => {
                signature!([needs("issue", Text), needs("stories", Words)] -> ["updated"])
            }
            _ => {
                signature!([needs("issue", Text)] -> ["number", "title", "url", "branch", "stories", "left_out"])
            }
        }
    }

    /// They act in the person's name, outside any sandbox.
    pub(super) fn delivery_nature(self) -> Nature {
        let must: &[_] = match self {
            Self::RunStart => &[Shell, Net, FsRead, FsWrite, Git, Agent],
            Self::RunClean => &[Git],
            Self::BranchFetch | Self::BranchPush => &[Net, Git],
            _ => &[Net],
        };
        Nature { must, is_whole: true, ..Nature::default() }
    }
}
