//! Replacing whole words.

/// Replaces parts of `text`. At each word's start, `find` is given what is before it and the rest,
/// and may return the length of a part that begins there and what to put in its place.
pub(super) fn replace_at_words(
    text: &mut String,
    mut find: impl FnMut(&str, &str) -> Option<(usize, String)>,
) {
    let (mut result, mut copied, mut in_word) = (String::new(), 0, false);
    for (position, character) in text.char_indices() {
        if !in_word
            && position >= copied
            && let Some((length, replacement)) = find(&text[..position], &text[position..])
        {
            result.push_str(&text[copied..position]);
            result.push_str(&replacement);
            copied = position + length;
        }
        in_word = character.is_alphanumeric();
    }
    if copied > 0 {
        *text = result + &text[copied..];
    }
}

/// The length of `word` at the start of `text`, in any case, if no letter or digit follows it.
pub(super) fn word_at_start(text: &str, word: &str) -> Option<usize> {
    let mut rest = text.chars();
    for wanted in word.chars() {
        if !rest.next()?.to_lowercase().eq(wanted.to_lowercase()) {
            return None;
        }
    }
    let rest = rest.as_str();
    (!rest.starts_with(char::is_alphanumeric)).then_some(text.len() - rest.len())
}
