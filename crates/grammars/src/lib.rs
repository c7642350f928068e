//! Holds tree-sitter's grammars, a function for each. A grammar's parse tables stay compressed until its first call.

#![expect(unsafe_code, reason = "the grammars are C")]

use std::{io::Read, sync::Once};

use flate2::bufread::DeflateDecoder;
use tree_sitter::Language;
use tree_sitter_language::LanguageFn;

macro_rules! grammar {
    ($function:ident, $name:literal, $bytes:literal) => {
        pub fn $function() -> Language {
            unsafe extern "C" {
                #[link_name = concat!("flowsmith_tables_", $name)]
                static mut TABLES: [u8; $bytes];
                #[link_name = concat!("flowsmith_grammar_", $name)]
                fn grammar() -> *const ();
            }
            static FILLED: Once = Once::new();
            FILLED.call_once(|| {
                let packed: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".tables"));
                let tables = &raw mut TABLES;
                // SAFETY: the build script declared the array with this size. Only the grammar reads it, and no
                // thread has that until this has ended.
                let tables = unsafe { &mut *tables };
                DeflateDecoder::new(packed)
                    .read_exact(tables)
                    .expect("the build script packed them");
            });
            // SAFETY: tree-sitter generated the function, and its tables are whole now.
            unsafe { LanguageFn::from_raw(grammar) }.into()
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/grammars.rs"));

#[cfg(test)]
mod tests {
    use super::*;

    /// The symbols that a state takes, each with the state that follows.
    fn moves(grammar: &Language, state: u16) -> Vec<(u16, u16)> {
        let symbols = grammar.lookahead_iterator(state).unwrap();
        symbols.map(|symbol| (symbol, grammar.next_state(state, symbol))).collect()
    }

    #[test]
    fn every_state_moves_as_in_the_grammars_own_crate() {
        let pairs = [
            (bash(), tree_sitter_bash::LANGUAGE),
            (c(), tree_sitter_c::LANGUAGE),
            (c_sharp(), tree_sitter_c_sharp::LANGUAGE),
            (cpp(), tree_sitter_cpp::LANGUAGE),
            (go(), tree_sitter_go::LANGUAGE),
            (java(), tree_sitter_java::LANGUAGE),
            (javascript(), tree_sitter_javascript::LANGUAGE),
            (kotlin(), tree_sitter_kotlin_ng::LANGUAGE),
            (php(), tree_sitter_php::LANGUAGE_PHP),
            (python(), tree_sitter_python::LANGUAGE),
            (ruby(), tree_sitter_ruby::LANGUAGE),
            (rust(), tree_sitter_rust::LANGUAGE),
            (swift(), tree_sitter_swift::LANGUAGE),
            (tsx(), tree_sitter_typescript::LANGUAGE_TSX),
            (typescript(), tree_sitter_typescript::LANGUAGE_TYPESCRIPT),
        ];
        for (index, (ours, theirs)) in pairs.into_iter().enumerate() {
            let theirs = Language::from(theirs);
            assert_ne!(ours, theirs, "both names lead to one grammar");
            assert_eq!(ours.parse_state_count(), theirs.parse_state_count());
            for state in 0..theirs.parse_state_count() as u16 {
                assert_eq!(moves(&ours, state), moves(&theirs, state), "{index}: state {state}");
            }
        }
    }
}
