//! Real folders and a real database, with no model.

mod following;
mod lookups;
mod ranking;

use std::{fs, path::PathBuf};

use flowsmith_index::{Folder, Place, Query};
use flowsmith_protocol::{EmbedderView, IndexView, ModelState, SearchHit};
use tempfile::TempDir;

struct Tree {
    scratch: TempDir,
    root: PathBuf,
}

impl Tree {
    fn with(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let tree = Self { root: scratch.path().canonicalize().unwrap().join("项目 a"), scratch };
        fs::create_dir(&tree.root).unwrap();
        files.iter().for_each(|(path, text)| tree.write(path, text));
        tree
    }

    fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// `store` names the index, so that another name gives a fresh one.
    fn open(&self, store: &str) -> Folder {
        let place =
            Place::new(&self.scratch.path().join(store), self.root.clone(), &self.root, &self.root);
        let folder = Folder::open(place, self.scratch.path().join("tmp")).unwrap();
        folder.update().unwrap();
        folder
    }
}

fn ask(folder: &Folder, query: Query) -> Vec<SearchHit> {
    flowsmith_index::search(&[("", folder)], &query, None).unwrap()
}

fn search(folder: &Folder, text: &str) -> Vec<SearchHit> {
    ask(folder, Query { text: text.into(), ..Query::default() })
}

fn paths(folder: &Folder, text: &str) -> Vec<String> {
    search(folder, text).into_iter().map(|hit| hit.path).collect()
}

fn view(folder: &Folder) -> IndexView {
    folder.view(EmbedderView { state: ModelState::Off, received: 0, size: 0, problem: None })
}
