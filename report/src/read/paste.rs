//! Undoes what saving, quoting and pasting do to a report.

use std::borrow::Cow;

/// The text with plain line ends and spaces, and without colours or the `> ` of a quotation.
pub(super) fn clean(text: &str) -> Cow<'_, str> {
    let is_quoted =
        text.contains('>') && text.lines().any(|line| line.trim_start().starts_with('>'));
    if !is_quoted && memchr::memchr3(b'\r', 0x1b, 0xa0, text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let mut cleaned = String::with_capacity(text.len());
    // A file that was converted twice has two carriage returns before each line feed.
    for (position, line) in
        text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r')).enumerate()
    {
        if position > 0 {
            cleaned.push('\n');
        }
        let line = line.replace('\u{a0}', " ");
        let mut line = line.as_str();
        while let Some(quoted) = line.trim_start_matches(' ').strip_prefix('>') {
            line = quoted.strip_prefix(' ').unwrap_or(quoted);
        }
        // Stripping drops tabs too, so the parts between them go one at a time.
        match line.contains('\x1b') {
            true => cleaned.push_str(
                &line.split('\t').map(strip_ansi_escapes::strip_str).collect::<Vec<_>>().join("\t"),
            ),
            false => cleaned.push_str(line),
        }
    }
    if text.ends_with('\r') {
        cleaned.push('\n');
    }
    Cow::Owned(cleaned)
}
