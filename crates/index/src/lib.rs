//! Keeps an index of a folder current, and searches it.
