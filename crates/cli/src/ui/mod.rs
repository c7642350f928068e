//! The terminal: what is printed where, and what is typed.

pub mod ask;
mod decisions;
pub mod editor;
pub mod handover;
mod keyboard;
mod live;
mod offers;
mod out;
pub mod qr;
mod text;

pub use self::{
    keyboard::{Keyboard, require_whole},
    live::{Live, interject},
    out::{Out, to_json},
    text::{Text, Tone, uncoloured},
};
