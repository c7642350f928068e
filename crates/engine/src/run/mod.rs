//! A run: one execution of a plan.
//!
//! [`Run::decide`] turns an [`Input`] into [`Event`]s. Some of them request [`Effect`]s, which the daemon performs;
//! each result is a further input. A requested effect stays in the state until it has a result, so after a restart
//! the state itself says what is left to do.

mod agent;
mod budget;
mod control;
mod decide;
mod effect;
mod event;
mod evidence;
mod flow;
mod gate;
mod landing;
mod lifecycle;
mod prompt;
mod review;
mod rewind;
mod scope;
mod state;
mod step;
mod view;

pub use decide::Input;
pub use effect::*;
pub use event::Event;
pub use state::{Project, ProjectIndex, ProjectSpec, Run, Spec};
pub use view::outline;
