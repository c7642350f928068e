//! Lowers a MoFlo spell to a workflow. No IO.
