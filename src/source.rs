//! Traces a computed style to the file and line that declare it.
