//! Login, capabilities and viewer messages.
