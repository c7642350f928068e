//! The files of one folder, in memory.

use std::{collections::BTreeMap, ops::Bound, sync::Arc};

use flowsmith_protocol::{Material, is_test_path};
use flowsmith_text::Vector;
use foldhash::HashMap;

use crate::{
    Result,
    document::{Passage, Shape},
    posting::DocId,
    store::{Entry, Store},
};

#[derive(Default)]
pub(crate) struct Catalog {
    /// Every file that is not ignored, by its path in the folder.
    pub(crate) entries: BTreeMap<Arc<str>, Entry>,
    /// Those that are indexed. A content's key covers its path, so no two of them have one id.
    pub(crate) files: HashMap<DocId, File>,
    pub(crate) passages: u64,
    pub(crate) vectors: u64,
    /// In terms.
    pub(crate) length: u64,
}

pub(crate) struct File {
    pub(crate) path: Arc<str>,
    pub(crate) material: Material,
    pub(crate) passages: Box<[Passage]>,
    pub(crate) symbols: u32,
    pub(crate) length: u32,
    /// Of its first passages.
    pub(crate) vectors: Vec<Vector>,
}

impl File {
    /// `prefix` is the folder's path in its repository.
    pub(crate) fn load(store: &Store, doc: DocId, prefix: &str, path: Arc<str>) -> Result<Self> {
        let Shape { passages, symbols } = store.shape(doc)?;
        let material = if is_test_path(&format!("{prefix}{path}")) {
            Material::Tests
        } else if flowsmith_syntax::is_doc(&path) {
            Material::Docs
        } else {
            Material::Code
        };
        let length = passages.iter().map(|passage| passage.length).sum();
        Ok(Self {
            path,
            material,
            passages: passages.into(),
            symbols,
            length,
            vectors: store.vectors(doc)?,
        })
    }

    pub(crate) fn material_of(&self, passage: &Passage) -> Material {
        if passage.is_test { Material::Tests } else { self.material }
    }

    pub(crate) fn lacks_vectors(&self) -> bool {
        self.vectors.len() < self.passages.len()
    }
}

impl Catalog {
    pub(crate) fn insert(&mut self, path: Arc<str>, entry: Entry, file: Option<File>) {
        self.remove(&path);
        if let (Ok(doc), Some(file)) = (entry.content, file) {
            self.passages += file.passages.len() as u64;
            self.vectors += file.vectors.len() as u64;
            self.length += u64::from(file.length);
            self.files.insert(doc, file);
        }
        self.entries.insert(path, entry);
    }

    pub(crate) fn remove(&mut self, path: &str) {
        let doc = self.entries.remove(path).and_then(|entry| entry.content.ok());
        if let Some(file) = doc.and_then(|doc| self.files.remove(&doc)) {
            self.passages -= file.passages.len() as u64;
            self.vectors -= file.vectors.len() as u64;
            self.length -= u64::from(file.length);
        }
    }

    pub(crate) fn set_vectors(&mut self, doc: DocId, vectors: Vec<Vector>) {
        if let Some(file) = self.files.get_mut(&doc) {
            self.vectors = self.vectors + vectors.len() as u64 - file.vectors.len() as u64;
            file.vectors = vectors;
        }
    }

    /// The file with this path, or those in the folder with it. The empty path has them all.
    pub(crate) fn under<'a>(
        &'a self,
        path: &'a str,
    ) -> impl Iterator<Item = (&'a Arc<str>, &'a Entry)> {
        let from = self.entries.range::<str, _>((Bound::Included(path), Bound::Unbounded));
        from.take_while(move |(other, _)| other.starts_with(path))
            .filter(move |(other, _)| is_under(other, path))
    }
}

pub(crate) fn is_under(path: &str, top: &str) -> bool {
    top.is_empty()
        || path.strip_prefix(top).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
