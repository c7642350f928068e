//! Keeps, finds and shares the learnings of a repository.
