//! The part of a growing answer that can be shown.

use include_commands_core::contract::END_THINK;
use include_commands_core::spec::Contract;

/// Gives an answer in parts that add up to the text that its contract will give.
#[derive(Default)]
pub(crate) struct Shown {
    /// How much of the answer has been looked at.
    seen: usize,
    /// Where the text that was given ends, once there is any.
    given: Option<usize>,
    is_reasoning: bool,
}

impl Shown {
    pub fn has_begun(&self) -> bool {
        self.given.is_some()
    }

    /// What is new in `answer`. Each byte is looked at a fixed number of times.
    pub fn fresh<'a>(
        &mut self,
        answer: &'a str,
        whole: bool,
        contract: &Contract,
    ) -> Option<&'a str> {
        let seen = std::mem::replace(&mut self.seen, answer.len());
        if !whole && answer[seen..].trim_start().is_empty() {
            return None;
        }
        if self.is_reasoning {
            let tail = &answer.as_bytes()[seen.saturating_sub(END_THINK.len())..];
            self.is_reasoning = !tail.windows(END_THINK.len()).any(|it| it == END_THINK.as_bytes());
        }
        let start = match self.given {
            Some(given) => given,
            None if self.is_reasoning => return None,
            None => {
                let visible = contract.visible(answer, whole);
                let is_past_tag = answer.trim_start().contains('>');
                self.is_reasoning =
                    visible.is_empty() && is_past_tag && !answer.contains(END_THINK);
                answer.len() - visible.len()
            }
        };
        let fresh = Some(answer[start..].trim_end()).filter(|fresh| !fresh.is_empty())?;
        self.given = Some(start + fresh.len());
        Some(fresh)
    }
}
