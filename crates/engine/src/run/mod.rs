//! A run: one execution of a plan.
//!
//! [`Run::decide`] turns an [`Input`] into [`Event`]s. Some of them request [`Effect`]s, which the daemon performs;
//! each result is a further input. A requested effect stays in the state until it has a result, so after a restart
//! the state itself says what is left to do.

mod acts;
mod agent;
mod apply;
mod budget;
mod control;
mod decide;
mod effect;
mod event;
mod evidence;
mod findings;
mod flow;
mod forecast;
mod gate;
mod guard;
mod handover;
mod hold;
mod landing;
mod lifecycle;
mod markup;
mod misfit;
mod moment;
mod pace;
mod papers;
mod prompt;
mod race;
mod record;
mod record_view;
mod review;
mod rewind;
mod scope;
mod seal;
mod settle;
mod stage;
mod stage_prompt;
mod stage_view;
mod state;
mod step;
mod tasks;
mod view;

pub use agent::json_values;
pub use decide::Input;
pub use effect::*;
pub use event::Event;
pub(crate) use findings::findings_schema;
pub use forecast::forecast;
pub use moment::{Moment, Sign};
pub use prompt::fenced;
pub use race::Entrant;
pub use record_view::RECORD_FOLDER;
pub(crate) use record_view::{RECORD_FIELDS, RECORD_TEXTS};
pub use state::{Project, ProjectIndex, ProjectSpec, Run, Spec};
pub use view::outline;
