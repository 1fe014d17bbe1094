//! Does a page look as it should, and which line is to blame?
