//! Every test runs the git on PATH, in a home whose path has a space, a quote and Chinese.

mod changes;
mod conflicts;
mod crashes;
mod fencing;
mod hooks;
mod landing;
mod opening;
mod preparing;
mod removing;
mod settings;
mod snapshots;
mod undoing;
mod worktrees;
mod world;
