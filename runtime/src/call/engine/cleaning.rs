//! Takes out of an answer what its server should have: unopened reasoning, and text after a stop.

use include_commands_core::reasoning;
use include_commands_core::spec::Format;

use super::Call;
use crate::call::event::Event;
use crate::call::quirk::Quirk;
use crate::{Answer, Finish};

impl<L: FnMut(&Event<'_>)> Call<'_, L> {
    pub(super) fn clean(&self, answer: &mut Answer) {
        self.drop_unopened_reasoning(answer);
        self.cut_at_own_stop(answer);
    }

    /// `answer` in a form that reads the same in a call that knows none of this model's quirks.
    pub fn settled(&self, answer: Answer) -> Answer {
        let cleaned = |mut answer| {
            self.clean(&mut answer);
            answer
        };
        let once = cleaned(answer.clone());
        if cleaned(once.clone()) == once { once } else { answer }
    }

    /// A closing tag with no opening one ends reasoning, unless the answer is about that tag.
    fn drop_unopened_reasoning(&self, Answer { text, finish, .. }: &mut Answer) {
        let contract = &self.prompt.spec().settings.output;
        let is_open = self.plan.unopened_reasoning.is_some_and(|closing| !text.contains(closing));
        if contract.strip_reasoning && is_open && *finish == Finish::Truncated {
            *finish = Finish::OnlyReasoning { truncated: true };
        }
        let found = reasoning::after_unopened(text).filter(|_| contract.strip_reasoning);
        let Some((closing, rest)) = found else { return };
        let is_in_prompt = self.prompt.messages().iter().any(|it| it.content.contains(closing));
        let is_in_json = contract.format == Format::Json
            && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        if self.plan.unopened_reasoning == Some(closing) || !(is_in_prompt || is_in_json) {
            self.config.quirks.remember(&self.plan.target, Quirk::UnopenedReasoning(closing));
            *text = rest.to_owned();
        }
    }

    fn cut_at_own_stop(&self, answer: &mut Answer) {
        let stops =
            self.plan.own_stop.iter().flat_map(|stop| stop.iter()).filter(|it| !it.is_empty());
        let start =
            answer.text.len() - reasoning::after_block(&answer.text).unwrap_or_default().len();
        let Some(end) = stops.filter_map(|stop| answer.text[start..].find(&**stop)).min() else {
            return;
        };
        answer.text.truncate(start + end);
        if answer.finish == Finish::Truncated {
            answer.finish = Finish::Complete;
        }
    }
}
