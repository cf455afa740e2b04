//! Deny and allow rules, read from TOML.

use std::fs::File;
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;
use toml::Spanned;

use super::condition::Outcome;
use super::expression::{Expression, evaluate_all, written};
use super::grammar::parse;
use crate::fact::Subject;
use crate::text::{decode, printable, read_limited};

const FORMAT_VERSION: u64 = 1;
const LARGEST_FILE: u64 = 1 << 20;

/// A list of deny and allow rules.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    deny: Vec<Rule>,
    allow: Vec<Rule>,
}

/// A rules file that cannot be used. It is never ignored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// The file could not be read, or is larger than 1 MiB.
    #[error("{file}: {cause}")]
    Unreadable {
        /// The file.
        file: String,
        /// The cause.
        cause: std::io::Error,
    },
    /// The text is not a valid list of rules.
    #[error("{file}: line {line}: {message}")]
    Invalid {
        /// The file, or `rules` for text that came from none.
        file: String,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong.
        message: String,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub id: String,
    pub reason: String,
    pub reference: Option<String>,
    pub(super) when: Vec<Expression>,
}

#[derive(Deserialize)]
struct Versioned {
    format_version: Option<Spanned<u64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRules {
    #[serde(rename = "format_version")]
    _checked_first: Option<u64>,
    #[serde(default)]
    deny: Vec<WrittenRule>,
    #[serde(default)]
    allow: Vec<WrittenRule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRule {
    id: Spanned<String>,
    when: Spanned<WrittenConditions>,
    reason: String,
    reference: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected conditions as a string or as a list of strings")]
enum WrittenConditions {
    One(String),
    Several(Vec<String>),
}

impl Rules {
    /// Reads rules from the text of a TOML file.
    pub fn parse(text: &str) -> Result<Self, RulesError> {
        Self::parse_from("rules", text)
    }

    /// Reads a TOML file of rules.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, RulesError> {
        let file = printable(&path.as_ref().to_string_lossy()).into_owned();
        let bytes = File::open(path).and_then(|opened| read_limited(opened, LARGEST_FILE));
        match bytes.and_then(|bytes| {
            bytes.ok_or_else(|| std::io::Error::other("it is larger than the limit of 1 MiB"))
        }) {
            Ok(bytes) => Self::parse_from(&file, &decode(&bytes)),
            Err(cause) => Err(RulesError::Unreadable { file, cause }),
        }
    }

    fn parse_from(file: &str, text: &str) -> Result<Self, RulesError> {
        let invalid = |offset: usize, message: String| {
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            RulesError::Invalid { file: file.to_owned(), line, message }
        };
        let from_toml = |error: toml::de::Error| {
            invalid(
                error.span().map_or(0, |span| span.start),
                printable(error.message()).into_owned(),
            )
        };
        // A newer file should be called newer, not faulted for a key that is new.
        let Versioned { format_version } = toml::from_str(text).map_err(from_toml)?;
        if let Some(version) = format_version.filter(|version| *version.get_ref() != FORMAT_VERSION)
        {
            let message = format!(
                "format version {} is not the version {FORMAT_VERSION} that this rendercaps reads",
                version.get_ref()
            );
            return Err(invalid(version.span().start, message));
        }
        let written: WrittenRules = toml::from_str(text).map_err(from_toml)?;

        let mut ids = std::collections::HashSet::new();
        let mut check = |rule: WrittenRule| {
            let clean = |text: &str| printable(text.trim()).into_owned();
            let (id, start) = (clean(rule.id.get_ref()), rule.when.span().start);
            if id.is_empty() || !ids.insert(id.clone()) {
                return Err(invalid(
                    rule.id.span().start,
                    format!("the id `{id}` is empty or used twice"),
                ));
            }
            let conditions = match rule.when.into_inner() {
                WrittenConditions::One(conditions) => conditions,
                WrittenConditions::Several(conditions) => conditions.join(", "),
            };
            let when = parse(&conditions).map_err(|error| invalid(start, error.to_string()))?;
            if when.is_empty() {
                return Err(invalid(
                    start,
                    "a rule needs a condition, or it would match every device".to_owned(),
                ));
            }
            Ok(Rule {
                id,
                reason: clean(&rule.reason),
                reference: rule.reference.as_deref().map(clean),
                when,
            })
        };
        Ok(Self {
            deny: written.deny.into_iter().map(&mut check).collect::<Result<_, _>>()?,
            allow: written.allow.into_iter().map(&mut check).collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn built_in() -> &'static Self {
        static RULES: LazyLock<Rules> = LazyLock::new(|| {
            Rules::parse(include_str!("rules.toml")).expect("the built-in rules are tested")
        });
        &RULES
    }

    pub(super) fn extend(&mut self, more: Self) {
        self.deny.extend(more.deny);
        self.allow.extend(more.allow);
    }

    pub(super) fn deny_rules(&self) -> &[Rule] {
        &self.deny
    }

    /// Whether an allow rule is known to match.
    pub(super) fn allows(&self, subject: Subject) -> bool {
        self.allow.iter().any(|rule| evaluate_all(&rule.when, subject) == Outcome::Holds)
    }

    /// Each rule on one line.
    pub(super) fn described(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (verb, rules) in [("deny", &self.deny), ("allow", &self.allow)] {
            for rule in rules {
                lines.push(format!("rule {} ({verb} {})", rule.id, written(&rule.when)));
            }
        }
        lines
    }
}
