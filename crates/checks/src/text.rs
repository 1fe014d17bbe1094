//! Can the text be read?

family!(contrast);
