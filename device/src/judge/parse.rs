//! The condition language: `memory>=8GiB, fp64, !display, name~radeon`.

use std::fmt;

use bytesize::ByteSize;

use super::condition::{Comparison, Condition, Operand};
use super::facts::{Fact, SUMMARY_FACTS, Sort, VENDOR};
use crate::text::printable;
use crate::{Vendor, Version, property};

const LONGEST_INPUT: usize = 64 << 10;
/// Longer ones first, so that `>=` is not read as `>`.
const COMPARISONS: [(&str, Comparison, bool); 9] = [
    (">=", Comparison::AtLeast, false),
    ("<=", Comparison::AtMost, false),
    ("==", Comparison::Equal, false),
    ("!=", Comparison::Equal, true),
    ("!~", Comparison::Contains, true),
    (">", Comparison::Above, false),
    ("<", Comparison::Below, false),
    ("=", Comparison::Equal, false),
    ("~", Comparison::Contains, false),
];

/// A condition that cannot be read. It displays with a mark under the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ConditionError {
    message: String,
    /// The condition's text before the mistake, the mistake, and the text after it.
    parts: [String; 3],
}

impl fmt::Display for ConditionError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, mistake, after] = self.parts.each_ref().map(|part| printable(part));
        let (indent, marks) =
            (" ".repeat(before.chars().count()), "^".repeat(mistake.chars().count().max(1)));
        write!(
            formatter,
            "{}\n  {before}{mistake}{after}\n  {indent}{marks}",
            printable(&self.message)
        )
    }
}

/// A mistake and the part of the input that holds it.
type Mistake<'a> = (&'a str, String);

/// Reads comma-separated conditions.
pub(super) fn parse(input: &str) -> Result<Vec<Condition>, ConditionError> {
    if input.len() > LONGEST_INPUT {
        return Err(ConditionError {
            message: "the conditions are longer than 64 KiB".to_owned(),
            parts: Default::default(),
        });
    }
    let mut quoted = false;
    let pieces = input.split(|c| {
        quoted ^= c == '"';
        matches!(c, ',' | '\n') && !quoted
    });
    let conditions = pieces.map(str::trim).filter(|piece| !piece.is_empty()).map(condition);
    conditions.collect::<Result<_, _>>().map_err(|(place, message)| {
        let start = place.as_ptr().addr() - input.as_ptr().addr();
        ConditionError {
            message,
            parts: [&input[..start], place, &input[start + place.len()..]].map(str::to_owned),
        }
    })
}

fn condition(text: &str) -> Result<Condition, Mistake<'_>> {
    let (negated, text) =
        text.strip_prefix('!').map_or((false, text), |rest| (true, rest.trim_start()));
    let (name, rest) = text.split_at(
        text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').unwrap_or(text.len()),
    );
    let (fact, rest) = (fact_named(name)?, rest.trim_start());
    if rest.is_empty() {
        // CUDA's attributes are numbers even where they mean yes or no.
        if !matches!(fact.sort, Sort::Flag) && !fact.name.starts_with("CU_DEVICE_ATTRIBUTE_") {
            return Err((
                rest,
                format!(
                    "`{}` needs a comparison, as in `{}{}`",
                    fact.name,
                    fact.name,
                    example(fact.sort)
                ),
            ));
        }
        return Ok(Condition {
            fact,
            comparison: Comparison::Equal,
            operand: Operand::Flag(true),
            negated,
        });
    }
    let Some(&(symbol, comparison, inverted)) =
        COMPARISONS.iter().find(|(symbol, ..)| rest.starts_with(symbol))
    else {
        return Err((rest, "expected a comma or one of = != ~ !~ >= <= > <".to_owned()));
    };
    let (symbol, value) = rest.split_at(symbol.len());
    let allowed = match comparison {
        Comparison::Equal => true,
        Comparison::Contains => matches!(fact.sort, Sort::Text | Sort::Set | Sort::Version),
        _ => matches!(fact.sort, Sort::Number | Sort::Size | Sort::Version),
    };
    if !allowed {
        return Err((
            symbol,
            format!(
                "`{symbol}` does not apply to `{0}`; try `{0}{1}`",
                fact.name,
                example(fact.sort)
            ),
        ));
    }
    let operand = operand(fact, comparison, unquoted(value.trim_start())?)?;
    Ok(Condition { fact, comparison, operand, negated: negated != inverted })
}

fn example(sort: Sort) -> String {
    match sort {
        Sort::Flag => String::new(),
        Sort::Number => ">=256".to_owned(),
        Sort::Size => ">=8GiB".to_owned(),
        Sort::Version => ">=1.2".to_owned(),
        Sort::Text => "~text".to_owned(),
        Sort::Set => "=name".to_owned(),
        Sort::Choice(choices) => format!("={}", choices().first().unwrap_or(&"")),
    }
}

fn fact_named(name: &str) -> Result<Fact, Mistake<'_>> {
    if name.is_empty() {
        return Err((name, "expected the name of a fact, such as `memory`".to_owned()));
    }
    let dashed = name.replace('_', "-");
    if let Some(fact) = SUMMARY_FACTS.iter().find(|fact| fact.name.eq_ignore_ascii_case(&dashed)) {
        return Ok(*fact);
    }
    let names = |property: &'static property::Property| {
        std::iter::once(property.name).chain(property.alias)
    };
    match property::all()
        .find(|(_, property)| names(property).any(|known| known.eq_ignore_ascii_case(name)))
    {
        Some((backend, property)) => Ok(Fact::of_property(backend, property)),
        None => {
            let known = SUMMARY_FACTS
                .iter()
                .map(|fact| fact.name)
                .chain(property::all().map(|(_, property)| property.name));
            let (_, nearest) = nearest(name, known);
            Err((name, format!("unknown fact `{name}`; did you mean `{nearest}`?")))
        }
    }
}

/// The candidate with the fewest edits from `word`, and their number.
fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> (usize, &'a str) {
    let word: String = word.to_lowercase().chars().take(100).collect();
    let edits = |candidate: &str| match candidate.to_lowercase() {
        // `mem` is nearer to `memory` than to `name`.
        candidate if word.len() >= 3 && candidate.starts_with(&word) => 1,
        candidate => strsim::osa_distance(&word, &candidate),
    };
    candidates
        .into_iter()
        .map(|candidate| (edits(candidate), candidate))
        .min_by_key(|(edits, _)| *edits)
        .unwrap_or_default()
}

fn unquoted(value: &str) -> Result<&str, Mistake<'_>> {
    match value.strip_prefix('"') {
        Some(rest) => {
            rest.strip_suffix('"').ok_or((value, "the quotation is not closed".to_owned()))
        }
        None if value.is_empty() => Err((value, "expected a value".to_owned())),
        // Most likely a missing comma, or `=>` for `>=`.
        None if value.contains(['=', '<', '>', '~', '"']) => Err((
            value,
            "a value with any of = < > ~ needs double quotes; is a comma missing?".to_owned(),
        )),
        None => Ok(value),
    }
}

fn operand(fact: Fact, comparison: Comparison, value: &str) -> Result<Operand, Mistake<'_>> {
    let expected = |what: &str| (value, format!("expected {what}"));
    let not_one_of = |choices: &[&str]| {
        let (_, nearest) = nearest(value, choices.iter().copied());
        (
            value,
            format!(
                "unknown {} `{value}`; did you mean `{nearest}`? The choices are {}",
                fact.name,
                choices.join(", ")
            ),
        )
    };
    Ok(match fact.sort {
        Sort::Flag => Operand::Flag(
            property::Type::Bool
                .parse(value)
                .and_then(|flag| flag.as_bool())
                .filter(|_| !value.contains(' '))
                .ok_or_else(|| expected("yes or no"))?,
        ),
        Sort::Number => {
            Operand::Number(whole_number(value).ok_or_else(|| expected("a whole number"))?)
        }
        Sort::Size => match (value.parse::<ByteSize>(), whole_number(value)) {
            (_, Some(1..1024)) if !fact.name.contains('_') => {
                return Err(expected(&format!("a unit, as in `{value}GiB`")));
            }
            (_, Some(bytes @ 0..)) => Operand::Number(bytes),
            // The parser saturates where it overflows.
            (Ok(ByteSize(u64::MAX)), _) => return Err(expected("a size below 16 EiB")),
            (Ok(ByteSize(bytes)), _)
                if !value.starts_with('-') && value.ends_with(char::is_alphabetic) =>
            {
                Operand::Number(bytes.into())
            }
            _ => return Err(expected("a size, such as `8GiB` or `512MiB`")),
        },
        Sort::Version if comparison != Comparison::Contains => {
            let dotted = value.split('.').all(|part| part.parse::<u64>().is_ok());
            Operand::Version(
                Version::find(value)
                    .filter(|_| dotted)
                    .ok_or_else(|| expected("a version, such as `1.2`"))?,
                value.to_owned(),
            )
        }
        Sort::Choice(choices)
            if !choices().iter().any(|choice| choice.eq_ignore_ascii_case(value)) =>
        {
            return Err(not_one_of(&choices()));
        }
        _ => {
            // Any maker may be named, but a near miss of a well-known one is a typing mistake.
            if fact.name == VENDOR.name
                && comparison == Comparison::Equal
                && Vendor::from_name(value).is_none()
            {
                let makers: Vec<_> = Vendor::ALL.iter().map(|maker| maker.name()).collect();
                if nearest(value, makers.iter().copied()).0 <= 1 {
                    return Err(not_one_of(&makers));
                }
            }
            Operand::Text(printable(value).into_owned())
        }
    })
}

fn whole_number(text: &str) -> Option<i128> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use indoc::indoc;

    use super::*;

    #[test]
    fn a_mistake_is_marked_and_the_nearest_name_offered() {
        let expected = indoc! {"
            unknown fact `memroy`; did you mean `memory`?
              fp64, memroy>=8GiB
                    ^^^^^^"};
        assert_eq!(parse("fp64, memroy>=8GiB").unwrap_err().to_string(), expected);
    }

    #[test]
    fn mistakes_name_their_cause() {
        for (input, cause) in [
            ("memory", "needs a comparison"),
            ("memory>=8", "a unit"),
            ("memory>=7.5", "a size"),
            ("memory>=-1GiB", "a size"),
            ("memory>=8 parsecs", "a size"),
            ("memory>=99999999999999EiB", "below 16 EiB"),
            ("memory=>8GiB", "double quotes"),
            ("fp64 images", "expected a comma"),
            ("name~a kind=gpu", "comma missing"),
            ("kind=gpuu", "did you mean `gpu`"),
            ("vendor=nvida", "did you mean `nvidia`"),
            ("kind>gpu", "does not apply"),
            ("driver>=new", "a version"),
            ("name~\"open", "not closed"),
            ("CL_DEVICE_MAX_WORKGROUP_SIZE>=1", "`CL_DEVICE_MAX_WORK_GROUP_SIZE`"),
        ] {
            let message = parse(input).unwrap_err().to_string();
            assert!(message.contains(cause), "{input}: {message}");
        }
    }

    #[test]
    fn case_blanks_and_a_trailing_comma_do_not_matter() {
        let read = |input| format!("{:?}", parse(input).unwrap());
        assert_eq!(read(" Memory >= 8 gib ,\t! DISPLAY, "), read("memory>=8GiB,!display"));
        assert_eq!(parse("name~\"a, b\"").unwrap().len(), 1);
    }

    #[test]
    fn any_input_parses_or_is_marked_inside_itself() {
        let parts = [
            "memory", "name", "é", "!", "~", ">=", "=", "\"", ",", " ", "8", "GiB", "\u{1b}", "-",
            ".",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..400 {
            let input: String =
                (0..random.usize(..8)).map(|_| random.choice(parts).unwrap()).collect();
            if let Err(error) = parse(&input) {
                assert_eq!(error.parts.concat(), input);
                assert!(!error.to_string().contains('\u{1b}'));
            }
        }
    }
}
