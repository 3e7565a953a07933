//! Puts what was gathered into a message.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::DynamicContext;
use crate::{Content, Placed, Prompt, Rendered};

/// What the spans and mentions of a [`DynamicContext`] gave, in their order.
#[derive(Debug, Default)]
pub struct Gathered {
    /// The output of each span.
    pub outputs: Vec<String>,
    /// The content of each mention that names something.
    pub files: Vec<Option<Content<'static>>>,
}

fn trimmed(output: &str) -> &str {
    output.trim_end_matches(['\n', '\r'])
}

impl Gathered {
    /// Where `marks` will be, but for those within a span.
    fn moved(&self, context: &DynamicContext, marks: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut spans = context.spans.iter().zip(&self.outputs).peekable();
        let (mut moved, mut added, mut removed) = (Vec::new(), 0, 0);
        for mark in marks {
            while let Some((span, output)) = spans.next_if(|(it, _)| it.range.end <= mark.start) {
                (added, removed) = (added + trimmed(output).len(), removed + span.range.len());
            }
            if spans.peek().is_none_or(|(span, _)| mark.end <= span.range.start) {
                moved.push(mark.start + added - removed..mark.end + added - removed);
            }
        }
        moved
    }

    /// `text` with the outputs in place of its spans, and then the files. Its own `media` follow the
    /// body, and so every span.
    pub fn splice(
        self,
        context: &DynamicContext,
        text: &str,
        media: &[Placed],
    ) -> Content<'static> {
        let (mut content, mut at) = (Content::default(), 0);
        for (span, output) in context.spans.iter().zip(&self.outputs) {
            content.push(&text[at..span.range.start]);
            content.push(trimmed(output));
            at = span.range.end;
        }
        let moved = |placed: &Placed| Placed::at(placed.range.start - at, placed.media.clone());
        content.push(Content { text: text[at..].into(), media: media.iter().map(moved).collect() });

        let mut added = HashSet::new();
        for (mention, file) in context.mentions.iter().zip(self.files) {
            let Some(file) = file.filter(|_| added.insert(&mention.name)) else { continue };
            let end = if file.text.ends_with('\n') { "</file>" } else { "\n</file>" };
            content.push(format!("\n\n<file name={:?}>\n", mention.name));
            content.push(file);
            content.push(end);
        }
        content
    }

    /// The same for a prompt, which then has no dynamic context left.
    pub fn apply(self, prompt: Rendered) -> Rendered {
        if prompt.dynamic_context().is_empty() {
            return prompt;
        }
        let marks = prompt.files.as_ref().and_then(|files| files.folder_marks.as_deref());
        let marks = marks.map(|marks| self.moved(prompt.dynamic_context(), marks));
        let content = self.splice(prompt.dynamic_context(), prompt.text(), prompt.media());
        let mut prompt = prompt.keep_as_written();
        let files = Arc::make_mut(prompt.files.get_or_insert_default());
        (files.media, files.folder_marks) = (content.media, marks);
        Rendered { text: content.text.into_owned(), ..prompt }
    }
}

impl Rendered {
    /// The shell spans and file mentions that have not been resolved. A client does not send these to
    /// a chat model.
    pub fn dynamic_context(&self) -> &DynamicContext {
        self.files.as_deref().map_or(DynamicContext::NONE, |files| &files.context)
    }

    /// Makes its shell spans and file mentions plain text, which any model may be sent.
    #[must_use]
    pub fn keep_as_written(mut self) -> Self {
        if let Some(files) = &mut self.files {
            Arc::make_mut(files).context = DynamicContext::default();
        }
        self
    }
}

impl<T> Prompt<T> {
    /// Makes its shell spans and file mentions plain text, which any model may be sent.
    #[must_use]
    pub fn keep_as_written(self) -> Self {
        self.rendered.keep_as_written().into()
    }
}

impl<T> From<Prompt<T>> for Rendered {
    fn from(prompt: Prompt<T>) -> Self {
        prompt.rendered
    }
}
