//! One module for each command or group of commands.

pub mod audit;
pub mod audit_output;
pub mod checks;
pub mod compare;
pub mod events;
pub mod export;
pub mod init;
pub mod recheck;
pub mod reports;
pub mod tokens;
