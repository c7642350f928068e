//! Starts and stops processes; all platform-specific code.
