//! The reasoning that open models put before their answer, in each of its spellings.

/// What opens a block of reasoning, and what closes it.
const BLOCKS: [(&str, &str); 11] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
    ("<|channel|>final<|message|>", ""),
];

/// What a text starts with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// No reasoning.
    Answer,
    /// A part of an opening tag, perhaps.
    Undecided,
    /// Reasoning.
    Block {
        /// The tag that the text starts with.
        opening: &'static str,
        /// The tag that ends the reasoning.
        closing: &'static str,
    },
}

/// What `text`, which may yet grow, starts with.
pub fn start(text: &str) -> Start {
    match BLOCKS.into_iter().find(|(opening, _)| text.starts_with(opening)) {
        Some((opening, closing)) => Start::Block { opening, closing },
        None if BLOCKS.iter().any(|(opening, _)| opening.starts_with(text)) => Start::Undecided,
        None => Start::Answer,
    }
}

/// `answer` without one leading block of reasoning, or `None` if that is never closed.
pub fn after_block(answer: &str) -> Option<&str> {
    let text = answer.trim_start();
    match start(text) {
        Start::Block { opening, closing } => Some(text[opening.len()..].split_once(closing)?.1),
        Start::Answer | Start::Undecided => Some(answer),
    }
}

/// A closing tag that nothing opened, as when the model's template did, and what follows it.
/// A tag that is quoted, or stands within a sentence or a code fence, is text.
pub fn after_unopened(answer: &str) -> Option<(&'static str, &str)> {
    // gpt-oss, from a server that leaves out the special tokens.
    const PLAIN: &str = "assistantfinal";
    let answer = answer.trim_start();
    if answer.starts_with("analysis")
        && let Some((_, rest)) = answer.split_once(PLAIN)
    {
        return Some((PLAIN, rest));
    }
    // Most answers have no tag, and this spares them a search for each.
    if !answer.contains('>') && !answer.contains('▷') && !answer.contains("[/") {
        return None;
    }
    let found = |(opening, closing): (&'static str, &'static str)| {
        Some((answer.find(closing)?, opening, closing))
    };
    let closed = BLOCKS.into_iter().filter(|(_, closing)| !closing.is_empty());
    let (at, opening, closing) = closed.filter_map(found).min()?;
    let (before, after) = (&answer[..at], &answer[at + closing.len()..]);
    let is_quoted = before.ends_with(['`', '"', '\'']) && after.starts_with(['`', '"', '\'']);
    let is_in_sentence =
        before.ends_with(' ') && !after.trim_start_matches([' ', '\r']).starts_with('\n');
    let is_text = is_quoted || is_in_sentence || before.matches("```").count() % 2 == 1;
    let is_opened = before.contains(opening) || start(answer) != Start::Answer;
    (!is_text && !is_opened).then_some((closing, after))
}
