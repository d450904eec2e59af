//! The event loop, circuits and HTTP.
