//! Finds what makes a project hard for agents. It reads the project's files, and runs nothing.
//!
//! A rule speaks only when the files prove it right: a path or a command that merely may be wrong is let pass.

mod commands;
mod edit;
mod finding;
mod guide;
mod markdown;
mod packages;
mod presence;
mod project;
mod prose;
mod references;
mod shape;
mod technologies;

use std::path::Path;

pub use self::{edit::Edit, finding::Finding};
use self::{guide::Guides, project::Project};

#[derive(Debug, Default)]
pub struct Report {
    /// In no order.
    pub findings: Vec<Finding>,
    /// What could not be examined and why, a sentence each.
    pub unchecked: Vec<String>,
}

/// Examines the instructions files under `root`, which is a real path.
pub fn audit(root: &Path) -> Report {
    let project = Project::list(root);
    let guides = Guides::read(&project);
    let mut findings = presence::check(&project, &guides);
    let offered = commands::Offered::by(&project);
    for guide in guides.distinct() {
        findings.extend(shape::check(&project, &guides, guide));
        if project.is_whole {
            findings.extend(references::check(&project, guide));
            findings.extend(commands::check(&project, &offered, guide));
        }
    }
    let mut unchecked = guides.unread.clone();
    findings.extend(technologies::check(&project, &guides, &mut unchecked));
    if !project.is_whole {
        unchecked.push(format!(
            "The project has more than {} files and folders, so paths and commands were not checked.",
            project::MAX_ENTRIES
        ));
    }
    Report { findings, unchecked }
}
