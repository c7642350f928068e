//! Turns text into search terms and vectors.

mod embedder;
mod error;
mod model;
pub mod secrets;
mod terms;
mod vector;
mod words;

pub use embedder::{Embedder, Runner};
pub use error::{Error, Result};
pub use model::{MODEL_BYTES, MODEL_NAME, download, has_model};
pub use secrets::{mask, redact};
pub use terms::{Splitter, folded, is_stop_word, query_terms, terms};
pub use vector::{DIMENSIONS, Nearest, Vector, from_bytes, similarity, to_bytes};
pub use words::{parts, tokens, words};
