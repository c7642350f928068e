//! Named points at which a debug build can be made to die, for the recovery tests.

use std::ffi::OsStr;

use flowsmith_host::Env;

/// Dies at once if `FLOWSMITH_CRASH_AT` is `KIND.MOMENT`. The moments of an effect are `requested`, `performed`
/// (its result is not yet committed) and `recorded`.
pub(crate) fn point(env: &Env, kind: &str, moment: &str) {
    if cfg!(debug_assertions)
        && env
            .get(OsStr::new("FLOWSMITH_CRASH_AT"))
            .is_some_and(|at| *at == *format!("{kind}.{moment}"))
    {
        std::process::exit(137);
    }
}
