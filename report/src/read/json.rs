//! Finds a JSON report in a text, and salvages one that is cut or has other lines mixed in.

use rendercaps_model::Inventory;
use rendercaps_model::text::printable;

use super::format::{Form, Format, Role, Tool};
use super::paste::Following;
use super::{ReadError, clinfo_json, limits, own_json, vulkaninfo};

pub(super) const FORMAT: Format = Format {
    tool,
    form: Form::Json,
    anchors: &[OUR_KEY, "\"platforms\"", "\"$schema\""],
    role,
    read,
};

const OUR_KEY: &str = "\"format_version\"";

/// Reports nest seven levels deep.
const DEEPEST: usize = 64;

fn tool(text: &str) -> Tool {
    let holds = |part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    if holds(OUR_KEY) {
        Tool::Rendercaps
    } else if vulkaninfo::json::MARKS.into_iter().any(holds) {
        Tool::Vulkaninfo
    } else {
        Tool::Clinfo
    }
}

fn role(line: &str, following: Following) -> Role {
    let opens_a_report = match line.strip_prefix('{') {
        Some("") => following.any(1, begins_with_a_first_key),
        Some(rest) => begins_with_a_first_key(rest),
        None => false,
    };
    if opens_a_report { Role::Landmark(1) } else { Role::inner_if(could_be_json(line)) }
}

/// Whether the text is one JSON report and nothing else, so that it need not be searched.
pub(super) fn is_one_document(text: &str) -> bool {
    let text = text.trim();
    text.strip_prefix('{').is_some_and(begins_with_a_first_key)
        && text.ends_with('}')
        && memchr::memmem::find(text.as_bytes(), b"\n{").is_none()
}

/// Whether `text` begins with a key that a report could open with.
fn begins_with_a_first_key(text: &str) -> bool {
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
    let is_vulkans = text.trim_start().strip_prefix("\"$schema\"").is_some_and(|rest| {
        rest.trim_start_matches([' ', ':']).starts_with("\"https://schema.khronos.org/vulkan/")
    });
    let key = text.trim_start().strip_prefix('"').unwrap_or_default();
    is_vulkans
        || first_keys
            .iter()
            .any(|known| key.strip_prefix(known).is_some_and(|rest| rest.starts_with('"')))
}

fn read(text: &str) -> Result<Inventory, ReadError> {
    limits::check_json(text)?;
    let own_version = match memchr::memmem::find(text.as_bytes(), OUR_KEY.as_bytes()) {
        Some(key) => Some(own_json::check(text, &text[key..])?),
        None => None,
    };
    let tool = tool(text);
    // The outer error is the JSON's, and may be cured by salvaging.
    let parse = |text: &str| match own_version {
        Some(version) => own_json::parse(text, version).map(Ok),
        None if tool == Tool::Vulkaninfo => vulkaninfo::json::parse(text),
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
        closed_prefixes(&text[..text.floor_char_boundary(damage.unwrap_or(text.len()))], tool)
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
fn closed_prefixes(text: &str, tool: Tool) -> Option<impl Iterator<Item = String>> {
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
                if let Some(level) = open.last_mut() {
                    level.1 = end;
                }
            }
            _ => {}
        }
    }
    // Half of a property's list would read as a whole one, so such a property goes entirely.
    let kept_levels = match tool {
        Tool::Rendercaps => 4,
        // So does half of the list of extensions, or of the heaps.
        Tool::Vulkaninfo if !text.contains("\"capabilities\"") => 1,
        Tool::Vulkaninfo if !text.contains("\"features\"") => 3,
        Tool::Vulkaninfo => 5,
        _ if text.contains("\"devices\"") => 5,
        _ => 3,
    };
    open.truncate(kept_levels);
    Some((0..open.len()).rev().map(move |level| {
        text[..open[level].1]
            .chars()
            .chain(open[..=level].iter().rev().map(|(closer, _)| *closer))
            .collect()
    }))
}
