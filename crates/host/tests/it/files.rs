use flowsmith_host::{Lock, create_private_dir, is_executable, write_private};
use tempfile::TempDir;

use crate::sh;

#[test]
fn a_lock_has_one_holder_at_a_time() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("lock");
    let first = Lock::try_acquire(&path).unwrap().unwrap();
    assert!(Lock::try_acquire(&path).unwrap().is_none());
    drop(first);
    assert!(Lock::try_acquire(&path).unwrap().is_some());
}

#[tokio::test]
async fn private_files_are_closed_to_others_even_if_they_were_open() {
    let folder = TempDir::new().unwrap();
    sh(folder.path(), "mkdir -m 777 home; echo old > home/token; chmod 777 home/token").await;
    let token = folder.path().join("home/token");
    assert!(is_executable(&token));
    create_private_dir(&folder.path().join("home")).unwrap();
    write_private(&token, "new").unwrap();
    assert!(!is_executable(&token));
    let seen =
        sh(folder.path(), "ls -ld home home/token | cut -c1-10; ls -A home; cat home/token").await;
    assert_eq!(seen, "drwx------\n-rw-------\ntoken\nnew");
}
