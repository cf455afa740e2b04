//! Home folders and the names of users and hosts.

use std::sync::LazyLock;

use super::{replace_at_words, starts_with_word};

const HOME: &str = "<home>";
/// More than a machine has. It bounds the work on a forged report.
const MOST_NAMES: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Names {
    home: Option<String>,
    /// Each name with its placeholder, the longest first.
    words: Vec<(String, &'static str)>,
}

impl Names {
    pub fn of_this_machine() -> Self {
        static NAMES: LazyLock<Names> = LazyLock::new(|| {
            let home = std::env::home_dir()
                .map(|home| home.to_string_lossy().trim_end_matches(['/', '\\']).to_owned());
            let mut names = Names { home: home.filter(|home| !home.is_empty()), words: Vec::new() };
            for user in rendercaps_device::user_names() {
                names.add(&user, "<user>");
            }
            if let Some(host) = rendercaps_device::host_name() {
                names.add(&host, "<host>");
                names.add(host.split('.').next().unwrap_or_default(), "<host>");
            }
            names
        });
        NAMES.clone()
    }

    fn add(&mut self, name: &str, placeholder: &'static str) {
        if !name.is_empty()
            && self.words.len() < MOST_NAMES
            && !self.words.iter().any(|(known, _)| known == name)
        {
            self.words.push((name.to_owned(), placeholder));
            self.words.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        }
    }

    /// Takes in the users whose home folders `text` mentions.
    pub fn learn_from(&mut self, text: &str) {
        for (position, _) in text.match_indices(['/', '\\']) {
            if let Some((_, user)) = any_home(&text[position..]) {
                self.add(user, "<user>");
            }
        }
    }

    pub fn replace_homes(&self, text: &mut String) {
        let (mut result, mut copied) = (String::new(), 0);
        for (position, _) in text.match_indices(['/', '\\']) {
            // A drive's letter is part of the folder.
            let before = text[..position].strip_suffix('\\').unwrap_or(&text[..position]);
            let before_drive = before
                .strip_suffix(':')
                .and_then(|rest| rest.strip_suffix(|c: char| c.is_ascii_alphabetic()));
            let start = before_drive
                .filter(|rest| !rest.ends_with(|c: char| c.is_alphanumeric() || c == '/'))
                .map_or(position, str::len);
            let own = self.home.iter().find_map(|home| {
                let at = if home.starts_with(['/', '\\']) { position } else { start };
                let rest = text[at..].strip_prefix(home)?;
                let whole = !rest.starts_with(is_in_name) && !text[..at].ends_with(is_in_name);
                whole.then_some((at, at + home.len()))
            });
            let found = own.or_else(|| {
                any_home(&text[position..]).map(|(length, _)| (start, position + length))
            });
            if let Some((start, end)) = found.filter(|(start, _)| *start >= copied) {
                result.push_str(&text[copied..start]);
                result.push_str(HOME);
                copied = end;
            }
        }
        if copied > 0 {
            *text = result + &text[copied..];
        }
    }

    pub fn replace_words(&self, text: &mut String) {
        replace_at_words(text, |before, rest| {
            let (name, placeholder) =
                self.words.iter().find(|(name, _)| starts_with_word(rest, name))?;
            // A user called `user` must not turn `<user>` into `<<user>>`.
            let in_placeholder = before.ends_with('<')
                && ["home>", "user>", "host>"].iter().any(|own| rest.starts_with(own));
            (!in_placeholder).then(|| (name.len(), (*placeholder).to_owned()))
        });
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "._-@$+".contains(character)
}

/// If `text` starts with `/home/X`, `/Users/X` or `\Users\X`: the length of that, and `X`.
fn any_home(text: &str) -> Option<(usize, &str)> {
    /// No name is longer, and it bounds the work on a forged report.
    const LONGEST_NAME: usize = 64;
    let rest = &text[1..];
    let folder = ["home", "users"].into_iter().find(|folder| {
        rest.get(..folder.len()).is_some_and(|start| start.eq_ignore_ascii_case(folder))
    })?;
    // Python, and so Blender, doubles each backslash.
    let name = rest[folder.len()..].strip_prefix(['/', '\\'])?;
    let name = name.strip_prefix('\\').unwrap_or(name);
    let end = |allowed: fn(char) -> bool| {
        name.chars()
            .take(LONGEST_NAME)
            .take_while(|&c| allowed(c))
            .map(char::len_utf8)
            .sum::<usize>()
    };
    // A name may hold blanks and apostrophes where a further separator shows its end.
    let wide = end(|c| is_in_name(c) || c == ' ' || c == '\'');
    let closed = name[wide..].starts_with(['/', '\\']) && !name[..wide].ends_with([' ', '\'']);
    let length =
        if closed || text.starts_with('\\') && wide == name.len() { wide } else { end(is_in_name) };
    (length > 0).then(|| (text.len() - name.len() + length, &name[..length]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn homes_and_names_go_and_other_text_stays() {
        let mut names = Names { home: Some("/srv/ann".to_owned()), words: Vec::new() };
        names.add("ann", "<user>");
        names.add("user", "<user>");
        for (text, expected) in [
            ("/home/bob/lib:/Users/cy:/srv/ann/x", "<home>/lib:<home>:<home>/x"),
            (r"C:\Users\Bo O'Neil\a.dll and c:\\users\\bo\\b", r"<home>\a.dll and <home>\\b"),
            ("/srv/annex/planned by ann, a user", "/srv/annex/planned by <user>, a <user>"),
            ("cannot read /home/bob or /tmp/x", "cannot read <home> or /tmp/x"),
            ("/lib/a:/home/bob and <user>", "/lib/a:<home> and <user>"),
        ] {
            let mut text = text.to_owned();
            names.replace_homes(&mut text);
            names.replace_words(&mut text);
            assert_eq!(text, expected);
        }
    }
}
