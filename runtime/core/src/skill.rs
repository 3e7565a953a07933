//! A skill's prompt for each of its readers: an agent is told where the files are, and a chat model
//! gets those that it links to.

use std::ops::Range;
use std::sync::Arc;

use crate::prompt::Filled;
use crate::render::{Scope, fill};
use crate::spec::{Piece, Resources, Role};
use crate::{Rendered, Turn};

impl Scope<'_> {
    /// Where the command's own text names a folder. The same letters in an argument are text.
    #[cold]
    pub(crate) fn folder_marks(self, body: &[Piece]) -> Vec<Range<usize>> {
        let (mut marks, mut offset) = (Vec::new(), 0);
        for piece in body {
            let Piece::Text(text) = piece else {
                offset += fill((self, std::slice::from_ref(piece)), "".into()).len();
                continue;
            };
            for name in [Resources::SKILL_DIR, Resources::PLUGIN_ROOT] {
                let starts = text.match_indices(name).map(|(at, _)| offset + at);
                marks.extend(starts.map(|start| start..start + name.len()));
            }
            offset += text.len();
        }
        marks.sort_by_key(|mark| mark.start);
        marks
    }
}

impl Rendered {
    /// The prompt as a chat model gets it, if it is of a skill that links to Markdown files. The
    /// clients do this themselves, so call it only to send the messages in a way of your own.
    pub fn with_linked_files(&self) -> Option<Self> {
        let linked = &*self.spec.resources()?.linked;
        let mut prompt = (!linked.is_empty()).then(|| self.clone())?;
        let first_turn = prompt.lead.iter_mut().find_map(|filled| match filled {
            Filled::Earlier(turn) if turn.message().role == Role::User => Some(turn),
            _ => None,
        });
        // In a follow-up, the skill's own text is the first turn.
        match first_turn.filter(|_| self.folder_marks().is_none()) {
            Some(turn) => {
                let media = turn.message().media.into();
                *turn = Turn::user(turn.text().to_owned() + linked).with_media(media);
            }
            None => prompt.text += linked,
        }
        Some(prompt)
    }

    /// The prompt for an agent that finds the command's files below `root`.
    #[doc(hidden)]
    pub fn with_files_in(&self, root: &str) -> Self {
        let mut prompt = self.clone();
        // No program is sent images, whose places would move.
        let Some(resources) = self.spec.resources().filter(|_| self.media().is_empty()) else {
            return prompt;
        };
        for mark in self.folder_marks().unwrap_or_default().iter().rev() {
            prompt.replace(mark.clone(), &resources.fill(&self.text[mark.clone()], root));
        }
        prompt.fill_earlier_turns(resources, root);
        if let Some(files) = &mut prompt.files {
            Arc::make_mut(files).context.fill_folders(resources, root);
        }
        if let Some(folder) = resources.skill_dir_in(root) {
            prompt.replace(0..0, &format!("Base directory for this skill: {folder}\n\n"));
        }
        prompt
    }

    /// A stored turn has no marks, so the command's own text is found in it by its wording.
    fn fill_earlier_turns(&mut self, resources: &Resources, root: &str) {
        for piece in self.spec.body.iter() {
            let Piece::Text(written) = piece else { continue };
            let filled = resources.fill(written, root);
            if filled == **written {
                continue;
            }
            for earlier in &mut self.lead {
                if let Filled::Earlier(turn) = earlier
                    && turn.role() == Role::User
                    && turn.media().is_empty()
                {
                    *turn = Turn::user(turn.text().replace(&**written, &filled));
                }
            }
        }
    }

    fn replace(&mut self, range: Range<usize>, text: &str) {
        self.text.replace_range(range.clone(), text);
        if let Some(files) = &mut self.files {
            Arc::make_mut(files).context.follow_edit(range, text.len(), &self.text);
        }
    }

    fn folder_marks(&self) -> Option<&[Range<usize>]> {
        self.files.as_ref()?.folder_marks.as_deref()
    }
}
