//! Can the text be read?

pub mod blocks;

family!(contrast, size, line_length, reading_level);
