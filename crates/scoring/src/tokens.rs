//! When a claimed design token matches the true one.
