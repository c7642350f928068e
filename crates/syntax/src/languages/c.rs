//! C and C++.

use flowsmith_protocol::SymbolKind::*;
use tree_sitter::Node;

use super::Role::{Defines, Holds, Lead, Read, Through, Wrapper};
use super::{Language, Role, import_path, innermost, members};
use crate::walk::{Place, Walk, child, children, field};

pub(crate) static C: Language =
    Language { grammar: flowsmith_grammars::c, start: members, roles: ROLES };
pub(crate) static CPP: Language =
    Language { grammar: flowsmith_grammars::cpp, start: members, roles: ROLES };

const ROLES: &[(Role, &[&str])] = &[
    (Lead, &["comment"]),
    (Wrapper, &["template_declaration"]),
    (Through, &["declaration_list", "field_declaration_list", "linkage_specification"]),
    (Through, &["preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "preproc_elifdef"]),
    (Holds(Module), &["namespace_definition"]),
    (Defines(Type), &["alias_declaration"]),
    (Defines(Interface), &["concept_definition"]),
    (Defines(Macro), &["preproc_function_def"]),
    (Read(object_macro), &["preproc_def"]),
    (Read(record), &["struct_specifier", "union_specifier", "class_specifier", "enum_specifier"]),
    (Read(function), &["function_definition"]),
    (Read(declaration), &["declaration", "field_declaration", "type_definition"]),
    (Read(import_path), &["preproc_include"]),
];

fn object_macro(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    // One with no value is a switch, such as an include guard.
    field(node, "value")?;
    walk.define_named(node, Macro, place).map(drop)
}

fn record(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let (body, name) = (field(node, "body")?, innermost(field(node, "name")?, &["name"]));
    let kind = match node.kind() {
        "class_specifier" => Class,
        "enum_specifier" => Enum,
        _ => Struct,
    };
    let inside = walk.define(node, name, kind, place)?;
    members(walk, body, inside)
}

struct Declared<'t> {
    name: Node<'t>,
    /// The `Type` of `Type::name`.
    owner: Option<Node<'t>>,
    /// For a function, but not for a pointer to one.
    parameters: Option<Node<'t>>,
}

fn declared(mut node: Node<'_>) -> Option<Declared<'_>> {
    let (mut owner, mut parameters) = (None, None);
    loop {
        node = match node.kind() {
            "function_declarator" => {
                parameters = field(node, "parameters");
                field(node, "declarator")?
            }
            "pointer_declarator" | "array_declarator" | "init_declarator" => {
                parameters = None;
                field(node, "declarator")?
            }
            "parenthesized_declarator" | "reference_declarator" => children(node).last()?,
            "attributed_declarator" => children(node).next()?,
            "qualified_identifier" => {
                owner = field(node, "scope").map(|scope| innermost(scope, &["name"]));
                field(node, "name")?
            }
            "template_function" | "template_method" => field(node, "name")?,
            _ => return Some(Declared { name: node, owner, parameters }),
        };
    }
}

fn function(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let Declared { name, owner, parameters } = declared(field(node, "declarator")?)?;
    let Some(parameters) = parameters else {
        // A macro before a name, as in `class EXPORT Name { ... }`, makes a type look like a function.
        let kind = match field(node, "type").map(|it| it.kind()) {
            Some("class_specifier") => Class,
            Some("struct_specifier") => Struct,
            _ => return members(walk, field(node, "body")?, place),
        };
        let inside = walk.define(node, name, kind, place)?;
        return members(walk, field(node, "body")?, inside);
    };
    if matches!(walk.text(name), "TEST" | "TEST_F" | "TEST_P" | "TYPED_TEST") {
        let place = Place { is_test: true, ..place };
        let inside = walk.define(node, children(parameters).last()?, Function, place)?;
        walk.attach(inside, children(parameters).next()?);
        return Some(());
    }
    let inside = walk.define(node, name, Function, place)?;
    owner.map(|owner| walk.attach(inside, owner))
}

fn declaration(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let of_type = field(node, "type");
    of_type.and_then(|it| record(walk, it, place));
    let is_constant =
        child(node, "type_qualifier").is_some_and(|it| walk.text(it).starts_with("const"));
    let has_default = field(node, "default_value").is_some();
    let tag = of_type.filter(|&it| field(it, "body").is_some()).and_then(|it| field(it, "name"));
    for declarator in node.children_by_field_name("declarator", &mut node.walk()) {
        let Some(Declared { name, owner, parameters }) = declared(declarator) else { continue };
        let kind = if node.kind() == "type_definition" {
            // In `typedef struct a { ... } a;` the struct has the name already.
            if tag.is_some_and(|tag| walk.text(tag) == walk.text(name)) {
                continue;
            }
            Type
        } else if parameters.is_some() {
            Function
        } else if is_constant && (has_default || declarator.kind() == "init_declarator") {
            Constant
        } else {
            continue;
        };
        let Some(inside) = walk.define(node, name, kind, place) else { continue };
        walk.scope(inside).is_prototype = kind != Constant;
        owner.into_iter().for_each(|owner| walk.attach(inside, owner));
    }
    Some(())
}
