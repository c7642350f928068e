//! Ids, the method table, views and transcript items.
