//! What the kinds of node mean in each language. A kind with no role is passed over with all it holds.

pub(crate) mod c;
pub(crate) mod jvm;
pub(crate) mod others;
pub(crate) mod python;
pub(crate) mod ruby;
pub(crate) mod rust;
pub(crate) mod script;

use flowsmith_protocol::SymbolKind;
use tree_sitter::Node;

use crate::layout::LONGEST_NAME;
use crate::walk::{Place, Walk, field};

pub(crate) struct Language {
    pub grammar: fn() -> tree_sitter::Language,
    pub roles: &'static [(Role, &'static [&'static str])],
    /// Reads the root.
    pub start: Reader,
}

/// Returns None where the node turns out to be of no interest.
pub(crate) type Reader = fn(&mut Walk, Node, Place) -> Option<()>;

#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// A comment, attribute or decorator: it belongs with what follows.
    Lead,
    /// Its children are read as if they stood in its place.
    Through,
    /// Its last child is read in its place, and the lines before that lead to it.
    Wrapper,
    /// A definition, named by its `name` field.
    Defines(SymbolKind),
    /// The same, unless the file has a full definition of that name.
    Declares(SymbolKind),
    /// A definition whose children are read as its members.
    Holds(SymbolKind),
    Read(Reader),
}

fn members(walk: &mut Walk, node: Node, place: Place) -> Option<()> {
    walk.members(node, place);
    Some(())
}

/// Imports the node's `path` field.
fn import_path(walk: &mut Walk, node: Node, _: Place) -> Option<()> {
    walk.import(field(node, "path")?);
    Some(())
}

/// Imports each path of a tree such as `a::{b, c::{self, d as e}}` or `A\{B, C}`.
fn import_tree(walk: &mut Walk, tree: &str) {
    let (mut path, mut groups) = (String::new(), Vec::new());
    let code = tree.lines().map(|line| line.split("//").next().unwrap_or(line));
    let code = code.collect::<Vec<_>>().join(" ");
    for part in code.split_inclusive(['{', '}', ',']) {
        let name = part.trim_end_matches(['{', '}', ',', ';']).split_whitespace().next();
        path.push_str(name.unwrap_or_default());
        if part.ends_with('{') {
            groups.push(path.len());
            continue;
        }
        if name.is_some() && path.len() <= LONGEST_NAME {
            walk.layout.import(path.trim_end_matches("::*").trim_end_matches("::self"));
        }
        if part.ends_with('}') {
            groups.pop();
        }
        path.truncate(groups.last().copied().unwrap_or_default());
    }
}

/// Follows the first of `fields` that each node has, down to a node with none: `Vec` in `&'a Vec<T>`.
fn innermost<'t>(node: Node<'t>, fields: &[&str]) -> Node<'t> {
    let inner = |&node: &Node<'t>| fields.iter().find_map(|name| field(node, name));
    std::iter::successors(Some(node), inner).last().unwrap_or(node)
}

/// Whether the name is written as constants are, such as `MAX_SIZE`.
fn is_upper_case(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}
