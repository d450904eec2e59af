//! Bodies, colliders and ray casts.
