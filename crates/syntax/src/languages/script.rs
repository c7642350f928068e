//! JavaScript and TypeScript, whose grammars name their nodes alike.

use flowsmith_protocol::SymbolKind::*;
use tree_sitter::Node;

use super::Role::{Declares, Defines, Holds, Lead, Read, Through};
use super::{Language, Role};
use crate::walk::{Place, Walk, child, children, field};

pub(crate) static JAVASCRIPT: Language =
    Language { grammar: flowsmith_grammars::javascript, start, roles: ROLES };
pub(crate) static TYPESCRIPT: Language =
    Language { grammar: flowsmith_grammars::typescript, start, roles: ROLES };
pub(crate) static TSX: Language =
    Language { grammar: flowsmith_grammars::tsx, start, roles: ROLES };

const ROLES: &[(Role, &[&str])] = &[
    (Lead, &["comment", "decorator"]),
    (Through, &["class_body", "interface_body", "ambient_declaration", "expression_statement"]),
    (Through, &["lexical_declaration", "variable_declaration", "statement_block"]),
    (Through, &["if_statement", "else_clause", "try_statement", "for_in_statement"]),
    (Through, &["parenthesized_expression", "unary_expression", "await_expression"]),
    (Read(function), &["function_declaration", "generator_function_declaration"]),
    (Defines(Method), &["method_definition"]),
    (Declares(Function), &["function_signature", "method_signature", "abstract_method_signature"]),
    (Holds(Class), &["class_declaration", "abstract_class_declaration"]),
    (Holds(Interface), &["interface_declaration"]),
    (Holds(Module), &["internal_module", "module"]),
    (Defines(Enum), &["enum_declaration"]),
    (Defines(Type), &["type_alias_declaration"]),
    (Read(variable), &["variable_declarator"]),
    (Read(property), &["pair", "field_definition", "public_field_definition"]),
    (Read(assignment), &["assignment_expression"]),
    (Read(call), &["call_expression"]),
    (Read(export), &["export_statement"]),
    (Read(import), &["import_statement"]),
];

/// Calls of `require` and `import` that are looked at in one file.
const MOST_CALLS: usize = 1000;

fn start(walk: &mut Walk, root: Node, place: Place) -> Option<()> {
    walk.members(root, place);
    // These calls may be in any expression, so the text leads to them.
    let text = walk.layout.text;
    let calls = text.match_indices("require(").chain(text.match_indices("import("));
    for (at, opening) in calls.take(MOST_CALLS) {
        let call = root.descendant_for_byte_range(at, at + opening.len());
        let call = call.filter(|call| call.start_byte() == at);
        let name = call.and_then(|call| children(field(call, "arguments")?).next());
        name.filter(|name| name.kind() == "string").into_iter().for_each(|name| walk.import(name));
    }
    Some(())
}

fn import(walk: &mut Walk, node: Node, _: Place) -> Option<()> {
    walk.import(field(child(node, "import_require_clause").unwrap_or(node), "source")?);
    Some(())
}

fn export(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    import(walk, node, place);
    match field(node, "value") {
        Some(value) => unnamed(walk, node, value, place),
        None => super::members(walk, node, place),
    }
}

fn is_function(node: Node) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

/// The value without its brackets and casts.
fn bare(value: Node<'_>) -> Node<'_> {
    const AROUND: &[&str] = &["parenthesized_expression", "as_expression", "satisfies_expression"];
    let mut value = value;
    while AROUND.contains(&value.kind())
        && let Some(inner) = children(value).find(|inner| !inner.is_extra())
    {
        value = inner;
    }
    value
}

fn function(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let inside = walk.define_named(node, Function, place)?;
    contents(walk, node, place, inside)
}

/// Reads what a value holds. Factories and components keep their functions inside an outermost one.
fn contents(walk: &mut Walk, value: Node, place: Place, inside: Place) -> Option<()> {
    match value.kind() {
        "class" | "object" => walk.members(value, Place { in_type: true, ..inside }),
        _ if place.in_function || place.in_type || !inside.in_function => {}
        _ => walk.visit(field(value, "body").filter(|it| it.kind() == "statement_block")?, inside),
    }
    Some(())
}

/// Defines `name` by what is given to it. Plain data counts only if `is_constant`.
fn bind(
    walk: &mut Walk,
    [node, name]: [Node; 2],
    value: Option<Node>,
    is_constant: bool,
    place: Place,
) -> Option<Place> {
    let value = value.map(bare);
    let kind = match value {
        Some(value) if is_function(value) => Function,
        Some(value) if value.kind() == "class" => Class,
        _ if is_constant && !place.in_function => Constant,
        _ => return None,
    };
    let inside = walk.define(node, name, kind, place)?;
    value.and_then(|value| contents(walk, value, place, inside));
    Some(inside)
}

fn variable(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let name = field(node, "name").filter(|name| name.kind() == "identifier")?;
    let value = field(node, "value");
    let text = value.map_or("", |value| walk.text(value));
    let is_import = text.starts_with("require(") || text.starts_with("await import(");
    bind(walk, [node, name], value, !is_import, place).map(drop)
}

fn property(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let name = ["name", "key", "property"].iter().find_map(|name| field(node, name))?;
    bind(walk, [node, name], field(node, "value"), false, place).map(drop)
}

/// What `export default` or `module.exports` is given.
fn unnamed(walk: &mut Walk, node: Node, value: Node, place: Place) -> Option<()> {
    let value = bare(value);
    match (value.kind(), field(value, "name")) {
        (_, Some(name)) => _ = bind(walk, [node, name], Some(value), false, place),
        ("class" | "object", None) => walk.members(value, place),
        ("call_expression", None) => {
            // Such as `defineComponent({ setup() {} })`.
            let mut arguments = children(field(value, "arguments")?);
            walk.members(arguments.find(|it| it.kind() == "object")?, place);
        }
        _ => walk.visit(field(value, "body")?, Place { in_function: true, ..place }),
    }
    Some(())
}

fn assignment(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let (left, value) = (field(node, "left")?, field(node, "right")?);
    if value.kind() == "assignment_expression" {
        walk.visit(value, place);
        return Some(());
    }
    if walk.text(left) == "module.exports" {
        return unnamed(walk, node, value, place);
    }
    let (object, name) = (field(left, "object")?, field(left, "property")?);
    if matches!(walk.text(object), "exports" | "module.exports") {
        // A name, or another module's member, is only passed on.
        let is_own =
            !matches!(value.kind(), "identifier" | "member_expression" | "unary_expression")
                && !walk.text(value).starts_with("require(");
        return bind(walk, [node, name], Some(value), is_own, place).map(drop);
    }
    if walk.text(name) == "prototype" && value.kind() == "object" {
        let inside = walk.open([node, node], object, None, place)?;
        return super::members(walk, value, inside);
    }
    let is_prototype = walk.text(object).ends_with(".prototype");
    if place.in_function && !is_prototype {
        return None;
    }
    let inside = bind(walk, [node, name], Some(value), false, Place { in_type: true, ..place })?;
    walk.attach(inside, if is_prototype { field(object, "object")? } else { object });
    Some(())
}

fn call(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    const SUITES: &[&str] = &["describe", "context", "suite", "xdescribe", "fdescribe"];
    const TESTS: &[&str] = &["it", "test", "specify", "xit", "xtest", "fit"];
    let callee = field(node, "function")?;
    let arguments: Vec<Node> = children(field(node, "arguments")?).collect();
    let bodies =
        || arguments.iter().filter(|it| is_function(**it)).filter_map(|it| field(*it, "body"));
    // Such as `it`, `test.describe.serial` and `describe.each([1, 2])`.
    let path = walk.text(callee).split(['(', '`', '<']).next()?;
    let mut words = path.split('.');
    let first = words.next()?;
    let title = arguments.first().filter(|it| matches!(it.kind(), "string" | "template_string"));
    if let Some(&title) = title
        && (SUITES.contains(&first) || TESTS.contains(&first) || path == "Deno.test")
        && let Some(body) = bodies().next()
    {
        let inside = walk.define(node, title, Function, Place { is_test: true, ..place })?;
        if SUITES.contains(&first) || words.any(|word| word == "describe") {
            walk.visit(body, inside);
        }
    } else if path.ends_with(".forEach") {
        // Tests may be made in a loop.
        bodies().for_each(|body| walk.visit(body, Place { in_function: true, ..place }));
    } else if !place.in_function {
        // A module may be wrapped in a function that is called at once, or handed to a loader.
        let wrapper = bare(field(callee, "object").unwrap_or(callee));
        if is_function(wrapper) || path == "define" {
            field(wrapper, "body").into_iter().chain(bodies()).for_each(|it| walk.visit(it, place));
        }
    }
    Some(())
}
