//! Decides what a hook of the user's own agent answers.
