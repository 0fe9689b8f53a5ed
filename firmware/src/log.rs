//! defmt, if the feature is on.

/// Logging holds interrupts off, so each message is a few bytes: it has to be done before a UART
/// with no FIFO overruns.
macro_rules! log {
    ($level:ident, $format:literal $(, $value:expr)*) => {{
        #[cfg(feature = "defmt")]
        defmt::$level!($format $(, $value)*);
        #[cfg(not(feature = "defmt"))]
        let _ = ($($value,)*);
    }};
}

pub(crate) use log;
