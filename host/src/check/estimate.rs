//! How many generated boards a check tries, and how long the check will take.

use std::time::Duration;

/// Without `--count`, generated boards stop at this number, or once the check has run this long.
pub const DEFAULT_COUNT: usize = 500;
pub const DEFAULT_TIME: Duration = Duration::from_secs(40);

/// The first boards may be slow for a cold start, so an estimate waits for this many.
const SAMPLE_BOARDS: u64 = 3;
const SAMPLE_TIME: Duration = Duration::from_secs(2);

/// A wait that is shorter than this needs no warning.
const LONG_WAIT: Duration = Duration::from_secs(30);

/// The boards that a check has still to try.
pub struct Remaining {
    /// Those that are tried however long they take.
    pub required: u64,
    /// Those that are left out once [`DEFAULT_TIME`] has passed.
    pub optional: u64,
}

impl Remaining {
    /// A warning, if the `tried` boards that took `elapsed` show that the rest will take long.
    pub fn warning(&self, tried: u64, elapsed: Duration) -> Option<String> {
        if tried < SAMPLE_BOARDS || elapsed < SAMPLE_TIME {
            return None;
        }
        #[allow(clippy::cast_precision_loss)] // It is only an estimate.
        let [tried, required, optional] = [tried, self.required, self.optional].map(|it| it as f64);
        let each = elapsed.as_secs_f64() / tried;
        let allowed = DEFAULT_TIME.saturating_sub(elapsed).as_secs_f64();
        let seconds = allowed.clamp(each * required, each * (required + optional));
        let wait = if seconds < LONG_WAIT.as_secs_f64() {
            return None;
        } else if seconds < 100.0 {
            format!("{:.0} seconds", (seconds / 10.0).round() * 10.0)
        } else {
            format!("{:.0} minutes", seconds / 60.0)
        };
        Some(format!(
            "at {each:.2} s a board, the rest will take about {wait}; \
             the boards that catch the most mistakes come first"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_wait_is_announced() {
        for (tried, seconds, required, optional, wait) in [
            (
                3,
                3,
                200,
                500,
                Some("1.00 s a board, the rest will take about 3 minutes"),
            ),
            (3, 3, 700, 0, Some("about 12 minutes")),
            (20, 2, 180, 500, Some("about 40 seconds")),
            (20, 2, 180, 0, None),
            (100, 2, 100, 500, None),
            (1, 5, 200, 500, None),
            (3, 1, 200, 500, None),
        ] {
            let remaining = Remaining { required, optional };
            match (remaining.warning(tried, Duration::from_secs(seconds)), wait) {
                (Some(warning), Some(wait)) => assert!(warning.contains(wait), "{warning}"),
                (warning, wait) => assert_eq!(warning.as_deref(), wait),
            }
        }
    }
}
