//! Debian's Dovecot in a scratch folder, with a certificate of its own. Under root it runs as `nobody`.

#![expect(
    clippy::disallowed_methods,
    reason = "these children are waited for, outside any runtime"
)]

use std::{
    cell::Cell,
    fs::{self, File},
    net::{TcpListener, TcpStream},
    os::unix::{
        fs::{MetadataExt, chown},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::{Duration, UNIX_EPOCH},
};

use tempfile::TempDir;

use crate::world::until;

const NOBODY: u32 = 65534;

const CERTIFICATES: &str = "
new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
$new -subj /CN=authority -keyout ca.key -out ca.pem
$new -subj /CN=server -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key \
  -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1
id -un; id -gn";

const SETTINGS: &str = "
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
protocols = imap
listen = 127.0.0.1
ssl_cert = <{root}/cert.pem
ssl_key = <{root}/key.pem
auth_failure_delay = 0
mail_location = maildir:{root}/mail
mail_fsync = never
passdb {
  driver = passwd-file
  args = {root}/users
  default_fields = nodelay=y
}
userdb {
  driver = static
  args = uid={user} gid={group} home={root}
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  inet_listener imap {
    port = {plain}
  }
  inet_listener imaps {
    port = {tls}
  }
}
";

pub struct Dovecot {
    pub tls_port: u16,
    /// Plain, and offers STARTTLS.
    pub plain_port: u16,
    master: Child,
    delivered: Cell<u32>,
    folder: TempDir,
}

impl Dovecot {
    pub const USER: &str = "ada@example.com";
    pub const PASSWORD: &str = r#"dummy "imap" \ password"#;
    /// The user and password of another login to the same mail.
    pub const CHINESE: [&str; 2] = ["li@example.com", "dummy-密码"];

    pub fn start() -> Self {
        // A socket's path must be short, and `nobody` must get there.
        let folder = TempDir::new_in("/tmp").expect("the scratch folder is writable");
        let root = folder.path();
        let is_root = root.metadata().expect("it was just made").uid() == 0;
        let command = |program| {
            let mut command = Command::new(program);
            command.current_dir(root).env_clear().env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin");
            if is_root {
                chown(root, Some(NOBODY), Some(NOBODY)).expect("root may give a folder away");
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        let made = command("sh").args(["-ec", CERTIFICATES]).output().expect("sh runs");
        assert!(made.status.success(), "the tests need `openssl`: {made:?}");
        let names = String::from_utf8_lossy(&made.stdout);
        let (user, group) = names.trim().split_once('\n').expect("id prints two names");
        let logins = [[Self::USER, Self::PASSWORD], Self::CHINESE];
        let users = logins.map(|[user, password]| format!("{user}:{{PLAIN}}{password}\n")).concat();
        write(root, &root.join("users"), users.as_bytes());

        // Another test may take a port between our choice and Dovecot's.
        for _ in 0..5 {
            let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").expect("a port is free"));
            let [plain_port, tls_port] =
                free.map(|it| it.local_addr().expect("it is bound").port());
            let settings = SETTINGS
                .replace("{root}", &root.to_string_lossy())
                .replace("{user}", user)
                .replace("{group}", group)
                .replace("{plain}", &plain_port.to_string())
                .replace("{tls}", &tls_port.to_string());
            write(root, &root.join("dovecot.conf"), settings.as_bytes());
            let mut master = command("setpriv")
                .args(["--pdeathsig", "TERM", "dovecot", "-F", "-c"])
                .arg(root.join("dovecot.conf"))
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(File::create(root.join("stderr")).expect("the folder is writable"))
                .process_group(0)
                .spawn()
                .expect("the tests need `setpriv`");
            let mut has_ended = false;
            until("Dovecot starts or ends", || {
                has_ended = master.try_wait().is_ok_and(|it| it.is_some());
                has_ended
                    || fs::read_to_string(root.join("log"))
                        .is_ok_and(|it| it.contains("starting up"))
            });
            if !has_ended && TcpStream::connect(("127.0.0.1", plain_port)).is_ok() {
                return Self { tls_port, plain_port, master, delivered: Cell::new(0), folder };
            }
            stop(&mut master);
        }
        panic!(
            "the tests need Dovecot 2.3 (tools/setup): {:?}",
            fs::read_to_string(root.join("stderr"))
        );
    }

    /// For `SSL_CERT_FILE`. The server's certificate is for 127.0.0.1 alone.
    pub fn authority(&self) -> PathBuf {
        self.folder.path().join("ca.pem")
    }

    /// Adds an unread email to the inbox, received that many seconds after the epoch. Uids count from 1.
    pub fn deliver(&self, received: u64, raw: impl AsRef<[u8]>) {
        self.deliver_to("", "", received, raw.as_ref());
    }

    /// `mailbox` and `flags` are as Maildir spells them, such as `.Archive` and `S`.
    pub fn deliver_to(&self, mailbox: &str, flags: &str, received: u64, raw: &[u8]) {
        let root = self.folder.path();
        let number = 1_000_000_000 + self.delivered.replace(self.delivered.get() + 1);
        let path = root.join("mail").join(mailbox).join(format!("cur/{number}.test:2,{flags}"));
        write(root, &path, raw);
        let dated = File::open(path)
            .and_then(|it| it.set_modified(UNIX_EPOCH + Duration::from_secs(received)));
        dated.expect("the file is ours");
    }

    /// How many emails of the inbox are marked as read.
    pub fn seen(&self) -> usize {
        let all =
            fs::read_dir(self.folder.path().join("mail/cur")).expect("there is mail").flatten();
        all.filter(|it| it.file_name().to_string_lossy().contains(":2,S")).count()
    }

    /// The line of the log that has `words`, once it is there.
    pub fn logged(&self, words: &str) -> String {
        let mut found = None;
        until(&format!("Dovecot logs {words:?}"), || {
            let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
            found = log.lines().find(|line| line.contains(words)).map(String::from);
            found.is_some()
        });
        found.unwrap_or_default()
    }
}

/// The file and its folders get the owner of `root`.
fn write(root: &Path, path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().expect("a file has a folder"))
        .expect("the folder is writable");
    fs::write(path, bytes).expect("the folder is writable");
    let owner = root.metadata().expect("the folder is there");
    for path in path.ancestors().take_while(|it| *it != root) {
        chown(path, Some(owner.uid()), Some(owner.gid())).expect("the file is ours");
    }
}

/// Its own way of stopping takes seconds.
fn stop(master: &mut Child) {
    if master.try_wait().is_ok_and(|it| it.is_none()) {
        let _ = Command::new("sh").args(["-c", &format!("kill -KILL -{}", master.id())]).output();
        let _ = master.wait();
    }
}

impl Drop for Dovecot {
    fn drop(&mut self) {
        stop(&mut self.master);
    }
}
