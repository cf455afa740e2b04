//! Reading saved reports, ours and other programs'. What a report does not say stays unknown.

mod amd_clinfo;
mod builder;
mod clinfo;
mod clinfo_json;
mod clinfo_raw;
mod cycles;
mod cycles_lines;
mod device_query;
mod json;
mod limits;
mod own_json;
mod own_text;
mod paste;
mod skipped;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use rendercaps_model::Inventory;
use rendercaps_model::text::{decode, read_limited};

pub(crate) use self::clinfo::may_omit as clinfo_may_omit;
use self::cycles_lines::Line;
use self::limits::{LARGEST_FILE, MOST_DEVICES, MOST_OTHERS, MOST_PROPERTIES};
use crate::layout::FORMAT_VERSION;

/// Why a report cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It holds nothing but blanks.
    #[error("it is empty")]
    Empty,
    /// It is over 64 MiB.
    #[error("it is larger than the limit of 64 MiB")]
    TooLarge,
    /// It has more devices or other entries than any machine.
    #[error(
        "it is over the limit of {MOST_DEVICES} devices, of {MOST_PROPERTIES} properties for one, or of {MOST_OTHERS} entries in any other list"
    )]
    TooMany,
    /// It is in none of the formats.
    #[error(
        "it is not a recognised report: expected rendercaps' own, Blender's system-info.txt, or the output of clinfo or deviceQuery"
    )]
    Unrecognised,
    /// A later rendercaps wrote it.
    #[error(
        "it has format version {0}, which is newer than the version {FORMAT_VERSION} that this rendercaps reads"
    )]
    NewerFormat(u64),
    /// It is JSON, but not that of a report.
    #[error("it is not a valid JSON report: {0}")]
    InvalidJson(String),
}

/// Reads the report in a file. See [`read`].
pub fn read_file(path: impl AsRef<Path>) -> Result<Inventory, ReadError> {
    let file = File::open(path)?;
    if file.metadata()?.len() > LARGEST_FILE { Err(ReadError::TooLarge) } else { read(file) }
}

/// Reads a report, whose format is recognised from its content: our JSON, text or Markdown,
/// Blender's `system-info.txt`, clinfo's three forms, AMD's clinfo, or NVIDIA's deviceQuery.
///
/// It may be quoted, fenced or surrounded by other text. One that is cut short gives what it
/// holds, with [`truncated`](Inventory::truncated) set.
pub fn read(source: impl Read) -> Result<Inventory, ReadError> {
    let bytes = read_limited(source, LARGEST_FILE)?.ok_or(ReadError::TooLarge)?;
    let decoded = decode(&bytes);
    let text = paste::clean(&decoded);
    if text.trim().is_empty() {
        return Err(ReadError::Empty);
    }
    let (format, start) = recognise(&text).ok_or(ReadError::Unrecognised)?;
    let text = &text[start..];
    let mut inventory = format.read(text)?;
    // A cut in the middle of a line leaves half a number or half a list.
    if inventory.truncated
        && format != Format::Json
        && let Some((whole_lines, last)) = text.rsplit_once('\n')
        && !last.trim().is_empty()
        && !text.contains(crate::layout::END)
    {
        inventory = format.read(whole_lines)?;
        inventory.truncated = true;
    }
    limits::check_all(&inventory)?;
    if format != Format::Json {
        inventory.notes.extend(further_reports(text, format));
    }
    Ok(inventory)
}

/// The format version that `digits` begins with, unless it is too new.
fn check_version(digits: &str) -> Result<u64, ReadError> {
    let digits = digits.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    match digits.parse().unwrap_or(if digits.is_empty() { 0 } else { u64::MAX }) {
        version if version > FORMAT_VERSION.into() => Err(ReadError::NewerFormat(version)),
        version => Ok(version),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Json,
    /// Cycles' report, and ours, which extends it.
    Cycles,
    Clinfo,
    ClinfoRaw,
    AmdClinfo,
    DeviceQuery,
}

impl Format {
    fn read(self, text: &str) -> Result<Inventory, ReadError> {
        match self {
            Self::Json => json::read(text),
            Self::Cycles if own_text::version_of(text).is_some() => own_text::read(text),
            Self::Cycles => cycles::read(text),
            Self::Clinfo => clinfo::read(text),
            Self::ClinfoRaw => clinfo_raw::read(text),
            Self::AmdClinfo => amd_clinfo::read(text),
            Self::DeviceQuery => device_query::read(text),
        }
    }

    /// The format whose report begins with `line`. `rest` is the text from that line on.
    fn opened_by(line: &str, rest: &str) -> Option<Self> {
        let counts = |label: &str| {
            line.strip_prefix(label)
                .is_some_and(|count| count.trim_start().starts_with(|c: char| c.is_ascii_digit()))
        };
        Some(match line {
            _ if line.starts_with('{') && json::is_report(rest) => Self::Json,
            _ if own_text::version_after_marker(line).is_some()
                || Line::new(line).heading().is_some() =>
            {
                Self::Cycles
            }
            _ if line.starts_with("= Blender ") && line.contains("System Information") => {
                Self::Cycles
            }
            _ if counts("#PLATFORMS") => Self::ClinfoRaw,
            _ if counts("Number of platforms:")
                && rest.lines().take(4).any(|next| next.trim().starts_with("Platform #")) =>
            {
                Self::Cycles
            }
            _ if counts("Number of platforms:") => Self::AmdClinfo,
            _ if counts("Number of platforms") => Self::Clinfo,
            _ if line.starts_with("CUDA Device Query") => Self::DeviceQuery,
            _ => return None,
        })
    }

    /// The format of a line from the middle of a report whose start was left out.
    fn continued_by(line: &str, _: &str) -> Option<Self> {
        Some(match line {
            _ if clinfo_raw::is_line(line) => Self::ClinfoRaw,
            _ if line.starts_with("Platform Name  ") || line.starts_with("Device Name  ") => {
                Self::Clinfo
            }
            _ if line.starts_with("Device Type:") && line.contains("CL_DEVICE_TYPE_") => {
                Self::AmdClinfo
            }
            _ if device_query::device_name(line).is_some()
                || line.starts_with("cudaGetDeviceCount returned") =>
            {
                Self::DeviceQuery
            }
            _ => return None,
        })
    }
}

/// Each line that `test` knows, with its offset.
fn matches(
    text: &str,
    test: fn(&str, &str) -> Option<Format>,
) -> impl Iterator<Item = (Format, usize)> {
    let lines = text.split_inclusive('\n').map(str::trim).filter(|line| !line.is_empty());
    lines.filter_map(move |line| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        Some((test(line, &text[start..])?, start))
    })
}

fn recognise(text: &str) -> Option<(Format, usize)> {
    matches(text, Format::opened_by).next().or_else(|| matches(text, Format::continued_by).next())
}

/// A note if the text goes on to a second report, so that it is not dropped in silence.
fn further_reports(text: &str, first: Format) -> Option<String> {
    let is_second = |&(format, start): &(Format, usize)| match (first, format) {
        (Format::Cycles, Format::Cycles) => false,
        // A Cycles report that is cut right after this line looks like the start of AMD's.
        (Format::Cycles, Format::AmdClinfo) => {
            text[start..].lines().take(3).any(|line| line.contains("Platform Profile"))
        }
        _ => start > 0,
    };
    let repeated = first == Format::Cycles
        && text.lines().filter(|line| Line::new(line).is_cpu_heading()).count() > 1;
    (repeated || matches(text, Format::opened_by).any(|found| is_second(&found)))
        .then(|| "The file holds more than one report. Only the first was read.".to_owned())
}
