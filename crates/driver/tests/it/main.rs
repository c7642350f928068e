mod caller;
mod conformance;
mod fake;
mod faults;
mod pool;
mod setup;
