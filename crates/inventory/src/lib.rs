//! What the agent CLIs already have.
