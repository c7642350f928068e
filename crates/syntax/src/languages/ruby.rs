//! Ruby, with the blocks of RSpec and Minitest.

use flowsmith_protocol::SymbolKind::*;
use tree_sitter::Node;

use super::Role::{Defines, Lead, Read, Through};
use super::{Language, members};
use crate::walk::{Place, Walk, children, field};

pub(crate) static RUBY: Language = Language {
    grammar: flowsmith_grammars::ruby,
    start: members,
    roles: &[
        (Lead, &["comment"]),
        (Through, &["body_statement", "block_body", "singleton_class", "begin"]),
        (Through, &["if", "unless", "then", "else"]),
        (Defines(Function), &["method", "singleton_method"]),
        (Read(holder), &["class", "module"]),
        (Read(assignment), &["assignment"]),
        (Read(call), &["call"]),
    ],
};

fn holder(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let path = field(node, "name")?;
    let kind = if node.kind() == "class" { Class } else { Module };
    let inside = walk.define(node, field(path, "name").unwrap_or(path), kind, place)?;
    field(path, "scope").into_iter().for_each(|owner| walk.attach(inside, owner));
    members(walk, node, Place { in_type: true, ..inside })
}

fn assignment(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let name = field(node, "left").filter(|name| name.kind() == "constant")?;
    let inside = walk.define(node, name, Constant, place)?;
    // Such as `Point = Struct.new(:x) do ... end`.
    members(walk, field(field(node, "right")?, "block")?, Place { in_type: true, ..inside })
}

fn call(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let first = field(node, "arguments").and_then(|arguments| children(arguments).next());
    let is_bare = field(node, "receiver").is_none_or(|receiver| walk.text(receiver) == "RSpec");
    let as_test = Place { is_test: true, in_type: false, ..place };
    match (walk.text(field(node, "method")?), field(node, "block")) {
        _ if !is_bare => {}
        ("require" | "load", _) => walk.import(first.filter(|it| it.kind() == "string")?),
        ("require_relative", _) => {
            let path = walk.unquoted(first?);
            let here = if path.starts_with('.') { "" } else { "./" };
            walk.layout.import(&format!("{here}{path}"));
        }
        ("describe" | "context" | "feature" | "shared_examples", Some(block)) => {
            let inside = walk.define(node, first?, Function, as_test)?;
            walk.members(block, inside);
        }
        ("it" | "specify" | "test" | "scenario", Some(_)) => {
            walk.define(node, first.filter(|it| it.kind() == "string")?, Function, as_test);
        }
        // Such as `class_methods do ... end`.
        (_, Some(block)) => walk.members(block, place),
        // Such as `private def name ... end`.
        (_, None) => walk.visit(first.filter(|it| it.kind().ends_with("method"))?, place),
    }
    Some(())
}
