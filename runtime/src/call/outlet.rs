//! Where the events of a call go.

use include_commands_core::contract::Checked;

use super::config::Observer;
use super::event::Event;
use super::partial::PartialJson;
use super::stream_filter::StreamFilter;
use crate::Json;
use crate::backend::Progress;

pub(crate) struct Outlet<'a, L> {
    /// The caller of this one call.
    listener: L,
    observers: &'a [Observer],
    #[cfg(feature = "tracing")]
    trace: super::trace::Trace,
    pub(super) filter: StreamFilter,
    /// Set if the caller is shown a growing value in place of the text.
    pub(super) partial: Option<PartialJson>,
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
            partial: None,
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

    /// For the caller alone, since `Done` is the last that observers get.
    pub(super) fn warn_after_end(&mut self, warning: &str) {
        (self.listener)(&Event::Warning(warning));
    }

    /// Whether the caller has seen a part of the answer.
    pub(super) fn has_shown(&self) -> bool {
        match &self.partial {
            Some(partial) => partial.value().is_some(),
            None => !self.filter.shown().is_empty(),
        }
    }

    pub fn show(&mut self, progress: Progress<'_>) {
        match progress {
            Progress::Text(so_far) => self.show_text(so_far),
            Progress::Stderr(text) => self.tell(Event::Stderr(text)),
        }
    }

    /// Takes the answer as far as it has come, and shows what is new in it.
    fn show_text(&mut self, so_far: &str) {
        let Some(fresh) = self.filter.fresh(so_far) else { return };
        let Some(mut partial) = self.partial.take() else { return self.tell(Event::Text(fresh)) };
        if let Some(value) = partial.feed(fresh) {
            self.tell(Event::Partial(value));
        }
        self.partial = Some(partial);
    }

    /// Shows what is still missing of the checked text.
    pub(super) fn finish_text(&mut self, checked: &Checked) {
        match checked.text.strip_prefix(self.filter.shown()) {
            Some("") => {}
            Some(rest) => self.tell(Event::Text(rest)),
            None => self.warn(
                "the streamed text had more than the answer, such as reasoning with no opening tag"
                    .to_owned(),
            ),
        }
    }

    /// Shows the checked value, unless that was the last to be shown.
    pub(super) fn finish_value(&mut self, checked: &Checked) {
        let Some(value) = &checked.json else {
            return self.tell(Event::Partial(&Json::from(&*checked.text)));
        };
        if self.partial.as_ref().and_then(PartialJson::value) != Some(value) {
            self.tell(Event::Partial(value));
        }
    }
}
