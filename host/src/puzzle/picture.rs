//! A replay as a picture.

pub mod svg;
pub mod text;
