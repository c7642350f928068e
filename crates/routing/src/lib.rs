//! Learns which role, agent and model suit a task.
