//! Formatting, wiping, partitioning and writing over disks.

use super::{Call, Finding, ask, deny, worst};
use crate::{
    holes::{UNSET, is_hole, named},
    options::{Options, among},
};

const DISKS: &str = "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ loop nbd rbd zd zvol/ ada da0 \
    da1 mtd block/ root mem kmem vg * ? [";

pub(super) fn is_disk(path: &str) -> bool {
    let name = path.strip_prefix("/dev/");
    name.is_some_and(|name| DISKS.split(' ').any(|start| name.starts_with(start)))
}

pub(super) fn write(path: &str) -> Option<Finding> {
    if is_disk(path) {
        return deny(format!("overwrite the disk {}", named(path)));
    }
    path.strip_prefix("/dev/").filter(|name| name.starts_with(is_hole))?;
    ask("overwrite a device whose name is known only at run time")
}

pub(super) fn judge(call: &Call) -> Option<Finding> {
    let Call { program, words, .. } = *call;
    let has = |list: &str| words.iter().any(|word| among(word, list));
    let options = || Options::read(words, "");
    let verb = match program {
        _ if program.starts_with("mkfs") || program.starts_with("newfs") => "format",
        "mke2fs" | "mkdosfs" | "mkntfs" | "mkswap" | "pvcreate" => "format",
        "cryptsetup" if has("luksFormat luksErase erase") => "format",
        "nvme" if has("format sanitize") => "format",
        "wipefs" if options().has("-a -o --all --offset") && !options().has("-n --no-act") => {
            "wipe"
        }
        "blkdiscard" | "wipe" | "nwipe" | "pvremove" => "wipe",
        "badblocks" if options().has("-w") => "wipe",
        "hdparm" if has("--security-erase --security-erase-enhanced") => "wipe",
        "mdadm" if has("--zero-superblock --create -C") => "wipe",
        "sgdisk" if options().has("-Z -z -o -d --zap-all --clear --delete") => "repartition",
        "parted" if has("mklabel mktable rm mkpart") => "repartition",
        "fdisk" | "sfdisk" | "gdisk" | "cfdisk"
            if !options().has("-l -d -J -s --list --dump --json") =>
        {
            "repartition"
        }
        "diskutil" => {
            let verb = words.first()?.to_ascii_lowercase();
            let erases = verb.contains("erase")
                || among(&verb, "zerodisk randomdisk partitiondisk reformat");
            return deny(format!("erase the disk {}", named(words.last()?))).filter(|_| erases);
        }
        "lvremove" | "vgremove" => {
            return deny(format!("destroy the volume {}", named(options().operands.first()?)));
        }
        "zpool" | "zfs" if words.first()? == "destroy" && !options().has("-n") => {
            let name = words.last().filter(|name| !name.contains('@'))?;
            return deny(format!("destroy {} and all the data in it", named(name)));
        }
        _ => return None,
    };
    worst(options().operands.iter().map(|operand| {
        let path = call.site.resolve(operand);
        if path.starts_with("/dev/") && !path.starts_with("/dev/shm/") {
            deny(format!("{verb} the disk {}", named(&path)))
        } else {
            ask(format!("{verb} a disk whose name is known only at run time"))
                .filter(|_| operand.chars().eq([UNSET]))
        }
    }))
}
