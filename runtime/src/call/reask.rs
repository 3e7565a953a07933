//! Whether an answer that broke its contract goes back to the model, and with which words.

use include_commands_core::contract::ContractErrorKind as Fault;
use include_commands_core::spec::{Format, Role};

use crate::ChatMessage;

/// Where a call stands when an answer has broken its contract.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Standing {
    /// How often the call has asked again.
    pub reasked: u32,
    /// `[output] reask`.
    pub reask: Option<u32>,
    pub is_program: bool,
    pub is_transcription: bool,
    /// Whether the token limit ended the answer, which `allow_truncated` lets be checked.
    pub is_cut_off: bool,
    pub has_shown: bool,
}

pub(super) fn should_reask(fault: &Fault, standing: Standing) -> bool {
    let can_be_corrected = matches!(
        fault,
        Fault::NotJson(_)
            | Fault::Ambiguous(_)
            | Fault::Schema(_)
            | Fault::TooManyLines { .. }
            | Fault::NothingAt(_)
    );
    // A program that ran may have changed things.
    let allowed = standing.reask.unwrap_or(if standing.is_program { 0 } else { 1 });
    let is_ruled_out = standing.is_transcription || standing.is_cut_off || standing.has_shown;
    can_be_corrected && !is_ruled_out && standing.reasked < allowed
}

/// The model's answer, and the reply to it.
pub(super) fn correction(answer: &str, fault: &Fault, format: Format) -> [ChatMessage<'static>; 2] {
    let problem = match fault {
        Fault::TooManyLines { lines, max } => {
            format!("it has {lines} lines, and the most that are allowed is {max}")
        }
        other => other.to_string(),
    };
    let wanted = if format == Format::Json { "JSON" } else { "answer" };
    let reply = format!(
        "That cannot be used, because {problem}\n\nGive the whole corrected {wanted}, and nothing else."
    );
    [ChatMessage::new(Role::Assistant, answer.to_owned()), ChatMessage::new(Role::User, reply)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fault_that_the_model_can_correct_goes_back() {
        let cases = [
            (Fault::NotJson(String::new()), true),
            (Fault::Ambiguous(String::new()), true),
            (Fault::Schema(Vec::new()), true),
            (Fault::TooManyLines { lines: 2, max: 1 }, true),
            (Fault::NothingAt(String::new()), true),
            (Fault::Empty, false),
            (Fault::OnlyReasoning { truncated: false }, false),
            (Fault::Refused(String::new()), false),
            (Fault::Filtered, false),
            (Fault::Truncated, false),
            (Fault::Unfinished(String::new()), false),
        ];
        for (fault, expected) in cases {
            assert_eq!(should_reask(&fault, Standing::default()), expected, "{fault:?}");
        }
    }

    #[test]
    fn the_standing_limits_it() {
        let usual = Standing::default();
        let eager = Standing { reask: Some(3), ..usual };
        let cases = [
            (Standing { reasked: 1, ..usual }, false),
            (Standing { reask: Some(0), ..usual }, false),
            (Standing { reasked: 2, ..eager }, true),
            (Standing { reasked: 3, ..eager }, false),
            (Standing { is_program: true, ..usual }, false),
            (Standing { is_program: true, ..eager }, true),
            (Standing { is_transcription: true, ..eager }, false),
            (Standing { is_cut_off: true, ..eager }, false),
            (Standing { has_shown: true, ..eager }, false),
        ];
        for (standing, expected) in cases {
            let fault = Fault::Schema(Vec::new());
            assert_eq!(should_reask(&fault, standing), expected, "{standing:?}");
        }
    }
}
