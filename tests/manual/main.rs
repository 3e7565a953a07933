//! Runs each `rust` block of the manual. The suite starts it beside a server.

#![expect(unused, reason = "a block shows a value, and the reader's program would use it")]

include!(concat!(env!("OUT_DIR"), "/commands.rs"));

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    include!(concat!(env!("OUT_DIR"), "/blocks.rs"));
    Ok(())
}
