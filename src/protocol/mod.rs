//! Pure codecs for what viewers and grids send.
