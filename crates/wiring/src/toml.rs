//! Edits TOML in place, so that its layout, order and comments stay.

use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::Edited;

pub(crate) fn parse(text: &str) -> Edited<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        format!("it is not valid TOML: {} on line {line}", error.message().trim())
    })
}

pub(crate) fn get<'a>(document: &'a DocumentMut, path: &[&str]) -> Option<&'a Item> {
    path.iter().try_fold(document.as_item(), |item, key| item.get(key))
}

/// The table at `path`, which is made if it is missing.
pub(crate) fn table<'a>(
    document: &'a mut DocumentMut,
    path: &[&str],
) -> Edited<&'a mut dyn TableLike> {
    // Closing comments belong to what stands above them, and would otherwise move below a new table.
    let mut above = String::new();
    let mut item = document.as_item();
    let is_new = path.iter().any(|key| item.get(key).map(|it| item = it).is_none());
    if is_new && item.as_table().is_some_and(|table| !table.is_dotted()) {
        above = document.trailing().as_str().unwrap_or_default().into();
        document.set_trailing("");
    }
    let is_first = document.is_empty() && above.is_empty();
    let mut item = document.as_item_mut();
    for (depth, key) in path.iter().enumerate() {
        if item.get(key).is_none() {
            let mut new = Table::new();
            new.set_implicit(true);
            new.set_dotted(item.as_table().is_some_and(Table::is_dotted));
            new.set_position(Some(isize::MAX));
            if depth + 1 == path.len() && !is_first {
                new.decor_mut().set_prefix(format!("{above}\n"));
            }
            item[key] = match item {
                Item::Table(_) => Item::Table(new),
                _ => toml_edit::value(toml_edit::InlineTable::new()),
            };
        }
        item = &mut item[key];
        if !item.is_table_like() {
            return Err(format!("its `{}` is not a table", path[..=depth].join(".")));
        }
    }
    item.as_table_like_mut().ok_or_else(|| "it is not a table".into())
}

/// Takes out the item at `path`. The comments above a table stay in the file.
pub(crate) fn remove(document: &mut DocumentMut, path: &[&str]) -> Option<Item> {
    get(document, path)?;
    let (last, parents) = path.split_last()?;
    let mut item = table(document, parents).ok()?.remove(last)?;
    if let Some(table) = item.as_table_mut() {
        let above = table.decor().prefix().and_then(|it| it.as_str()).unwrap_or_default();
        let above = above.strip_suffix('\n').filter(|it| it.ends_with('\n')).unwrap_or(above);
        if !above.trim().is_empty() {
            let trailing = document.trailing().as_str().unwrap_or_default();
            document.set_trailing(format!("{above}{trailing}"));
        }
        table.decor_mut().clear();
    }
    Some(item)
}
