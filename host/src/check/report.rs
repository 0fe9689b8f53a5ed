//! Prints a fault, with what the solver's author needs in order to find the mistake.

use std::io::{self, Write};

use marble_core::Limit;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::judge::Fault;
use super::limits::Limits;
use crate::base::terminal::count;
use crate::puzzle::answer;
use crate::puzzle::picture::text;
use crate::puzzle::replay::Replay;

/// How many lines are shown from each end of a program's output. Fewer would risk hiding the cause
/// of a crash, which Node prints only on the fifth line.
const LINES_AT_EACH_END: usize = 8;

/// How many characters are shown from each end of a long line.
const CHARACTERS_AT_EACH_END: usize = 80;

/// How many lines of the screen are kept free below the picture, for what follows it: the line that
/// names `show`, a hint or the name of a saved board, and the prompt.
const LINES_BELOW_PICTURE: usize = 4;

/// Writes the board, the expected and the actual answer, and as much of a picture of the solution as
/// leaves the board on the screen.
pub fn write(
    limits: Limits,
    fault: &Fault,
    why: Option<&str>,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut head = Vec::new();
    write_answers(limits, fault, why, &mut head)?;
    // The right tilts don't explain why a program was slow or large.
    if fault.verdict.is_over_a_limit() {
        return out.write_all(&head);
    }
    let solution = Replay::shortest(&fault.board, Limit::None);
    if solution.len() == 0 {
        writeln!(head, "solution: none, with any number of tilts")?;
        return out.write_all(&head);
    }
    let tilts = count(solution.len() as u64, "tilt");
    writeln!(head, "solution: {} ({tilts})\n", solution.letters())?;
    out.write_all(&head)?;

    let width = text::width();
    let used = screen_lines(&String::from_utf8_lossy(&head), width) + LINES_BELOW_PICTURE;
    if !text::draw_within(&solution, width, text::height().saturating_sub(used), out)? {
        writeln!(
            out,
            "to see every tilt, add --save FILE, and then run: marble show FILE"
        )?;
    }
    Ok(())
}

/// How many lines `text` fills on a screen that wraps at `width`.
fn screen_lines(text: &str, width: usize) -> usize {
    let wrapped = |line: &str| line.width().div_ceil(width.max(1)).max(1);
    text.lines().map(wrapped).sum()
}

/// Writes the verdict, the board, both answers, and `why` they differ.
fn write_answers(
    limits: Limits,
    fault: &Fault,
    why: Option<&str>,
    out: &mut impl Write,
) -> io::Result<()> {
    let Fault {
        board,
        verdict,
        expected,
        response,
    } = fault;
    writeln!(
        out,
        "{} on this board:\n\n{board}",
        verdict.describe(limits)
    )?;
    writeln!(out, "expected: {}", answer::text(expected.clone(), " "))?;
    match response.output.as_str() {
        "" => writeln!(out, "actual:   (nothing)")?,
        output => excerpt("actual:", output, out)?,
    }
    excerpt("stderr:", &response.stderr, out)?;
    why.map_or(Ok(()), |why| writeln!(out, "why:      {why}"))
}

/// Writes the start and the end of a program's output, with `label` before the first line.
fn excerpt(mut label: &str, stream: &str, out: &mut impl Write) -> io::Result<()> {
    for line in abridge(stream.lines().collect(), LINES_AT_EACH_END, "[...]") {
        let line: String = abridge(
            line.chars().map(visible).collect(),
            CHARACTERS_AT_EACH_END,
            "[...]".into(),
        )
        .concat();
        writeln!(out, "{}", format!("{label:10}{line}").trim_end())?;
        label = "";
    }
    Ok(())
}

/// Keeps `each` items at either end of a long list, and puts `gap` in place of the rest.
fn abridge<T>(mut items: Vec<T>, each: usize, gap: T) -> Vec<T> {
    if items.len() > 2 * each + 1 {
        items.splice(each..items.len() - each, [gap]);
    }
    items
}

/// Spells out a character that can't be seen, or that a terminal would act on.
fn visible(symbol: char) -> String {
    match symbol {
        '\t' => "    ".into(),
        ' '..='~' => symbol.into(),
        _ if symbol.width() == Some(0) => symbol.escape_unicode().to_string(),
        _ => symbol.escape_debug().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(stream: &str) -> String {
        let mut out = Vec::new();
        excerpt("actual:", stream, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn what_is_invisible_is_spelled_out() {
        assert_eq!(
            shown("\u{feff}1\0\r\n\u{200b}\u{a0}\u{3164}\u{202e}\x1b\r'답'\\\n"),
            "actual:   \\u{feff}1\\0\n          \\u{200b}\\u{a0}\\u{3164}\\u{202e}\\u{1b}\\r'답'\\\n"
        );
    }

    #[test]
    fn a_long_line_keeps_both_ends() {
        let line = shown(&format!("first{}last", "é".repeat(999)));
        assert!(line.starts_with("actual:   firsté") && line.ends_with("élast\n"));
        assert!(line.contains("é[...]é") && line.chars().count() < 200);
    }
}
