//! What saving and pasting do to a report.

/// The ways in which people save and paste a report.
pub fn variants(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let each_line = |change: &dyn Fn(&str) -> String| {
        text.lines().map(|line| change(line) + "\n").collect::<String>().into_bytes()
    };
    let utf16 = |encode: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(encode).collect()
    };
    let warned = text.lines().enumerate().map(|(number, line)| {
        format!(
            "{line}\n{}",
            if number % 7 == 3 { "MESA: warning: no device\n[WARN] again\n" } else { "" }
        )
    });
    let timed = text
        .lines()
        .enumerate()
        .map(|(number, line)| format!("Mar  3 09:00:00.{number} box render[42]: {line}\n"));
    vec![
        ("CRLF", each_line(&|line| format!("{line}\r"))),
        ("CR", text.replace('\n', "\r").into()),
        ("BOM", format!("\u{feff}{text}").into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("tabs as spaces", text.replace('\t', "    ").into()),
        ("collapsed blanks", each_line(&|line| line.split_whitespace().collect::<Vec<_>>().join(" "))),
        ("no-break spaces", text.replace("  ", "\u{a0} ").into()),
        ("quoted", each_line(&|line| format!("> {line}"))),
        ("quoted twice", each_line(&|line| format!(">> {line}").trim_end().to_owned())),
        ("indented", each_line(&|line| format!("    {line}"))),
        ("double-spaced", each_line(&|line| format!("{line}\n"))),
        ("fenced in an email", format!("From: a@example.com\nSubject: {{help}}\n\nHi,\n```\n$ run it\n{text}\n$ \n```\nThanks: a lot").into()),
        ("coloured prompt", format!("\x1b[32muser@host\x1b[0m$ run\n\x1b[0m{text}").into()),
        ("joined to fences", format!("I ran it: ```{}``` Any idea?", text.trim()).into()),
        ("in a container's log", each_line(&|line| format!("render_1  | {line}"))),
        ("in a timed log", timed.collect::<String>().into()),
        ("warnings", warned.collect::<String>().into()),
    ]
}

/// Further ways, which only the lines of other programs survive.
pub fn variants_of_lines(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let each_line = |change: &dyn Fn(usize, &str) -> String| {
        let lines = text.lines().enumerate().map(|(number, line)| change(number, line) + "\n");
        lines.collect::<String>().into_bytes()
    };
    let bold = |number: usize, line: &str| match line.trim() {
        words if number.is_multiple_of(3) && words.starts_with(char::is_alphabetic) => {
            line.replacen(words, &format!("**{words}**"), 1)
        }
        _ => line.to_owned(),
    };
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    vec![
        ("bold lines", each_line(&bold)),
        ("zero-width spaces", each_line(&|_, line| format!("\u{200b}{line}\u{200b}"))),
        ("HTML", format!("<details><pre>{}</pre></details>", escaped.trim()).into()),
        ("curly quotation marks", text.replace(": \"", ": “").replace("\"\n", "”\n").into()),
    ]
}
