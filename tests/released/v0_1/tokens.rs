//! Prints a site's accent colour and its Tailwind theme: `cargo run --example tokens -- TARGET`.

use sitegauge::tokens::{Format, tokens};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let report = tokens(std::env::args().nth(1).ok_or("name a URL, a file or a folder")?).await?;
    if let Some(accent) = &report.tokens.accent {
        eprintln!("The accent is {}: it {}.", accent.value, accent.reason);
    }
    print!("{}", report.render(Format::Tailwind));
    Ok(())
}
