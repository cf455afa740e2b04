//! Keeping a fix's commands harmless once paths in them have placeholders.

const PLACEHOLDERS: [&str; 3] = ["<home>", "<user>", "<host>"];

/// Quotes each word with a placeholder in the commands of `fix`, which stand between backticks.
/// A shell would take a bare `<home>/x` for two redirections, and overwrite `/x`.
pub(super) fn quote_placeholders(fix: &mut String) {
    if !has_placeholder(fix) {
        return;
    }
    let mut parts: Vec<String> = fix.split('`').map(str::to_owned).collect();
    for command in parts.iter_mut().skip(1).step_by(2) {
        *command = quoted(command);
    }
    *fix = parts.join("`");
}

fn has_placeholder(text: &str) -> bool {
    PLACEHOLDERS.iter().any(|placeholder| text.contains(placeholder))
}

fn quoted(command: &str) -> String {
    let mut result = String::new();
    let mut open_quote = None;
    for piece in command.split_inclusive([' ', '=', ';', '\'', '"']) {
        let word = piece.trim_end_matches([' ', '=', ';', '\'', '"']);
        let delimiter = &piece[word.len()..];
        if open_quote.is_none() && has_placeholder(word) {
            result.extend(["'", word, "'", delimiter]);
        } else {
            result.push_str(piece);
        }
        match open_quote {
            None if delimiter == "'" || delimiter == "\"" => open_quote = Some(delimiter),
            Some(quote) if quote == delimiter => open_quote = None,
            _ => {}
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bare_placeholders_in_commands_are_quoted() {
        let mut fix =
            "In <home> run `cp <home>/a '<home>/b c' \"$d\" > x; export A=/s/<user>`.".to_owned();
        quote_placeholders(&mut fix);
        assert_eq!(
            fix,
            "In <home> run `cp '<home>/a' '<home>/b c' \"$d\" > x; export A='/s/<user>'`."
        );
    }
}
