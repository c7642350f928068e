//! The terminal: what is printed where, and what is typed.

pub mod ask;
mod keyboard;
mod live;
mod out;
mod text;

pub use self::{
    keyboard::Keyboard,
    live::Live,
    out::{Out, to_json},
    text::{Text, Tone, uncoloured},
};
