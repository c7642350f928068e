//! Rust, with the items inside macro calls such as `cfg_rt! { pub fn spawn() {} }`.

use flowsmith_protocol::SymbolKind::{self, *};
use tree_sitter::Node;

use super::Role::{Defines, Lead, Read};
use super::{Language, import_tree, innermost};
use crate::walk::{Place, Walk, child, children, field, tokens};

pub(crate) static RUST: Language = Language {
    grammar: flowsmith_grammars::rust,
    start: items,
    roles: &[
        (Lead, &["line_comment", "block_comment", "attribute_item"]),
        (Defines(Function), &["function_item", "function_signature_item"]),
        (Defines(Struct), &["struct_item", "union_item"]),
        (Defines(Enum), &["enum_item"]),
        (Defines(Type), &["type_item"]),
        (Defines(Constant), &["const_item", "static_item"]),
        (Defines(Macro), &["macro_definition"]),
        (Read(block), &["mod_item", "trait_item", "impl_item", "foreign_mod_item"]),
        (Read(import), &["use_declaration"]),
        (Read(macro_call), &["macro_invocation"]),
        (Read(items), &["expression_statement"]),
    ],
};

fn items(walk: &mut Walk, node: Node, mut place: Place) -> Option<()> {
    let mut is_marked = false;
    for item in children(node) {
        let text = walk.text(item);
        if let Some(attribute) = text.strip_prefix("#!") {
            place.is_test |= marks_test(attribute);
            walk.layout.is_test |= place.is_test && place.scope.is_none();
        }
        // An associated type repeats its trait's name for it, and defines nothing to look for.
        if !(place.in_type && item.kind() == "type_item") {
            walk.visit(item, Place { is_test: place.is_test || is_marked, ..place });
        }
        match text.strip_prefix('#') {
            Some(attribute) => is_marked |= marks_test(attribute),
            None => is_marked &= item.is_extra(),
        }
    }
    Some(())
}

/// For an attribute from its `[` on.
fn marks_test(attribute: &str) -> bool {
    if !attribute.contains("test") {
        return false;
    }
    let attribute: String = attribute.split_whitespace().collect();
    let attribute = attribute.trim_start_matches('[');
    if let Some(all) = attribute.strip_prefix("cfg(all(") {
        return all.starts_with("test,") || all.ends_with(",test))]") && !all.contains("any(");
    }
    let name = attribute.split([']', '(']).next().and_then(|path| path.rsplit("::").next());
    attribute == "cfg(test)]" || matches!(name, Some("test" | "rstest" | "test_case"))
}

fn block(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let body = field(node, "body")?;
    let inside = match node.kind() {
        "mod_item" => walk.define_named(node, Module, place),
        "trait_item" => walk.define_named(node, Interface, place),
        "impl_item" => {
            let name = innermost(field(node, "type")?, &["type", "name", "trait", "element"]);
            walk.open([node, node], name, None, place)
        }
        _ => None,
    };
    items(walk, body, inside.unwrap_or(place))
}

fn import(walk: &mut Walk, node: Node, _: Place) -> Option<()> {
    import_tree(walk, walk.text(field(node, "argument")?));
    Some(())
}

fn macro_call(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    let (tree, row) = (child(node, "token_tree")?, node.start_position().row);
    // The line that opens the call stays with the first item.
    if tree.end_position().row > row {
        walk.layout.mark_lead(row..row + 1);
    }
    token_items(walk, tree, place);
    Some(())
}

/// The grammar leaves a macro's input as tokens in brackets. An item is those up to a `;` or a block.
fn token_items(walk: &mut Walk, tree: Node, place: Place) {
    let (mut item, mut is_marked) = (Vec::new(), false);
    for token in tokens(tree).skip(1) {
        let text = walk.text(token);
        if token.is_extra() {
            walk.lead(token);
        } else if text.starts_with('[') && item.first().is_some_and(|&it| walk.text(it) == "#") {
            is_marked |= marks_test(text);
            let rows = item[0].start_position().row..token.end_position().row + 1;
            walk.layout.mark_lead(rows);
            item.clear();
        } else {
            item.push(token);
            if text == ";" || text.starts_with('{') {
                let place = Place { is_test: place.is_test || is_marked, ..place };
                walk.descend(|walk| _ = token_item(walk, &item, place));
                item.clear();
                is_marked = false;
            }
        }
    }
}

fn token_item(walk: &mut Walk, item: &[Node], place: Place) -> Option<()> {
    const BEFORE_KEYWORD: &[&str] = &["pub", "async", "unsafe", "default", "extern"];
    let words: Vec<&str> = item.iter().map(|&token| walk.text(token)).collect();
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    let is_before = |at: usize| {
        BEFORE_KEYWORD.contains(&word(at))
            || word(at).starts_with(['(', '"'])
            || word(at) == "const"
                && (word(at + 1) == "fn" || BEFORE_KEYWORD.contains(&word(at + 1)))
    };
    let at = (0..words.len()).find(|&at| !is_before(at))?;
    let (ends, body) = ([item[0], *item.last()?], *item.last()?);
    let has_body = words.last()?.starts_with('{');
    let mut define = |kind: SymbolKind| {
        let name = (at + 1..words.len()).find(|&at| !matches!(word(at), "!" | "mut" | "ref"))?;
        let name = Some(item[name]).filter(|name| name.kind() == "identifier")?;
        walk.open(ends, name, Some(kind), place)
    };
    let inside = match word(at) {
        "fn" => return define(Function).map(drop),
        "struct" | "union" => return define(Struct).map(drop),
        "enum" => return define(Enum).map(drop),
        "type" if !place.in_type => return define(Type).map(drop),
        "const" | "static" => return define(Constant).map(drop),
        "macro_rules" => return define(Macro).map(drop),
        "use" => {
            import_tree(walk, walk.layout.text.get(item[at].end_byte()..body.end_byte())?);
            return Some(());
        }
        _ if !has_body => return None,
        "trait" => define(Interface)?,
        "mod" => define(Module)?,
        "impl" => walk.open(ends, item[at + implemented(&words[at..])?], None, place)?,
        // Another macro, or a branch of `cfg_if!`.
        "if" | "else" => place,
        _ if word(words.len().checked_sub(2)?) == "!" => place,
        _ => return None,
    };
    token_items(walk, body, inside);
    Some(())
}

/// Which word of an `impl` names its type: the last name outside angle brackets, before any `where`.
fn implemented(words: &[&str]) -> Option<usize> {
    let (mut depth, mut found) = (0, None);
    for (at, word) in words.iter().enumerate().skip(1).take_while(|(_, word)| **word != "where") {
        if word.starts_with(char::is_alphabetic) {
            found = if depth == 0 { Some(at) } else { found };
        } else if word.bytes().all(|byte| b"<>&:".contains(&byte)) {
            depth += word.matches('<').count() as isize - word.matches('>').count() as isize;
        }
    }
    found
}
