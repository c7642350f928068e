mod designs;
mod flow;
mod landing;
mod loading;
mod properties;
mod sim;
mod world;
