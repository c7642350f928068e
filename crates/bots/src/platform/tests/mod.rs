//! Each adapter against its platform's mock, and each mock against an SDK.

mod adapters;
mod sdks;

use flowsmith_testkit::chat::Chat;

/// Runs `test` for the three platforms at once, each on a thread with its name.
fn on_each(test: impl Fn(&str, Chat) + Sync) {
    std::thread::scope(|scope| {
        for name in Chat::PLATFORMS {
            let thread = std::thread::Builder::new().name(name.into());
            thread.spawn_scoped(scope, || test(name, Chat::start(name))).unwrap();
        }
    });
}
