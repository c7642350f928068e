//! Narrows what a step's tier gives to what its permit allows.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use flowsmith_actions::{Proxy, line_to_add, resolve, scoped_paths};
use flowsmith_failure::{Explained, Result};
use flowsmith_host::{Access, Confined, Container, Env, Fence, Sandbox, real_path};
use flowsmith_protocol::{
    Capability::{self, FsRead, FsWrite, Net},
    Confinement, Permit, Tier,
    rpc::Error,
};

use crate::{
    Cell, Terms, Warden, Work, denial, is_refusal,
    limits::{Starts, require_enforced},
    placeholder::Placeholder,
    variable,
};

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub starts: Starts,
    pub permit: &'a Permit,
    /// Where its scopes begin.
    pub folder: &'a Path,
}

impl Step<'_> {
    fn paths(&self, capability: Capability, env: &Env) -> Option<Vec<PathBuf>> {
        scoped_paths(self.permit, capability, self.folder, env)
    }

    /// Whether the daemon's own methods would give it more than its permit does.
    pub fn is_narrowed(&self) -> bool {
        self.starts.limits(self.permit).iter().any(|it| *it != Net)
    }

    /// A scope that does not exist is a file if its name has an extension and no `/` after it.
    fn is_file(&self, real: &Path, env: &Env) -> bool {
        let mut entries = self.permit.0.get(&FsWrite).into_iter().flatten().flatten();
        real.extension().is_some()
            && !entries
                .any(|it| it.ends_with('/') && resolve(it.as_ref(), self.folder, env) == real)
    }
}

/// A cell, and what must last as long as its processes.
#[derive(Default)]
pub struct Hold {
    pub cell: Cell,
    permit: Permit,
    limits: Vec<Capability>,
    proxy: Option<Proxy>,
    _made: Vec<Placeholder>,
}

impl Warden<'_> {
    /// As [`Self::confine`], and within the step's permit.
    pub async fn hold(
        &self,
        work: &Work,
        step: Option<Step<'_>>,
        label: Confinement,
        env: &Env,
    ) -> Result<Hold> {
        let Some(step) = step else {
            return Ok(Hold { cell: self.confine(work, label, env).await?, ..Hold::default() });
        };
        self.require_label(work.tier, label).await?;
        let private = self.private_folder(work)?;
        let sandbox = self.sandbox_for(step.starts, work.tier, env, private.clone()).await?;
        let limits = step.starts.limits(step.permit);
        require_enforced("the step", &limits, sandbox.as_ref(), work.tier)?;
        let Some(sandbox) = sandbox else { return Ok(Hold::default()) };

        let is_container = matches!(sandbox, Sandbox::Docker(_));
        let writes = step.paths(FsWrite, env);
        let terms = Terms {
            tier: work.tier,
            is_whole: sandbox.is_whole(),
            shares: !is_container || writes.is_some(),
        };
        let (mut fence, mut variables) = self.fence(work, terms, env)?;
        let git_folders = self.git_folders(&work.repos).into_iter();
        let git_folders = git_folders.chain(work.folders.iter().map(|it| it.join(".git")));
        let git_folders = real(git_folders);
        let mut kept = vec![private.clone()];
        kept.extend(git_folders.iter().filter(|_| work.git).cloned());

        let mut made = Vec::new();
        if let Some(writes) = writes {
            for path in writes.iter().filter(|path| fence.access(path) == Access::Write) {
                made.push(Placeholder::new(path, step.is_file(path, env))?);
            }
            kept.extend(writes);
            fence.write_only(&kept);
            // The caches that we would have lent.
            variables.iter_mut().for_each(|(name, value)| *value = private.join(name).into());
        }
        if is_container {
            let own = real(work.folders.iter().chain(&work.visible).chain(&git_folders).cloned());
            let shown: Vec<_> = fence.writable().map(Into::into).chain(own).collect();
            fence.hide_but(&["/".into()], &shown);
        }
        if let Some(reads) = step.paths(FsRead, env).filter(|_| limits.contains(&FsRead)) {
            let home = variable(env, "HOME").filter(|home| home.parent().is_some());
            let tops = work.folders.iter().chain(&work.repos).chain(&git_folders).cloned();
            let tops = tops.chain(home.map(Into::into)).chain([self.paths.home.clone()]);
            kept.extend(reads);
            fence.hide_but(&real(tops), &kept);
            variables.iter_mut().for_each(|(name, value)| *value = private.join(name).into());
        }
        let proxy =
            limits.contains(&Net).then(|| behind_proxy(&mut fence, step.permit, &private, env));
        if is_container {
            // They would be the client's too, which may need its own.
            variables.clear();
        } else {
            variables.extend(super::room(&fence, &private, env));
        }
        let cell = Cell { confined: Some(Confined { sandbox, fence }), variables };
        Ok(Hold {
            cell,
            permit: step.permit.clone(),
            limits,
            proxy: proxy.transpose()?,
            _made: made,
        })
    }

    /// What an action itself may touch. Only a scope opens `/tmp` to it, and no tier opens more than a sandbox would.
    pub fn bounds(&self, work: &Work, permit: &Permit, env: &Env) -> Result<Fence> {
        let (tier, shares) = (work.tier.min(Tier::WorkspaceWrite), permit.scope(FsWrite).is_some());
        Ok(self.fence(work, Terms { tier, is_whole: true, shares }, env)?.0)
    }
}

fn real(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    paths.map(|path| real_path(&path)).collect()
}

/// Takes the network away, and leaves a way to a proxy that knows the permit.
fn behind_proxy(fence: &mut Fence, permit: &Permit, private: &Path, env: &Env) -> Result<Proxy> {
    let program = flowsmith_host::current_exe().explained()?;
    if program.starts_with("/proc") {
        return Err(Error::refused("Flowsmith's program was replaced while its daemon ran")
            .hint("Run `flowsmith daemon stop`, and resume the run."));
    }
    let socket = private.join("proxy.sock");
    let proxy = Proxy::on_socket(permit, env, &socket)?;
    if fence.access(&program) == Access::Hide {
        fence.set(Access::Read, &program);
    }
    fence.network = false;
    fence.forwarder = vec![program, "daemon".into(), "forward".into(), socket];
    Ok(proxy)
}

impl Hold {
    pub fn variables(&self) -> impl Iterator<Item = (OsString, OsString)> {
        self.cell.variables.iter().cloned()
    }

    pub fn container(&self) -> Option<&Container> {
        let Sandbox::Docker(container) = &self.cell.confined.as_ref()?.sandbox else { return None };
        Some(container)
    }

    /// What the proxy turned away, which a process need not take for a failure.
    pub fn refused(&self) -> Option<String> {
        let refused = self.proxy.as_ref()?.refused();
        let line = line_to_add(&self.permit, Net, Some(refused.first()?));
        Some(format!("The step's `net` does not allow {}. {line}", refused.join(", ")))
    }

    /// What would have let a failed process through, if its output looks like a denial.
    pub fn advice(&self, tier: Tier, output: &str) -> Option<String> {
        let confined = self.cell.confined.as_ref()?;
        let lower = output.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let is_refused = is_refusal(confined, output);
        let beyond = |capability| {
            let line = line_to_add(&self.permit, capability, Some("PATH"));
            format!("Flowsmith's sandbox holds this step to its `{capability}`. {line}")
        };
        if is_refused
            && tier != Tier::ReadOnly
            && self.limits.contains(&FsWrite)
            && !says(&[".git/"])
        {
            Some(beyond(FsWrite) + " A path outside its folder must be under `sandbox.write` too.")
        } else if self.limits.contains(&FsRead)
            && (is_refused || says(&["no such file", "not found", "nonexistent", "not permitted"]))
        {
            Some(beyond(FsRead))
        } else if self.proxy.is_some() && says(super::denial::OFFLINE) {
            Some("With a scope on `net`, a step's only way out is the proxy in `$https_proxy`. A program that cannot use it needs `needs: [net]`, or in a spell `capabilities: {net: []}`.".into())
        } else {
            denial(confined, tier, output).map(Into::into)
        }
    }
}
