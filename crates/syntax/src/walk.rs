//! Walks a syntax tree by its language's table of roles. It enters only the nodes that can hold
//! definitions, and those that are too large for one chunk.

use flowsmith_protocol::SymbolKind;
use tree_sitter::Node;

use crate::chunks::{HEAD, LARGEST};
use crate::languages::{Language, Role};
use crate::layout::{Layout, Scope, tidy};
use crate::parse::{Roles, parse};

/// Nodes below this depth are not visited, which bounds the stack.
const DEEPEST: u8 = 64;

pub(crate) struct Walk<'w, 'a> {
    pub layout: &'w mut Layout<'a>,
    roles: Roles,
    depth: u8,
}

/// Where a node stands.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub scope: Option<usize>,
    /// A function here is a method.
    pub in_type: bool,
    /// A variable here is no symbol.
    pub in_function: bool,
    pub is_test: bool,
}

pub(crate) fn read(language: &'static Language, layout: &mut Layout) {
    let Some((tree, roles)) = parse(language, layout.text) else { return };
    let mut walk = Walk { layout, roles, depth: 0 };
    (language.start)(&mut walk, tree.root_node(), Place::default());
    walk.mark_statements(tree.root_node(), 0);
}

/// The named children.
pub(crate) fn children<'t>(node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    tokens(node).filter(Node::is_named)
}

/// All the children, with keywords and punctuation.
pub(crate) fn tokens<'t>(node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let (mut cursor, mut is_first) = (node.walk(), true);
    std::iter::from_fn(move || {
        let is_first = std::mem::take(&mut is_first);
        let moved = if is_first { cursor.goto_first_child() } else { cursor.goto_next_sibling() };
        moved.then(|| cursor.node())
    })
}

pub(crate) fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    tokens(node).find(|child| child.kind() == kind)
}

pub(crate) fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

fn last_row(node: Node) -> usize {
    let end = node.end_position();
    (end.row - usize::from(end.column == 0 && end.row > 0)).max(node.start_position().row)
}

impl<'a> Walk<'_, 'a> {
    pub(crate) fn text(&self, node: Node) -> &'a str {
        self.layout.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The text of a string, without its quotes.
    pub(crate) fn unquoted(&self, node: Node) -> &'a str {
        let text = self.text(node);
        let inner = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
        [('"', '"'), ('\'', '\''), ('`', '`'), ('<', '>')]
            .into_iter()
            .find_map(inner)
            .unwrap_or(text)
    }

    pub(crate) fn import(&mut self, node: Node) {
        self.layout.import(self.unquoted(node));
    }

    /// Runs `step` one level further down, unless that is too deep.
    pub(crate) fn descend(&mut self, step: impl FnOnce(&mut Self)) {
        if self.depth < DEEPEST {
            self.depth += 1;
            step(self);
            self.depth -= 1;
        }
    }

    pub(crate) fn members(&mut self, node: Node, place: Place) {
        children(node).for_each(|child| self.visit(child, place));
    }

    pub(crate) fn visit(&mut self, node: Node, place: Place) {
        let Some(role) = self.role(node) else { return };
        self.descend(|walk| match role {
            Role::Lead => walk.lead(node),
            Role::Through => walk.members(node, place),
            Role::Wrapper => {
                if let Some(inner) = children(node).last() {
                    walk.layout.mark_lead(node.start_position().row..inner.start_position().row);
                    walk.visit(inner, place);
                }
            }
            Role::Defines(kind) => _ = walk.define_named(node, kind, place),
            Role::Declares(kind) => {
                let inside = walk.define_named(node, kind, place);
                inside.into_iter().for_each(|inside| walk.scope(inside).is_prototype = true);
            }
            Role::Holds(kind) => _ = walk.hold(node, kind, place),
            Role::Read(read) => _ = read(walk, node, place),
        });
    }

    fn role(&self, node: Node) -> Option<Role> {
        // What lies in a stretch that did not parse may still be whole definitions.
        if node.is_error() {
            return Some(Role::Through);
        }
        self.roles.get(usize::from(node.kind_id())).copied().flatten()
    }

    pub(crate) fn lead(&mut self, node: Node) {
        if self.starts_line(node) {
            self.layout.mark_lead(node.start_position().row..last_row(node) + 1);
        }
    }

    fn starts_line(&self, node: Node) -> bool {
        let start = node.start_position();
        let before = self.layout.line(start.row).get(..start.column);
        before.is_some_and(|before| before.bytes().rev().all(|byte| byte.is_ascii_whitespace()))
    }

    /// Defines the node by its `name` field, and returns the place inside it.
    pub(crate) fn define_named(
        &mut self,
        node: Node,
        kind: SymbolKind,
        place: Place,
    ) -> Option<Place> {
        self.define(node, field(node, "name")?, kind, place)
    }

    /// Defines the node by its `name` field, and then its members.
    pub(crate) fn hold(&mut self, node: Node, kind: SymbolKind, place: Place) -> Option<()> {
        let inside = self.define_named(node, kind, place);
        self.members(node, inside.unwrap_or(place));
        Some(())
    }

    pub(crate) fn define(
        &mut self,
        node: Node,
        name: Node,
        kind: SymbolKind,
        place: Place,
    ) -> Option<Place> {
        self.open([node, node], name, Some(kind), place)
    }

    /// Opens a scope from one node to another. With no kind, it adds methods to the type `name`.
    pub(crate) fn open(
        &mut self,
        [from, to]: [Node; 2],
        name: Node,
        kind: Option<SymbolKind>,
        place: Place,
    ) -> Option<Place> {
        use SymbolKind::{Class, Enum, Function, Interface, Method, Struct};
        let text = tidy(self.unquoted(name));
        if text.is_empty() || text == "_" {
            return None;
        }
        let kind = kind.map(|kind| if kind == Function && place.in_type { Method } else { kind });
        let end = self.layout.rows.len().checked_sub(1)?;
        let name_row = name.start_position().row.min(end);
        let last = last_row(to).clamp(name_row, end);
        let first = self.layout.lead_of(from.start_position().row.min(name_row));
        // An attribute may share its line with what it is on. That line leads to nothing further.
        self.layout.rows[last].lead = None;
        self.layout.scopes.push(Scope {
            name: text,
            kind,
            owner: None,
            parent: place.scope,
            first,
            name_row,
            last,
            is_test: place.is_test,
            is_prototype: false,
        });
        Some(Place {
            scope: Some(self.layout.scopes.len() - 1),
            in_type: matches!(kind, None | Some(Class | Struct | Enum | Interface)),
            in_function: matches!(kind, Some(Function | Method)),
            is_test: place.is_test,
        })
    }

    /// The scope of a place that [`Self::open`] returned.
    pub(crate) fn scope(&mut self, inside: Place) -> &mut Scope {
        &mut self.layout.scopes[inside.scope.unwrap_or_default()]
    }

    /// Makes the function that was defined as `inside` a method of the type `owner`.
    pub(crate) fn attach(&mut self, inside: Place, owner: Node) {
        let owner = tidy(self.text(owner));
        let scope = self.scope(inside);
        scope.owner = Some(owner).filter(|owner| !owner.is_empty());
        if scope.kind == Some(SymbolKind::Function) {
            scope.kind = Some(SymbolKind::Method);
        }
    }

    /// Marks where the children of a large node start, as places to cut.
    fn mark_statements(&mut self, node: Node, depth: u8) {
        if node.byte_range().len() <= LARGEST || depth >= DEEPEST {
            return;
        }
        for child in children(node) {
            if matches!(self.role(child), Some(Role::Lead)) {
                self.lead(child);
            }
            let is_head = depth > 0 && child.start_byte() < node.start_byte() + HEAD;
            if !is_head && self.starts_line(child) {
                self.layout.mark_start(child.start_position().row, depth);
            }
            self.mark_statements(child, depth + 1);
        }
    }
}
