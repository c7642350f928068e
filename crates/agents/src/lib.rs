//! How to launch each agent CLI and how its lines map to ours.
