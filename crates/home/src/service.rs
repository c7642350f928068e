//! The user's service that starts a home's daemon at login. Each home has its own.

use std::{ffi::OsStr, path::Path};

use flowsmith_failure::Result;
use flowsmith_host::{Env, Service};
use flowsmith_protocol::{method::ServiceView, rpc::Error};

use crate::Paths;

/// What a service needs of the environment to find the same files. Nothing else of it is stored.
const PLACES: [&str; 3] = ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "FLOWSMITH_MODEL_DIR"];

fn is_usual(paths: &Paths) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or(path.into());
    real(&paths.home) != real(&paths.settings)
}

pub fn find(paths: &Paths, env: &Env) -> Option<Service> {
    if is_usual(paths) {
        return Service::named("flowsmith", env);
    }
    let mark = paths.clone().resolved().unwrap_or_else(|_| paths.clone()).mark();
    Service::named(&format!("flowsmith-{}", &mark[..8]), env)
}

pub fn view(paths: &Paths, env: &Env) -> ServiceView {
    let path = find(paths, env).map(|service| service.path);
    ServiceView { installed: path.as_ref().is_some_and(|path| path.is_file()), path }
}

/// The text of the service's file. `program` is this binary.
pub fn definition(service: &Service, program: &Path, paths: &Paths, env: &Env) -> Result<String> {
    let text = |path: &OsStr| {
        let text = path.to_str().filter(|text| !text.contains(char::is_control));
        text.map(String::from).ok_or_else(|| {
            Error::refused(format!("a service's file cannot hold the path {path:?}"))
                .hint("Move it to a path that is plain text on one line.")
        })
    };
    let home = (!is_usual(paths)).then_some(("FLOWSMITH_HOME", paths.home.as_os_str()));
    let places = PLACES.into_iter().filter_map(|it| Some((it, &**env.get(OsStr::new(it))?)));
    let variables = home.into_iter().chain(places).map(|(name, path)| Ok((name, text(path)?)));
    let variables: Vec<_> = variables.collect::<Result<_>>()?;
    let program = text(program.as_os_str())?;
    Ok(service.definition("Flowsmith's daemon", &[&program, "daemon", "run"], &variables))
}
