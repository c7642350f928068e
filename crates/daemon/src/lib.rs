//! Authenticates, turns the loop, performs effects and serves sockets.
