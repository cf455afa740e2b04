//! Finds a JSON report in a text, and salvages one that is cut or has other lines mixed in.

use rendercaps_model::Inventory;
use rendercaps_model::text::printable;

use super::{ReadError, clinfo_json, limits, own_json};

/// Reports nest seven levels deep.
const DEEPEST: usize = 64;

/// Whether the object that `text` starts with opens with a key that a report could open with.
pub(super) fn is_report(text: &str) -> bool {
    // A tool may have sorted the keys.
    let first_keys = [
        "format_version",
        "platforms",
        "devices",
        "backends",
        "drivers",
        "icd_loader",
        "origin",
        "changes",
        "findings",
        "cached",
    ];
    let key = text[1..].trim_start().strip_prefix('"').unwrap_or_default();
    first_keys.iter().any(|known| key.strip_prefix(known).is_some_and(|rest| rest.starts_with('"')))
}

pub(super) fn read(text: &str) -> Result<Inventory, ReadError> {
    limits::check_json(text)?;
    let own_version = match memchr::memmem::find(text.as_bytes(), b"\"format_version\"") {
        Some(key) => Some(own_json::check(text, &text[key..])?),
        None => None,
    };
    // The outer error is the JSON's, and may be cured by salvaging.
    let parse = |text: &str| match own_version {
        Some(version) => own_json::parse(text, version).map(Ok),
        None => clinfo_json::parse(text),
    };
    let described = |error: &serde_json::Error| {
        printable(&error.to_string()).chars().take(300).collect::<String>()
    };
    let first_error = match parse(text) {
        Ok(inventory) => return inventory,
        Err(error) if error.is_data() => return Err(ReadError::InvalidJson(described(&error))),
        Err(error) => described(&error),
    };
    let text =
        text.lines().filter(|line| could_be_json(line.trim())).collect::<Vec<_>>().join("\n");
    let damage = match parse(&text) {
        Ok(inventory) => return inventory,
        Err(error) if error.is_eof() => None,
        Err(error) => Some(
            text.split_inclusive('\n')
                .take(error.line().saturating_sub(1))
                .map(str::len)
                .sum::<usize>()
                + error.column().saturating_sub(1),
        ),
    };
    let candidates =
        closed_prefixes(&text[..text.floor_char_boundary(damage.unwrap_or(text.len()))])
            .ok_or_else(|| {
                ReadError::InvalidJson(format!("it nests deeper than {DEEPEST} levels"))
            })?;
    let salvaged = candidates.filter_map(|repaired| parse(&repaired).ok()).next().transpose()?;
    let Some(mut inventory) =
        salvaged.filter(|inventory| damage.is_none() || !inventory.devices.is_empty())
    else {
        return Err(ReadError::InvalidJson(first_error));
    };
    inventory.truncated = true;
    inventory
        .notes
        .extend(damage.map(|_| {
            format!("The JSON is damaged, and was read only up to there: {first_error}.")
        }));
    Ok(inventory)
}

fn could_be_json(line: &str) -> bool {
    let bare = line.trim_end_matches(',');
    let opens_list = line
        .strip_prefix('[')
        .is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with(['{', '"', ']']));
    line.starts_with(['"', '{', '}', ']', ',', ':'])
        || opens_list
        || bare.starts_with(|first: char| first == '-' || first.is_ascii_digit())
            && bare.parse::<f64>().is_ok()
        || ["true", "false", "null"].contains(&bare)
}

/// Whole documents made from the start of a cut one: for each open level, the innermost first,
/// the text up to that level's last whole item, with the brackets closed. `None` if it nests too deep.
fn closed_prefixes(text: &str) -> Option<impl Iterator<Item = String>> {
    /// No report has a record deeper than this, so cutting further in would salvage nothing more.
    const DEEPEST_RECORD: usize = 5;
    // Each open bracket's closer, and where its last whole item ends.
    let mut open: Vec<(char, usize)> = Vec::new();
    let (mut in_string, mut escaped) = (false, false);
    for (position, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' | b'[' if open.len() == DEEPEST => return None,
            b'{' | b'[' => open.push((if byte == b'{' { '}' } else { ']' }, position + 1)),
            b'}' | b']' | b',' => {
                let end = if byte == b',' {
                    position
                } else {
                    open.pop().map_or(position, |_| position + 1)
                };
                open.last_mut().into_iter().for_each(|level| level.1 = end);
            }
            _ => {}
        }
    }
    // Half of a property's list would read as a whole one, so such a property goes entirely.
    let deepest =
        if text.contains("\"format_version\"") { DEEPEST_RECORD - 1 } else { DEEPEST_RECORD };
    let in_platform = open.len() > 3 && !text.contains("\"devices\"") && deepest == DEEPEST_RECORD;
    open.truncate(if in_platform { 3 } else { deepest });
    Some((0..open.len()).rev().map(move |level| {
        text[..open[level].1]
            .chars()
            .chain(open[..=level].iter().rev().map(|(closer, _)| *closer))
            .collect()
    }))
}
