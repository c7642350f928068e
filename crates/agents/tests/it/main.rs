mod cases;
mod recordings;
mod replay;
mod show;
