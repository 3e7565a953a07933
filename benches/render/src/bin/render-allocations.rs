//! Prints the allocations of one rendering by each engine. Counting slows the allocator, so this
//! is a program of its own.

struct Counter;

impl render::Meter for Counter {
    fn measure(&mut self, name: &str, render: impl Fn() -> String + 'static) -> String {
        // An engine may learn its size, or fill a cache, in the first call.
        let mut text = render();
        println!("{name}\t{}", allocation_counter::measure(|| text = render()).count_total);
        text
    }
}

fn main() {
    render::measure_all(&mut Counter);
}
