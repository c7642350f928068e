//! Java and Kotlin.

use flowsmith_protocol::SymbolKind::*;
use tree_sitter::Node;

use super::Role::{Defines, Holds, Lead, Read, Through};
use super::{Language, members};
use crate::walk::{Place, Walk, child, children, field};

pub(crate) static JAVA: Language = Language {
    grammar: flowsmith_grammars::java,
    start: members,
    roles: &[
        (Lead, &["line_comment", "block_comment"]),
        (Through, &["class_body", "interface_body", "enum_body", "enum_body_declarations"]),
        (Through, &["annotation_type_body"]),
        (Holds(Class), &["class_declaration", "record_declaration"]),
        (Holds(Interface), &["interface_declaration", "annotation_type_declaration"]),
        (Holds(Enum), &["enum_declaration"]),
        (Defines(Function), &["method_declaration", "constructor_declaration"]),
        (Defines(Function), &["annotation_type_element_declaration"]),
        (Read(java_field), &["field_declaration", "constant_declaration"]),
        (Read(import), &["import_declaration"]),
    ],
};

pub(crate) static KOTLIN: Language = Language {
    grammar: flowsmith_grammars::kotlin,
    start: members,
    roles: &[
        (Lead, &["line_comment", "block_comment"]),
        (Through, &["class_body", "enum_class_body", "companion_object"]),
        (Read(kotlin_class), &["class_declaration"]),
        (Holds(Class), &["object_declaration"]),
        (Defines(Function), &["function_declaration"]),
        (Read(kotlin_property), &["property_declaration"]),
        (Read(kotlin_alias), &["type_alias"]),
        (Read(import), &["import"]),
    ],
};

fn import(walk: &mut Walk, node: Node, _: Place) -> Option<()> {
    let path = walk.text(children(node).next()?);
    let is_all = walk.text(node).trim_end_matches([';', '\n', ' ']).ends_with('*');
    walk.layout.import(&format!("{path}{}", if is_all { ".*" } else { "" }));
    Some(())
}

fn has_modifier(walk: &Walk, node: Node, word: &str) -> bool {
    let modifiers = child(node, "modifiers").map_or("", |modifiers| walk.text(modifiers));
    modifiers.split_whitespace().any(|modifier| modifier == word)
}

fn java_field(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    if node.kind() == "constant_declaration"
        || has_modifier(walk, node, "static") && has_modifier(walk, node, "final")
    {
        for declarator in children(node).filter(|it| it.kind() == "variable_declarator") {
            walk.define(node, field(declarator, "name")?, Constant, place);
        }
    }
    Some(())
}

fn kotlin_class(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let kind = match child(node, "interface") {
        Some(_) => Interface,
        None if has_modifier(walk, node, "enum") => Enum,
        None => Class,
    };
    walk.hold(node, kind, place)
}

fn kotlin_property(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let name = child(child(node, "variable_declaration")?, "identifier")?;
    let counts = !place.in_type || has_modifier(walk, node, "const");
    counts.then(|| _ = walk.define(node, name, Constant, place))
}

fn kotlin_alias(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    walk.define(node, child(node, "identifier")?, Type, place).map(drop)
}
