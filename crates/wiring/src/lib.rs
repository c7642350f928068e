//! Wires a project's own agents to Flowsmith, and takes that back.
