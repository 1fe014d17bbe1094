//! The examples as each release shipped them, compiled against today's library. They are never edited: if one no longer
//! compiles, neither does somebody's program.
#![allow(warnings, clippy::all)]

#[rustfmt::skip]
mod v0_1 {
    mod audit;
    mod compare;
    mod custom_check;
    mod custom_engine;
    mod events;
    mod tokens;
}
