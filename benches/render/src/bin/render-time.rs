//! Prints the seconds of one rendering by each engine.

struct Timer(rig::Race<'static>);

impl render::Meter for Timer {
    fn measure(&mut self, name: &str, render: impl Fn() -> String + 'static) -> String {
        self.0.add(name, render)
    }
}

fn main() {
    let mut timer = Timer(rig::Race::default());
    render::measure_all(&mut timer);
    timer.0.run();
}
