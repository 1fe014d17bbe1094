//! The reports commands.

use crate::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {}

pub async fn run(command: Command, _context: &Context) -> Outcome {
    match command {}
}
