//! Fits text to the terminal.

use std::sync::LazyLock;

use unicode_width::UnicodeWidthStr;

/// The width of the text that people read.
pub static COLUMNS: LazyLock<usize> = LazyLock::new(|| {
    terminal_size::terminal_size().map_or(80, |(width, _)| usize::from(width.0).clamp(40, 120))
});

/// The columns that `text` takes.
#[cfg(feature = "test")]
pub fn width(text: &str) -> usize {
    text.width()
}

/// `text` in at most `room` columns, with `…` for what is left out.
pub fn truncate(text: &str, room: usize) -> String {
    if text.width() <= room {
        return text.to_owned();
    }
    // The bound keeps a huge text from being measured once for each character.
    let mut line: String = text.chars().take(4 * room).collect();
    while line.width() >= room || line.ends_with([' ', ',']) {
        line.pop();
    }
    line + "…"
}

/// `text` after `start`, broken at spaces to fit, with later lines indented by `indent`.
pub fn wrap(start: &str, text: &str, indent: usize) -> String {
    let mut lines = Vec::new();
    let mut line = start.to_owned();
    for (index, paragraph) in text.lines().enumerate() {
        if index > 0 {
            lines.push(std::mem::replace(&mut line, " ".repeat(indent)));
        }
        let mut words = paragraph.split(' ');
        line.extend(words.next());
        for word in words {
            if line.width() + 1 + word.width() > *COLUMNS {
                lines.push(std::mem::replace(&mut line, " ".repeat(indent)));
            } else {
                line.push(' ');
            }
            line += word;
        }
    }
    lines.push(line);
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

/// Rows with their columns lined up.
pub fn table(rows: &[impl AsRef<[String]>]) -> String {
    const GAP: usize = 2;
    let mut widths = vec![0; rows.first().map_or(0, |row| row.as_ref().len())];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row.as_ref()) {
            *width = cell.width().max(*width);
        }
    }
    let mut lines = Vec::new();
    for row in rows {
        let mut line = String::new();
        for (cell, width) in row.as_ref().iter().zip(&widths) {
            line += cell;
            line += &" ".repeat(width - cell.width() + GAP);
        }
        lines.push(line.trim_end().to_owned());
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_measured_in_columns() {
        assert_eq!(truncate("배포 배포 배포", 10), "배포 배포…");
        assert_eq!(truncate("e\u{301}e\u{301}", 2), "e\u{301}e\u{301}");
        let rows = [["배포", "a"], ["✓", "b"]].map(|row| row.map(str::to_owned));
        assert_eq!(table(&rows), "배포  a\n✓     b");
    }
}
