//! Links a release for Linux at a fixed address.
//!
//! A hook starts this program for every tool call. Relocating its hundred thousand pointers would take most of the time.

fn main() {
    let is = |name, value: &str| std::env::var(name).is_ok_and(|it| it == value);
    if is("PROFILE", "release")
        && is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
