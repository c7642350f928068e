use std::{
    fs,
    net::TcpListener,
    os::unix::net::UnixListener,
    path::{Path, PathBuf},
    sync::Arc,
};

use flowsmith_host::{Access, Confined, Env, Error, Fence, Host, Launch, Sandbox};

fn env() -> Env {
    Arc::new([("PATH".into(), "/usr/bin:/bin".into())].into())
}

/// `data` is hidden but for `data/work`, which is writable but for `.git`.
fn fenced(root: &Path, sandbox: Sandbox, network: bool) -> Confined {
    fs::create_dir_all(root.join("data/work/.git")).unwrap();
    for file in ["data/secret", "plain"] {
        fs::write(root.join(file), "text").unwrap();
    }
    let mut fence = Fence::new(network);
    fence.set(Access::Hide, root.join("data"));
    fence.set(Access::Write, root.join("data/work"));
    fence.set(Access::Read, root.join("data/work/.git"));
    Confined { sandbox, fence }
}

async fn holds(find: impl AsyncFn(&Host) -> Option<Sandbox>) {
    let host = Host::new(uuid::Uuid::new_v4().to_string());
    let sandbox = find(&host).await.expect("the tests need bubblewrap and Landlock");
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("a b 项目");
    let (work, server) = (root.join("data/work"), TcpListener::bind("127.0.0.1:0").unwrap());
    let can = async |script: &str, network| {
        let confined = Some(fenced(&root, sandbox.clone(), network));
        let launch = Launch::new("bash", &work, env()).args(["-ec", script]).confined(confined);
        host.output(launch, b"", 1 << 16).await.unwrap().exit.success()
    };
    let connect = format!(": > /dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    for script in [
        "mkdir -p a; echo x > f; mv f a; ln -sf ../../plain a/l; cat ../../plain > /dev/null",
        &connect,
    ] {
        assert!(can(script, true).await, "{script}");
    }
    let signal = format!("kill -0 {}", std::process::id());
    let refused = [
        "echo x > ../../plain",
        "touch ../../new",
        "rm ../../plain",
        "ln -s ../../plain l; echo x > l",
        "ln ../../plain hard",
        "cat ../secret",
        "touch ../new",
        "umount ..",
        "umount -l .. ; cat ../secret",
        &signal,
        &connect,
    ];
    for script in refused {
        assert!(!can(script, false).await, "{script}");
    }
    assert_eq!(can("touch .git/x", true).await, !sandbox.is_whole());
    if sandbox.is_whole() {
        let _socket = UnixListener::bind(root.join("data/s")).unwrap();
        assert!(!can("test -e ../s", true).await);
    }
    // Confining a child leaves this process free.
    fs::write(root.join("plain"), fs::read(root.join("data/secret")).unwrap()).unwrap();

    for program in ["missing", "./missing"] {
        let launch =
            Launch::new(program, &work, env()).confined(Some(fenced(&root, sandbox.clone(), true)));
        assert!(matches!(host.spawn(launch), Err(Error::NotFound { .. })));
    }
}

#[tokio::test]
async fn bubblewrap_holds() {
    holds(async |host| Sandbox::bubblewrap(host, &env()).await).await;
}

#[tokio::test]
async fn landlock_holds() {
    holds(async |_| Sandbox::landlock()).await;
}

#[test]
fn a_fence_judges_a_path_by_where_it_leads() {
    let folder = tempfile::tempdir().unwrap();
    let fence = fenced(folder.path(), Sandbox::Landlock, true).fence;
    let work: PathBuf = folder.path().join("data/work");
    std::os::unix::fs::symlink(folder.path(), work.join("out")).unwrap();
    let access = ["new/file", ".git/config", "out/plain", "new/../../secret", "out/data/work/x"]
        .map(|path| fence.access(&work.join(path)));
    assert_eq!(access, [Access::Write, Access::Read, Access::Read, Access::Hide, Access::Write]);
}
