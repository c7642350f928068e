//! Checks workflow files and decides what a run or session does next.
