mod caller;
mod fake;
mod faults;
mod pool;
mod real;
