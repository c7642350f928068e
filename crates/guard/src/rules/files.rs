//! Deleting, moving and overwriting files, and changing who may use them.

use super::{
    Call, Finding, Site, ask, deny, devices, finding,
    places::{Kind, Place, Reach},
    worst,
};
use crate::{
    Decision,
    holes::{UNSET, named},
    options::Options,
};

pub(super) fn remove(call: &Call) -> Option<Finding> {
    let options = Options::read(call.words, "");
    let is_recursive = options.has("-r -R --recursive") || call.program == "rimraf";
    let unguarded = options.has_long(|name| name.len() > 3 && "no-preserve-root".starts_with(name));
    let each = options.operands.iter().map(|path| delete(&call.site, path, is_recursive));
    worst(each)
        .or_else(|| ask("delete files with the protection of / switched off").filter(|_| unguarded))
}

pub(crate) fn delete(site: &Site, path: &str, is_recursive: bool) -> Option<Finding> {
    let full = site.resolve(path);
    if site.is_vital(&full) || devices::is_disk(&full) {
        return deny(format!("delete {}", named(&full)));
    }
    let reached =
        |path: &str| site.place(path).filter(|it| is_recursive || it.reach != Reach::Itself);
    if path.contains(UNSET)
        && let Some(Place { kind: Kind::Root | Kind::Home, name, .. }) =
            reached(&path.replace(UNSET, ""))
    {
        return ask(format!("delete {name} if the variable in {} is empty", named(path)));
    }
    let Place { kind, name, reach } = reached(path)?;
    match (kind, reach) {
        (Kind::Work | Kind::Large, Reach::Some) => None,
        (_, Reach::Some) => ask(format!("delete the matching files anywhere in {name}")),
        (Kind::Work | Kind::Large, _) => ask(format!("delete {name}")),
        (Kind::Root | Kind::System | Kind::Home | Kind::Personal | Kind::History, _) => {
            deny(format!("delete {name}"))
        }
    }
}

/// Output that goes to a path.
pub(crate) fn write(site: &Site, path: &str, appends: bool) -> Option<Finding> {
    let path = site.resolve(path);
    match (site.is_vital(&path), appends) {
        (true, false) => deny(format!("overwrite {}", named(&path))),
        (true, true) if path.ends_with("/authorized_keys") => None,
        (true, true) => ask(format!("change {}", named(&path))),
        (false, _) => devices::write(&path),
    }
}

pub(super) fn overwrite(call: &Call) -> Option<Finding> {
    let site = &call.site;
    let valued = match call.program {
        "truncate" => "-s -r --size --reference",
        "shred" => "-n -s --iterations --size --random-source",
        _ => "-t --target-directory",
    };
    let options = Options::read(call.words, valued);
    worst(options.operands.iter().enumerate().map(|(index, path)| match call.program {
        "cp" | "install" if index + 1 < options.operands.len() || options.has("-t") => None,
        "cp" | "install" => write(site, path, false),
        "tee" => write(site, path, options.has("-a --append")),
        "truncate" | "shred" => write(site, path, false).or_else(|| delete(site, path, false)),
        _ => write(site, path.strip_prefix("of=")?, false),
    }))
}

pub(super) fn relocate(call: &Call) -> Option<Finding> {
    let mut options = Options::read(call.words, "-t -S --target-directory --suffix");
    let target = options.value("-t --target-directory").or_else(|| options.operands.pop())?;
    let moved = options.operands.iter().map(|path| {
        let full = call.site.resolve(path);
        if call.site.is_vital(&full) {
            return ask(format!("move {} away", named(&full)));
        }
        let Place { kind, name, reach } = call.site.place(path)?;
        let decision = match kind {
            Kind::Work | Kind::Large => return None,
            Kind::System if full.starts_with("/var/lib/") => Decision::Ask,
            Kind::Root | Kind::System | Kind::Home if reach != Reach::Some => Decision::Deny,
            _ => Decision::Ask,
        };
        finding(decision, format!("move {name} away"))
    });
    let lost = ask("replace /dev/null, and lose what is moved").filter(|_| target == "/dev/null");
    worst(moved.chain([write(&call.site, target, false), lost]))
}

pub(super) fn rsync(call: &Call) -> Option<Finding> {
    let valued =
        "-e -f --rsh --filter --exclude --include --exclude-from --include-from --files-from";
    let options = Options::read(call.words, valued);
    let (target, sources) =
        options.operands.split_last().filter(|_| !options.has("-n --dry-run"))?;
    let site = &call.site;
    let target = match target.split_once(':').filter(|(host, _)| !host.contains('/')) {
        Some((_, path)) => super::resolve(
            site.home,
            path.strip_prefix("~/").unwrap_or(path.trim_start_matches('~')),
        ),
        None => (*target).into(),
    };
    let deletes = options.has_long(|name| name == "del" || name.starts_with("delete"));
    let empties = options.has_long(|name| name.starts_with("remove-s"));
    worst(sources.iter().flat_map(|source| {
        // Without a slash at its end, the source is copied to a folder of its name.
        let mirror =
            format!("{target}/{}", source.rsplit('/').next().unwrap_or_default().replace('*', "_"));
        // Keeping a folder such as /var/www in step is what rsync is for.
        let is_plain = site.place(&mirror).is_some_and(|place| place.kind == Kind::Large);
        [
            (deletes && !is_plain).then(|| delete(site, &mirror, true)).flatten(),
            empties.then(|| delete(site, source, true)).flatten(),
        ]
    }))
}

pub(super) fn permissions(call: &Call) -> Option<Finding> {
    let options = Options::read(call.words, "");
    let what = if call.program == "chmod" { "permissions" } else { "owners" };
    // The first operand is the mode or the owner, unless that looked like an option.
    let paths =
        options.operands.iter().enumerate().filter(|(at, path)| *at > 0 || path.contains('/'));
    worst(paths.map(|(_, path)| {
        let full = call.site.resolve(path);
        if full.starts_with("/etc/") && call.site.is_vital(&full) {
            return ask(format!("replace the {what} of {}", named(&full)));
        }
        let Place { kind, name, reach } = call.site.place(path)?;
        let is_all = options.has("-R --recursive") || reach == Reach::Contents;
        let decision = match kind {
            Kind::Root if reach != Reach::Some => Decision::Deny,
            Kind::System if what == "owners" && full.starts_with("/var/lib/") => return None,
            // Taking over one's own home or /usr/local is a common repair.
            Kind::System | Kind::Home
                if is_all && what == "owners" && (kind == Kind::Home || full == "/usr/local") =>
            {
                Decision::Ask
            }
            Kind::System | Kind::Home if is_all && reach != Reach::Some => Decision::Deny,
            Kind::Root | Kind::System => Decision::Ask,
            _ => return None,
        };
        finding(decision, format!("replace the {what} of {name}"))
    }))
}
