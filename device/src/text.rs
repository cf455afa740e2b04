//! Turning untrusted bytes and numbers into text that is safe to show.

use std::borrow::Cow;
use std::io::{self, Read};

use bytesize::ByteSize;

/// Makes `text` safe for one line of a terminal: line breaks, tabs and NULs become spaces, and
/// other control characters, including those that reorder text, become visible escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    // No early exit, so that the check vectorises. Nearly all text passes it.
    let plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if plain || !text.chars().any(is_control) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' | '\0' => safe.push(' '),
            _ if is_control(character) => safe.extend(character.escape_default()),
            _ => safe.push(character),
        }
    }
    Cow::Owned(safe)
}

fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A driver's string: valid, trimmed and on one line.
pub fn from_driver(bytes: &[u8]) -> String {
    let text =
        std::str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
    printable(text.trim_matches(|c: char| c == '\0' || c.is_whitespace())).into_owned()
}

/// A driver's string in a fixed-size buffer, which it need not terminate.
pub(crate) fn from_c_buffer(bytes: &[u8]) -> String {
    from_driver(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())])
}

/// A saved file's text: UTF-8, or UTF-16 where a byte order mark says so.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Reads all of `source`, or returns `None` as soon as it proves longer than `limit` bytes.
pub fn read_limited(source: impl Read, limit: u64) -> io::Result<Option<Vec<u8>>> {
    // Enough for a typical report in one read.
    let mut bytes = Vec::with_capacity(1 << 16);
    source.take(limit + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

/// A size in binary units, such as `79.18 GiB` or `8 GiB`.
pub fn size(bytes: u64) -> String {
    format!("{:.2}", ByteSize(bytes).display().iec()).replace(".00 ", " ")
}

/// Whether `part` occurs in `text`, ignoring ASCII case.
pub fn contains_ignoring_case(text: &str, part: &str) -> bool {
    let Some(first) = part.bytes().next() else {
        return true;
    };
    let text = text.as_bytes();
    memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text)
        .filter_map(|start| text.get(start..start + part.len()))
        .any(|found| found.eq_ignore_ascii_case(part.as_bytes()))
}

/// An error followed by its causes, which is where loaders put the useful part.
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// `word` as one word of a POSIX shell line.
pub fn shell_word(word: &str) -> String {
    let word = printable(word);
    // Quoting only fails on NUL, which `printable` has removed.
    shlex::try_quote(&word).unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_give_one_trimmed_line() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let bytes: Vec<u8> = (0..random.usize(..40)).map(|_| random.u8(..)).collect();
            let text = from_driver(&bytes);
            assert!(!text.chars().any(is_control), "{text:?}");
            assert_eq!(text, text.trim());
        }
    }

    #[test]
    fn sizes_drop_empty_decimals() {
        assert_eq!(size(85_017_493_504), "79.18 GiB");
        assert_eq!(size(8 << 30), "8 GiB");
        assert_eq!(size(64), "64 B");
    }
}
