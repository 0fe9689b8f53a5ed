//! Fails unless each ELF file that it is given is laid out like the checkout's own image for the
//! same board: the same stack, the same RAM, the same logs and nearly the same size.

use std::collections::BTreeSet;

use marble_host::__private::Image;

fn main() {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    assert!(!paths.is_empty(), "usage: same-layout ELF...");
    for path in paths {
        let other = Image::read(path.as_ref()).unwrap();
        let own = Image::for_dev_board(other.dev_board.unwrap(), None).unwrap();
        for symbol in ["_stack_start", "_stack_end", "__sdata", "__euninit"] {
            assert_eq!(
                other.symbol(symbol),
                Some(own.symbol(symbol).unwrap()),
                "{symbol}"
            );
        }
        assert_eq!(log_messages(&other), log_messages(&own));
        assert!(
            log_messages(&own)
                .iter()
                .any(|message| message.contains("defmt_info"))
        );
        // Paths of source files differ in length. A lost optimisation would differ by far more.
        assert!(other.flash_size().abs_diff(own.flash_size()) < 400);
    }
}

fn log_messages(image: &Image) -> BTreeSet<&str> {
    image.log_strings().into_values().collect()
}
