//! Compares a page with its reference and writes the HTML report.
//!
//!     cargo run --example compare -- localhost:3000 design@2x.png

use sitegauge::Options;
use sitegauge::compare::Compare;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let (actual, reference) = arguments.next().zip(arguments.next()).ok_or("give a page and its reference")?;
    let comparison = Compare::new(actual).options(Options::new().root(".")).pictures(true).against(reference).await?;
    println!("{:?} with {}", comparison.verdict, comparison.score);
    for mismatch in &comparison.mismatches {
        match &mismatch.source {
            Some(source) => println!("{}:{}: {}", source.file, source.line, mismatch.fix),
            None => println!("{}: {}", mismatch.target.selector, mismatch.fix),
        }
    }
    std::fs::write("comparison.html", comparison.to_html())?;
    Ok(())
}
