//! Messages and progress bars on standard error.
//!
//! A message may quote a file, an argument or a device, so control characters are replaced in it.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Replaces every character in `text` that a terminal would act on, and not just show.
pub fn printable(text: &str) -> String {
    let reorders_text =
        |symbol| matches!(symbol, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|symbol| match symbol {
            '\t' => ' ',
            _ if symbol.is_control() || reorders_text(symbol) => char::REPLACEMENT_CHARACTER,
            _ => symbol,
        })
        .collect()
}

/// Writes one line to standard error.
pub fn note(line: &str) {
    // If standard error is closed, there is nowhere to say so.
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// A number with its noun in the singular or the plural, as in `1 board` and `2 boards`.
pub fn count(number: impl Into<u64>, noun: &str) -> String {
    match number.into() {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

/// A progress bar, or a counter if the total is not known. It shows only on a terminal, and
/// is erased when it is dropped.
pub fn progress(total: Option<u64>, unit: &str) -> ProgressBar {
    styled(
        total,
        &match total {
            Some(_) => format!("{{bar:30}} {{pos}}/{{len}} {unit}, {{eta}} left {{wide_msg}}"),
            None => format!("{{spinner}} {{pos}} {unit} {{wide_msg}}"),
        },
    )
}

/// Shows that something is under way, on a terminal, until it is dropped.
pub fn spinner(message: String) -> ProgressBar {
    let spinner = styled(None, "{spinner} {wide_msg}").with_message(message);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

fn styled(total: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    ProgressBar::with_draw_target(total, ProgressDrawTarget::stderr())
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}
