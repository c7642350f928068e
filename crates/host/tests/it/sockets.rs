use std::{io::ErrorKind, net::TcpListener, os::unix::fs::PermissionsExt, path::Path};

use flowsmith_host::{connect, listen, port_is_free};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

async fn serves_at(path: &Path) {
    assert_eq!(connect(path).await.unwrap_err().kind(), ErrorKind::NotFound);
    let _earlier = listen(path).unwrap();
    let listener = listen(path).unwrap();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    connect(path).await.unwrap().write_u8(7).await.unwrap();
    assert_eq!(listener.accept().await.unwrap().0.read_u8().await.unwrap(), 7);
}

#[tokio::test]
async fn a_socket_is_private_and_replaces_an_earlier_one() {
    serves_at(&TempDir::new().unwrap().path().join("socket")).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_path_longer_than_a_socket_address_works() {
    let folder = TempDir::new().unwrap();
    let deep = folder.path().join("a b/项目 it's/".repeat(20));
    std::fs::create_dir_all(&deep).unwrap();
    serves_at(&deep.join("socket")).await;
}

#[test]
fn a_port_in_use_is_not_free() {
    let held = TcpListener::bind("127.0.0.1:0").unwrap();
    assert!(!port_is_free(held.local_addr().unwrap().port()));
    // Port 0 stands for any free one.
    assert!(port_is_free(0));
}
