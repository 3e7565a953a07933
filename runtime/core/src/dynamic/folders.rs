//! The spans and mentions that name the folder of a skill or a plugin, which is known only later.

use std::ops::Range;

use super::{DynamicContext, Mention};
use crate::spec::Resources;

/// The placeholder for a folder that `text` starts with.
pub(crate) fn folder_mark(text: &str) -> Option<&'static str> {
    [Resources::SKILL_DIR, Resources::PLUGIN_ROOT].into_iter().find(|mark| text.starts_with(mark))
}

impl Mention {
    /// Whether it means one file of a skill or a plugin, and is no pattern such as `…/<topic>.md`.
    #[doc(hidden)]
    pub fn is_own_file(&self) -> bool {
        let rest = folder_mark(&self.name).map(|mark| &self.name[mark.len()..]);
        self.folder.is_some() && rest.is_some_and(|rest| !rest.contains(['<', '{', '[', '*']))
    }

    /// Whether it still has the placeholder for its folder.
    #[doc(hidden)]
    pub fn lacks_folder(&self) -> bool {
        self.folder.as_deref().and_then(folder_mark).is_some()
    }
}

impl DynamicContext {
    /// Whether it needs the command's files to be in a folder.
    #[doc(hidden)]
    pub fn names_folder(&self) -> bool {
        self.spans.iter().any(|span| !span.unknown_folders.is_empty())
            || self.mentions.iter().any(|mention| mention.folder.is_some())
    }

    /// Says that the command's files are below `root`.
    #[doc(hidden)]
    pub fn fill_folders(&mut self, resources: &Resources, root: &str) {
        for span in &mut self.spans {
            for index in span.unknown_folders.drain(..) {
                span.parameters[index] = resources.fill(&span.parameters[index], root);
            }
        }
        for folder in self.mentions.iter_mut().filter_map(|mention| mention.folder.as_mut()) {
            *folder = resources.fill(folder, root);
        }
    }

    /// Moves the spans, as `length` bytes have replaced `edit` in what is now `text`.
    pub(crate) fn follow_edit(&mut self, edit: Range<usize>, length: usize, text: &str) {
        let after = self.spans.partition_point(|span| span.range.end <= edit.start);
        for span in &mut self.spans[after..] {
            span.range.end = span.range.end + length - edit.len();
            if span.range.start >= edit.end {
                span.range.start = span.range.start + length - edit.len();
            } else {
                span.written = text[span.range.clone()].to_owned();
            }
        }
    }
}
