//! Finds what makes a project hard for agents.
