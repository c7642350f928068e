//! Turns text into search terms and vectors.
