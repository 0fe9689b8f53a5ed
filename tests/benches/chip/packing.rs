//! What it costs to unpack a board: `unpack.rs` and `unpack-footprint.rs` in
//! `tests/benches/cortex-m0/src/bin`.

use fastrand::Rng;
use marble_host::__private::Image;
use marble_tests::boards;

use crate::microbit::{self, Microbit};

/// Each figure's name, value and budget.
pub fn figures() -> Vec<(String, u32, u32)> {
    let (mut chip, mut rng) = (
        Microbit::boot(&microbit::build("unpack", &[])),
        Rng::with_seed(1),
    );
    let counts = boards::sizes().map(|size| {
        chip.send(&boards::random(size, &mut rng));
        let [overhead, ticks] = [(); 2].map(|()| chip.read_word());
        microbit::instructions(ticks - overhead)
    });
    let image = Image::read(&microbit::build("unpack-footprint", &[])).unwrap();
    vec![
        (
            "unpack, the slowest size".into(),
            counts.max().unwrap(),
            600,
        ),
        ("flash of unpack".into(), microbit::code_size(&image), 1100),
    ]
}
