//! Where Markdown has code, in which a `$` or a brace is less likely to be meant for us.

use super::report::Span;
use super::text::lines;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context<'a> {
    Prose,
    /// Between backticks, or in an indented block.
    Inline,
    /// In a fence, which opens with this language.
    Fence(&'a str),
}

/// The code of a body, in order.
pub(super) struct Code<'a> {
    regions: Vec<(Span, Context<'a>)>,
    /// Where the fences start that have a line `#!/…`.
    scripts: Vec<usize>,
}

impl<'a> Code<'a> {
    pub fn find(text: &'a str, body: Span) -> Self {
        let mut code = Self { regions: Vec::new(), scripts: Vec::new() };
        let mut open: Option<(usize, &str, &str)> = None;
        let mut may_be_block = true;
        for (span, line) in lines(text, body.clone()) {
            let is_indented = may_be_block && (line.starts_with("    ") || line.starts_with('\t'));
            may_be_block = is_indented || line.trim().is_empty();
            match (open, fence(line)) {
                (Some((start, opening, language)), Some((marks, "")))
                    if marks.starts_with(opening) =>
                {
                    code.regions.push((start..span.end, Context::Fence(language)));
                    open = None;
                }
                (Some((start, ..)), _) => {
                    code.scripts.extend(line.trim_start().starts_with("#!/").then_some(start))
                }
                (None, Some((marks, language))) => open = Some((span.start, marks, language)),
                (None, None) if is_indented && !line.contains('`') => {
                    code.regions.push((span, Context::Inline))
                }
                (None, None) => code.add_inline(line, span.start),
            }
        }
        code.regions
            .extend(open.map(|(start, _, language)| (start..body.end, Context::Fence(language))));
        code
    }

    fn add_inline(&mut self, line: &str, offset: usize) {
        let mut at = 0;
        while let Some(start) = line[at..].find('`').map(|found| at + found) {
            let inside = line.len() - line[start..].trim_start_matches('`').len();
            let marks = &line[start..inside];
            let Some(length) = line[inside..].find(marks) else { return };
            at = inside + length + marks.len();
            self.regions.push((offset + start..offset + at, Context::Inline));
        }
    }

    fn region(&self, at: usize) -> Option<&(Span, Context<'a>)> {
        let next = self.regions.partition_point(|(span, _)| span.end <= at);
        self.regions.get(next).filter(|(span, _)| span.contains(&at))
    }

    pub fn at(&self, at: usize) -> Context<'a> {
        self.region(at).map_or(Context::Prose, |it| it.1)
    }

    /// Whether `at` is in a fence that holds a whole script.
    pub fn has_shebang(&self, at: usize) -> bool {
        self.region(at).is_some_and(|(span, _)| self.scripts.binary_search(&span.start).is_ok())
    }
}

/// The marks and the language of a line that opens or closes a fence.
fn fence(line: &str) -> Option<(&str, &str)> {
    // A fence can stand in a quotation or open an item of a list.
    let line =
        line.trim().trim_start_matches(|c: char| c.is_ascii_digit() || ">-*+.) ".contains(c));
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marks, language) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !language.contains('`')).then(|| (marks, language.trim()))
}
