//! Go, C#, PHP, Swift and shell, which need little beyond their tables.

use flowsmith_protocol::SymbolKind::*;
use tree_sitter::Node;

use super::Role::{Defines, Holds, Lead, Read, Through};
use super::{Language, import_path, import_tree, innermost, is_upper_case, members};
use crate::walk::{Place, Walk, child, children, field};

pub(crate) static GO: Language = Language {
    grammar: flowsmith_grammars::go,
    start: members,
    roles: &[
        (Lead, &["comment"]),
        (Through, &["type_declaration", "const_declaration", "var_declaration", "var_spec_list"]),
        (Through, &["import_declaration", "import_spec_list", "interface_type"]),
        (Defines(Function), &["function_declaration", "method_elem"]),
        (Defines(Type), &["type_alias"]),
        (Read(go_method), &["method_declaration"]),
        (Read(go_type), &["type_spec"]),
        (Read(go_values), &["const_spec", "var_spec"]),
        (Read(import_path), &["import_spec"]),
    ],
};

fn go_method(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let inside = walk.define_named(node, Method, place)?;
    let receiver = field(child(field(node, "receiver")?, "parameter_declaration")?, "type")?;
    let is_pointer = receiver.kind() == "pointer_type";
    let receiver = if is_pointer { receiver.named_child(0)? } else { receiver };
    walk.attach(inside, innermost(receiver, &["type"]));
    Some(())
}

fn go_type(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let kind = match field(node, "type")?.kind() {
        "struct_type" => Struct,
        "interface_type" => Interface,
        _ => Type,
    };
    walk.hold(node, kind, place)
}

fn go_values(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    for name in children(node).take_while(|name| name.kind() == "identifier") {
        walk.define(node, name, Constant, place);
    }
    Some(())
}

/// Its grammar parses only the first branch of an `#if`, so the others have no symbols.
pub(crate) static C_SHARP: Language = Language {
    grammar: flowsmith_grammars::c_sharp,
    start: members,
    roles: &[
        (Lead, &["comment", "documentation_comment"]),
        (Through, &["declaration_list", "global_statement", "preproc_if"]),
        (Through, &["extension_declaration", "extension_body"]),
        (Holds(Module), &["namespace_declaration", "file_scoped_namespace_declaration"]),
        (Holds(Class), &["class_declaration", "record_declaration"]),
        (Holds(Struct), &["struct_declaration"]),
        (Holds(Interface), &["interface_declaration"]),
        (Defines(Enum), &["enum_declaration"]),
        (Defines(Type), &["delegate_declaration"]),
        (Defines(Function), &["method_declaration", "constructor_declaration"]),
        (Defines(Function), &["property_declaration", "local_function_statement"]),
        (Read(c_sharp_field), &["field_declaration"]),
        (Read(import_last), &["using_directive"]),
    ],
};

fn c_sharp_field(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let has = |word| children(node).any(|it| it.kind() == "modifier" && walk.text(it) == word);
    if has("const") || has("static") && has("readonly") {
        let declaration = child(node, "variable_declaration")?;
        for declarator in children(declaration).filter(|it| it.kind() == "variable_declarator") {
            walk.define(node, field(declarator, "name")?, Constant, place);
        }
    }
    Some(())
}

fn import_last(walk: &mut Walk, node: Node, _: Place) -> Option<()> {
    walk.import(children(node).filter(|it| !it.is_extra()).last()?);
    Some(())
}

pub(crate) static PHP: Language = Language {
    grammar: flowsmith_grammars::php,
    start: members,
    roles: &[
        (Lead, &["comment"]),
        (Through, &["declaration_list", "enum_declaration_list", "compound_statement"]),
        (Through, &["if_statement", "expression_statement", "const_declaration"]),
        (Holds(Module), &["namespace_definition"]),
        (Holds(Class), &["class_declaration"]),
        (Holds(Interface), &["interface_declaration", "trait_declaration"]),
        (Holds(Enum), &["enum_declaration"]),
        (Defines(Function), &["function_definition", "method_declaration"]),
        (Read(php_constant), &["const_element"]),
        (Read(php_use), &["namespace_use_declaration"]),
        (Read(php_include), &["include_expression", "include_once_expression"]),
        (Read(php_include), &["require_expression", "require_once_expression"]),
    ],
};

fn php_constant(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    walk.define(node, child(node, "name")?, Constant, place).map(drop)
}

fn php_use(walk: &mut Walk, node: Node, _: Place) -> Option<()> {
    let tree = walk.text(node).get("use".len()..)?.trim_start();
    import_tree(walk, tree.trim_start_matches("function ").trim_start_matches("const "));
    Some(())
}

/// `__DIR__ . '/a.php'` gives `./a.php`.
fn php_include(walk: &mut Walk, node: Node, _: Place) -> Option<()> {
    let text = walk.text(node);
    let path = text.rsplit(['\'', '"']).nth(1)?;
    walk.layout.import(&format!("{}{path}", if text.contains("__DIR__") { "." } else { "" }));
    Some(())
}

pub(crate) static SWIFT: Language = Language {
    grammar: flowsmith_grammars::swift,
    start: members,
    roles: &[
        (Lead, &["comment", "multiline_comment"]),
        (Through, &["class_body", "enum_class_body", "protocol_body"]),
        (Read(swift_type), &["class_declaration"]),
        (Holds(Interface), &["protocol_declaration"]),
        (Defines(Function), &["function_declaration", "protocol_function_declaration"]),
        (Defines(Function), &["init_declaration"]),
        (Defines(Type), &["typealias_declaration"]),
        (Read(swift_property), &["property_declaration"]),
        (Read(import_last), &["import_declaration"]),
    ],
};

fn swift_type(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let kind = match walk.text(field(node, "declaration_kind")?) {
        "extension" => None,
        "struct" => Some(Struct),
        "enum" => Some(Enum),
        _ => Some(Class),
    };
    let name = field(node, "name")?;
    let name = children(name).filter(|it| it.kind() == "type_identifier").last().unwrap_or(name);
    let inside = walk.open([node, node], name, kind, place)?;
    members(walk, node, inside)
}

fn swift_property(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let is_static = child(node, "modifiers").is_some_and(|it| walk.text(it).contains("static"));
    let kind = match field(node, "computed_value") {
        Some(_) => Function,
        None if is_static || !place.in_type => Constant,
        None => return None,
    };
    walk.define(node, child(field(node, "name")?, "simple_identifier")?, kind, place).map(drop)
}

pub(crate) static SHELL: Language = Language {
    grammar: flowsmith_grammars::bash,
    start: members,
    roles: &[
        (Lead, &["comment"]),
        (Through, &["if_statement", "elif_clause", "else_clause", "list", "compound_statement"]),
        (Through, &["declaration_command", "redirected_statement"]),
        (Defines(Function), &["function_definition"]),
        (Read(shell_variable), &["variable_assignment"]),
        (Read(shell_command), &["command"]),
    ],
};

fn shell_variable(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let name = field(node, "name").filter(|name| name.kind() == "variable_name")?;
    is_upper_case(walk.text(name)).then(|| _ = walk.define(node, name, Constant, place))
}

fn shell_command(walk: &mut Walk, node: Node, _: Place) -> Option<()> {
    let path = field(node, "argument")?;
    matches!(walk.text(field(node, "name")?), "source" | ".").then(|| walk.import(path))
}
