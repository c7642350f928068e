//! Builds the workflow's tree, and writes it as YAML.

use flowsmith_engine::{Node, Yaml};
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_saphyr::{Location, Spanned};

/// It has no `defined` place, from which the engine would read a number as it was typed.
pub(crate) fn node(value: Yaml, at: Location) -> Node {
    Spanned::new(value, at, Location::UNKNOWN)
}

/// What can be a value of the workflow. Without a place of its own, it takes `at`.
pub(crate) trait Item {
    fn place(self, at: Location) -> Option<Node>;
}

macro_rules! scalars {
    ($($type:ty),+) => {
        $(impl Item for $type {
            fn place(self, at: Location) -> Option<Node> {
                Some(node(Yaml::Scalar(Value::from(self)), at))
            }
        })+
    };
}

scalars!(&str, String, bool, u64, f64);

impl Item for Node {
    fn place(self, _: Location) -> Option<Node> {
        Some(self)
    }
}

impl Item for Map {
    fn place(self, _: Location) -> Option<Node> {
        (!self.entries.is_empty()).then(|| self.into_node())
    }
}

impl<T: Item> Item for Option<T> {
    fn place(self, at: Location) -> Option<Node> {
        self?.place(at)
    }
}

impl<T: Item> Item for Vec<T> {
    fn place(self, at: Location) -> Option<Node> {
        Some(node(Yaml::List(self.into_iter().filter_map(|it| it.place(at)).collect()), at))
    }
}

/// Keys in the order that they were set. One whose value is `None` or an empty map is left out.
#[derive(Clone)]
pub(crate) struct Map {
    pub(crate) at: Location,
    entries: Vec<(Spanned<String>, Node)>,
}

impl Map {
    pub(crate) fn new(at: Location) -> Self {
        Self { at, entries: Vec::new() }
    }

    pub(crate) fn step(id: &str, at: Location) -> Self {
        Self::new(at).with("id", id)
    }

    pub(crate) fn action(self, name: &str, with: Self) -> Self {
        self.with("action", name).with("with", with)
    }

    pub(crate) fn with(mut self, key: &str, value: impl Item) -> Self {
        self.set(key, value);
        self
    }

    pub(crate) fn set(&mut self, key: &str, value: impl Item) {
        let Some(value) = value.place(self.at) else { return };
        match self.entries.iter_mut().find(|(known, _)| known.value == key) {
            Some((_, known)) => *known = value,
            None => {
                let key = Spanned::new(key.to_owned(), value.referenced, Location::UNKNOWN);
                self.entries.push((key, value));
            }
        }
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.entries.iter().any(|(known, _)| known.value == key)
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        match &self.entries.iter().find(|(known, _)| known.value == key)?.1.value {
            Yaml::Scalar(value) => value.as_str(),
            Yaml::List(_) | Yaml::Map(_) => None,
        }
    }

    /// Adds to the step's condition, which follows its id.
    pub(crate) fn only_if(mut self, condition: &str) -> Self {
        if let Some(own) = self.text("if") {
            let both = format!("{condition} and ({own})");
            return self.with("if", both);
        }
        self.set("if", condition);
        self.entries[1..].rotate_right(1);
        self
    }

    /// Moves all of it to one place.
    pub(crate) fn moved(mut self, at: Location) -> Self {
        fn shift(node: &mut Node, at: Location) {
            node.referenced = at;
            match &mut node.value {
                Yaml::Scalar(_) => {}
                Yaml::List(items) => items.iter_mut().for_each(|item| shift(item, at)),
                Yaml::Map(entries) => shift_all(entries, at),
            }
        }
        fn shift_all(entries: &mut [(Spanned<String>, Node)], at: Location) {
            for (key, value) in entries {
                key.referenced = at;
                shift(value, at);
            }
        }
        shift_all(&mut self.entries, at);
        Self { at, ..self }
    }

    pub(crate) fn into_node(self) -> Node {
        node(Yaml::Map(self.entries), self.at)
    }
}

struct InOrder<'a>(&'a Yaml);

impl Serialize for InOrder<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Yaml::Scalar(value) => value.serialize(to),
            Yaml::List(items) => to.collect_seq(items.iter().map(|item| InOrder(&item.value))),
            Yaml::Map(entries) => {
                to.collect_map(entries.iter().map(|(key, it)| (&key.value, InOrder(&it.value))))
            }
        }
    }
}

/// A file that loads to the same plan as the tree.
pub fn to_yaml(workflow: &Node) -> String {
    // A folded line would be hard to read as a command.
    let options =
        serde_saphyr::ser_options! { folded_wrap_chars: 1 << 20, compact_list_indent: false };
    let text = serde_saphyr::to_string_with_options(&InOrder(&workflow.value), options);
    text.unwrap_or_else(|_| format!("{:#}\n", workflow.value.json()))
}
