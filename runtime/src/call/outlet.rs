//! Where the events of a call go.

use super::config::Observer;
use super::event::Event;
use super::stream_filter::StreamFilter;

pub(crate) struct Outlet<'a, L> {
    /// The caller of this one call.
    listener: L,
    observers: &'a [Observer],
    #[cfg(feature = "tracing")]
    trace: super::trace::Trace,
    pub(super) filter: StreamFilter,
    pub(super) warnings: Vec<String>,
}

impl<'a, L: FnMut(&Event<'_>)> Outlet<'a, L> {
    pub(super) fn new(listener: L, observers: &'a [Observer]) -> Self {
        Self {
            listener,
            observers,
            #[cfg(feature = "tracing")]
            trace: super::trace::Trace::default(),
            filter: StreamFilter::default(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn tell(&mut self, event: Event<'_>) {
        #[cfg(feature = "tracing")]
        self.trace.record(&event);
        (self.listener)(&event);
        self.observers.iter().for_each(|observer| observer(&event));
    }

    pub(super) fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.tell(Event::Warning(&warning));
            self.warnings.push(warning);
        }
    }

    /// Whether the caller has seen a part of the answer.
    pub(super) fn has_shown(&self) -> bool {
        !self.filter.shown().is_empty()
    }

    /// Takes the answer as far as it has come, and shows what is new in it.
    pub fn show(&mut self, so_far: &str) {
        if let Some(fresh) = self.filter.fresh(so_far) {
            self.tell(Event::Text(fresh));
        }
    }
}
