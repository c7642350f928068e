//! Python.

use flowsmith_protocol::SymbolKind::*;
use tree_sitter::Node;

use super::Role::{Holds, Lead, Read, Through, Wrapper};
use super::{Language, is_upper_case, members};
use crate::walk::{Place, Walk, children, field};

pub(crate) static PYTHON: Language = Language {
    grammar: flowsmith_grammars::python,
    start: members,
    roles: &[
        (Lead, &["comment"]),
        (Wrapper, &["decorated_definition"]),
        (Through, &["block", "expression_statement", "if_statement", "elif_clause", "else_clause"]),
        (Through, &["try_statement", "except_clause", "with_statement"]),
        (Holds(Class), &["class_definition"]),
        (Read(function), &["function_definition"]),
        (Read(assignment), &["assignment"]),
        (Read(alias), &["type_alias_statement"]),
        (Read(import), &["import_statement", "import_from_statement"]),
    ],
};

fn function(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let inside = walk.define_named(node, Function, place)?;
    let above = walk.layout.line(node.start_position().row.saturating_sub(1)).trim();
    walk.scope(inside).is_prototype = above.starts_with('@') && above.ends_with("overload");
    // Tests often import what they test in their bodies.
    let body = field(node, "body").filter(|&body| walk.text(body).contains("import "))?;
    for statement in children(body).filter(|it| it.kind().starts_with("import_")) {
        import(walk, statement, inside);
    }
    Some(())
}

fn assignment(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let name = field(node, "left").filter(|name| name.kind() == "identifier")?;
    let text = walk.text(name);
    let counts = if place.in_type { is_upper_case(text) } else { !text.starts_with("__") };
    counts.then(|| _ = walk.define(node, name, Constant, place))
}

fn alias(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let name = field(node, "left")?.named_child(0)?;
    walk.define(node, name.named_child(0).unwrap_or(name), Type, place).map(drop)
}

/// `from a import b` gives `a.b`, since `b` may be a module.
fn import(walk: &mut Walk, node: Node, _: Place) -> Option<()> {
    let module = field(node, "module_name").map_or("", |module| walk.text(module));
    if module.len() > crate::layout::LONGEST_NAME {
        return None;
    }
    let dot = if module.is_empty() || module.ends_with('.') { "" } else { "." };
    for name in node.children_by_field_name("name", &mut node.walk()) {
        let name = walk.text(field(name, "name").unwrap_or(name));
        walk.layout.import(&format!("{module}{dot}{name}"));
    }
    field(node, "name").is_none().then(|| walk.layout.import(module))
}
