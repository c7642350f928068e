//! The SSH route, through the real `ssh` to a real `sshd` that has no privileges and keys of its own.

use std::{
    fs,
    net::{TcpListener, TcpStream},
    process::Child,
};

use flowsmith_testkit::world::until;
use tempfile::TempDir;

use super::commands::{Cable, Chat, laptop_of};
use crate::*;

/// Makes the keys and both configurations in `$1`, and becomes an `sshd` on the port `$2`.
const SERVE: &str = r#"
PATH=/usr/bin:/bin:/usr/sbin; cd "$1"
user=$(id -un) as=
[ "$(id -u)" != 0 ] || user=daemon as="setpriv --reuid daemon --regid daemon --clear-groups"
for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done
echo "[127.0.0.1]:$2 $(cat host.pub)" > known
printf '%s\n' 'HostName 127.0.0.1' "Port $2" "User $user" "IdentityFile $1/user" 'IdentitiesOnly yes' \
    "UserKnownHostsFile $1/known" 'KexAlgorithms curve25519-sha256' > client
printf '%s\n' "ListenAddress 127.0.0.1:$2" "HostKey $1/host" "AuthorizedKeysFile $1/user.pub" \
    'StrictModes no' 'PidFile none' 'UsePAM no' 'PasswordAuthentication no' > server
chown "$user" . host user.pub
exec $as /usr/sbin/sshd -D -e -f "$1/server" 2> log
"#;

struct Sshd {
    child: Child,
    folder: TempDir,
}

impl Sshd {
    fn start(world: &World) -> Self {
        // Another user must be able to reach it.
        let folder = TempDir::new_in("/tmp").unwrap();
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = world.command("sh");
        command.args(["-ec", SERVE, "sh"]).arg(folder.path()).arg(address.port().to_string());
        let mut sshd = Self { child: command.spawn().unwrap(), folder };
        until("sshd listens", || {
            assert!(sshd.child.try_wait().unwrap().is_none(), "sshd ended: {}", sshd.log());
            TcpStream::connect(address).is_ok()
        });
        sshd
    }

    /// Any destination then leads to this server.
    fn serve(&self, world: &World) {
        let config = self.folder.path().join("client");
        let ssh = format!("#!/bin/sh\nexec /usr/bin/ssh -F {} \"$@\"\n", config.display());
        world.write("../ssh", &ssh);
        world.sh("cp ../ssh ../bin; chmod +x ../bin/ssh");
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap_or_default()
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn route(laptop: &World) -> Value {
    laptop.run("flowsmith hosts --json").exits(0).json()[0]["route"].take()
}

#[test]
fn a_host_that_listens_only_on_loopback_is_paired_and_driven_through_ssh() {
    let (desk, mut laptop) = (world(), world());
    let sshd = Sshd::start(&desk);
    sshd.serve(&laptop);
    laptop.env.insert("THERE".into(), desk.repo.clone().into());
    let invitation =
        desk.run("flowsmith pair --ssh desk --port 0 --name desk --json").exits(0).json();
    assert_eq!(desk.run("flowsmith remote --json").json()["addresses"], json!([]));
    laptop.write("../code", text(&invitation["code"]));

    let keys = sshd.folder.path().join("user.pub");
    let authorized = fs::read(&keys).unwrap();
    fs::File::options().write(true).open(&keys).unwrap().set_len(0).unwrap();
    laptop.run("flowsmith hosts add < ../code").exits(1).says("Permission denied");
    fs::write(&keys, authorized).unwrap();
    laptop.sh("flowsmith hosts add < ../code");
    assert_eq!(route(&laptop), "ssh");
    assert!(sshd.log().contains("Accepted publickey"));

    laptop.run(r#"flowsmith --host desk run task --repo "$THERE""#).exits(3);
    laptop.sh("flowsmith --host desk approve g1; flowsmith --host desk wait r1");
    assert_eq!(desk.sh("cat a.txt"), "new");

    let ssh = |words| {
        laptop.run(&format!("flowsmith hosts ssh desk {words} --json")).json()["ssh"].take()
    };
    assert_eq!([ssh("alias"), ssh("")], ["alias", "desk"]);
    laptop.sh("flowsmith daemon stop");
    until("no ssh is left", || laptop.processes().is_empty());
}

#[test]
fn a_chat_moves_from_the_direct_route_to_ssh_with_nothing_lost_or_doubled() {
    let desk = world();
    let (sshd, cable) = (Sshd::start(&desk), Cable::to(&desk));
    let laptop = laptop_of(&desk);
    sshd.serve(&laptop);
    // The pairing also serves a route that is turned on after it.
    desk.sh("flowsmith remote set --ssh desk");
    until("the laptop knows of it", || {
        laptop.sh("flowsmith hosts --json").contains(r#""ssh":"desk""#)
    });
    let chat = Chat::begin(&desk, &laptop);
    assert_eq!(route(&laptop), "direct");
    cable.cut();
    chat.go_on();
    chat.shows("out", "二");
    assert_eq!(route(&laptop), "ssh");
    chat.ends_whole();
}
