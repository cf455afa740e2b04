//! Line ends, colours, and the characters that editors and web pages put in.

use std::borrow::Cow;

/// Zero-width spaces, direction marks and soft hyphens.
const INVISIBLE: [char; 6] = ['\u{ad}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}'];
const WIDE_SPACES: [char; 5] = ['\u{a0}', '\u{2002}', '\u{2003}', '\u{2007}', '\u{202f}'];

/// The text with plain line ends and spaces, and without colours or invisible characters.
pub(in crate::read) fn clean(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && memchr::memchr2(b'\r', 0x1b, text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let mut cleaned = String::with_capacity(text.len());
    // A file that was converted twice has two carriage returns before each line feed.
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    for (position, line) in lines.enumerate() {
        if position > 0 {
            cleaned.push('\n');
        }
        let line = without_colours(line);
        if line.is_ascii() {
            cleaned.push_str(&line);
        } else {
            cleaned.push_str(&line.replace(INVISIBLE, "").replace(WIDE_SPACES, " "));
        }
    }
    if text.ends_with('\r') {
        cleaned.push('\n');
    }
    Cow::Owned(cleaned)
}

fn without_colours(line: &str) -> Cow<'_, str> {
    if !line.contains('\x1b') {
        return Cow::Borrowed(line);
    }
    // Stripping drops tabs too, so the parts between them go one at a time.
    let parts: Vec<String> = line.split('\t').map(strip_ansi_escapes::strip_str).collect();
    Cow::Owned(parts.join("\t"))
}
