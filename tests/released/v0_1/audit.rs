//! An audit in a few lines: `cargo run --example audit -- localhost:3000`.

#[tokio::main]
async fn main() -> Result<(), sitegauge::Error> {
    let target =
        std::env::args().nth(1).unwrap_or_else(|| concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demo-site").into());
    let report = sitegauge::audit(target).await?;
    for failure in report.failures() {
        let label = failure.target.as_ref().map_or("the page", |target| &target.label);
        println!("{}: {label:?}: {}", failure.check, failure.actual.escape_debug());
    }
    Ok(())
}
