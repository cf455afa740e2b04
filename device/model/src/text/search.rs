//! Searching text whatever its case.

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
