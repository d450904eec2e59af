//! The admin port, and the commands that control a running server through it.

mod port;
