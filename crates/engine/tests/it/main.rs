mod designs;
mod flow;
mod landing;
mod loading;
mod properties;
mod sessions;
mod sim;
mod world;
