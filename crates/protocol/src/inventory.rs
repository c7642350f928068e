//! What the agent CLIs already have: skills, commands, rules, sessions, MCP servers and plugins.
