//! Parses with tree-sitter, within a limit of work. No clock is read, so a file always gets the same
//! outcome.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::hazards::defuse;
use crate::languages::{Language, Role};

/// The lexer is handed so many bytes at a time, which shows how often it reads the same text.
const PIECE: usize = 256;
/// Times over that it may read the file.
const READINGS: usize = 32;
/// The parser reports every hundred steps. It may do so once for so many bytes.
const BYTES_PER_REPORT: usize = 20;
/// Reports and pieces that any file may have, however short.
const ALLOWANCE: usize = 500;

/// The role of each kind of node, by the kind's id.
pub(crate) type Roles = Rc<[Option<Role>]>;

thread_local! {
    static PARSERS: RefCell<Vec<(&'static Language, Parser, Roles)>> = RefCell::default();
}

pub(crate) fn parse(language: &'static Language, text: &str) -> Option<(Tree, Roles)> {
    PARSERS.with_borrow_mut(|parsers| {
        let known = parsers.iter().position(|(known, ..)| std::ptr::eq(*known, language));
        let (_, parser, roles) = match known {
            Some(at) => &mut parsers[at],
            None => {
                let (grammar, mut parser) = ((language.grammar)(), Parser::new());
                parser.set_language(&grammar).ok()?;
                parsers.push_mut((language, parser, roles(language, &grammar)))
            }
        };
        Some((bounded(parser, &defuse(language, text)?)?, roles.clone()))
    })
}

fn roles(language: &Language, grammar: &tree_sitter::Language) -> Roles {
    let role = |id: u16| {
        let kind = grammar.node_kind_for_id(id).filter(|_| grammar.node_kind_is_named(id))?;
        let row = language.roles.iter().find(|(_, kinds)| kinds.contains(&kind));
        row.map(|&(role, _)| role)
    };
    (0..grammar.node_kind_count() as u16).map(role).collect()
}

fn bounded(parser: &mut Parser, text: &[u8]) -> Option<Tree> {
    let mut reports = ALLOWANCE + text.len() / BYTES_PER_REPORT;
    let pieces = Cell::new(ALLOWANCE + text.len() * READINGS / PIECE);
    let mut read = |at: usize, _| -> &[u8] {
        let rest = text.get(at..).unwrap_or_default();
        match pieces.replace(pieces.get().saturating_sub(1)) {
            0 => b"",
            // Kotlin's scanner never returns if the text ends in the middle of a line.
            1 => b"\n",
            _ => &rest[..rest.len().min(PIECE)],
        }
    };
    let mut report = |_: &ParseState| {
        reports = reports.saturating_sub(1);
        if reports == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut report);
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    // A parser that was stopped would otherwise carry on with the next file.
    parser.reset();
    tree.filter(|_| pieces.get() > 0)
}
