mod assets;
mod import;
mod market;
mod meters;
mod real;
mod scratch;
