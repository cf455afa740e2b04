//! Tables without borders, which become short paragraphs where a terminal is too narrow.

use comfy_table::{CellAlignment, Table, presets};

use super::output::{width, wrapped};

pub struct Column {
    title: &'static str,
    /// The cell in a paragraph, with `{}` for its text. A column without one heads the paragraph.
    phrase: Option<&'static str>,
    alignment: CellAlignment,
}

impl Column {
    pub const fn heading(title: &'static str) -> Self {
        Self { title, phrase: None, alignment: CellAlignment::Left }
    }

    pub const fn text(title: &'static str, phrase: &'static str) -> Self {
        Self { title, phrase: Some(phrase), alignment: CellAlignment::Left }
    }

    pub const fn number(title: &'static str, phrase: &'static str) -> Self {
        Self { title, phrase: Some(phrase), alignment: CellAlignment::Right }
    }
}

/// Columns that are empty throughout are left out, and no rows give no text.
pub fn render(columns: &[Column], rows: &[Vec<String>]) -> String {
    let used: Vec<usize> = (0..columns.len())
        .filter(|&column| rows.iter().any(|row| !row[column].is_empty()))
        .collect();
    if used.is_empty() {
        return String::new();
    }
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(used.iter().map(|&column| columns[column].title));
    table.add_rows(rows.iter().map(|row| used.iter().map(|&column| &row[column])));
    for (column, &position) in table.column_iter_mut().zip(&used) {
        column.set_padding((0, 2)).set_cell_alignment(columns[position].alignment);
    }
    let text = table.trim_fmt() + "\n";
    let fits =
        |width: u16| text.lines().all(|line| textwrap::core::display_width(line) <= width.into());
    if width().is_none_or(fits) {
        text
    } else {
        rows.iter().map(|row| paragraph(columns, row)).collect()
    }
}

fn paragraph(columns: &[Column], row: &[String]) -> String {
    let (mut heading, mut phrases) = (Vec::new(), Vec::new());
    for (column, cell) in columns.iter().zip(row).filter(|(_, cell)| !cell.is_empty()) {
        match column.phrase {
            Some(phrase) => phrases.push(phrase.replace("{}", cell)),
            None => heading.push(cell.replace('\n', "  ")),
        }
    }
    wrapped("", 0, &heading.join("  ")) + &wrapped("  ", 2, &phrases.join(", "))
}
