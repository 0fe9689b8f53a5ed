//! Logging, which goes to defmt with the `defmt` feature and nowhere without it.

/// defmt disables interrupts while it logs. So a message may have only a few bytes of arguments,
/// or a UART with no receive FIFO would overrun meanwhile.
macro_rules! log {
    ($level:ident, $format:literal $(, $value:expr)*) => {{
        #[cfg(feature = "defmt")]
        defmt::$level!($format $(, $value)*);
        #[cfg(not(feature = "defmt"))]
        let _ = ($($value,)*);
    }};
}

pub(crate) use log;
