//! Knows where everything lives, and reads what the person's and a project's settings say.

pub mod config;
pub mod detect;
mod paths;
mod projects;
mod search;
pub mod service;

pub use self::{
    paths::Paths,
    projects::{MAX_PROJECTS, is_checkout, project_name, projects_in},
    search::{ModelSource, places},
};
