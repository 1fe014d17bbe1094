//! Lists a page's analytics events and what fires them: `cargo run --example events -- TARGET`.

use sitegauge::events::events;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let report = events(std::env::args().nth(1).ok_or("name a URL, a file or a folder")?).await?;
    for event in &report.events {
        let labels: Vec<&String> = event.elements.iter().map(|control| &control.target.label).collect();
        println!("{:?} from {labels:?}", event.name);
    }
    for event in &report.ambiguous {
        println!("{:?} is ambiguous: {:?}", event.name, event.reasons);
    }
    println!("{}", report.summary());
    Ok(())
}
