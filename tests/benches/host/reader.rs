//! The file reader on the shapes of input that cost it most.

use std::time::Instant;

use marble_host::__private::BoardReader;

/// Each shape is repeated to fill this many megabytes.
const MEGABYTES: usize = 4;

const MAX_SECONDS_A_MEGABYTE: f64 = 0.3;

/// Prints the time for each shape, and fails if one is over the budget.
pub fn measure() {
    let repeated = |text: &str| Vec::from(text.repeat((MEGABYTES << 20) / text.len()));
    let mut rng = fastrand::Rng::with_seed(1);
    let mut jumble = |bytes: &[u8]| {
        Vec::from_iter((0..MEGABYTES << 20).map(|_| bytes[rng.usize(..bytes.len())]))
    };
    let shapes = [
        (
            "prose",
            repeated("Red falls in after 3 tilts, as #2 shows.\n"),
        ),
        ("empty lines", repeated("\n")),
        ("short walls", repeated("###\n")),
        ("headings, one line", repeated("### a ")),
        ("walls of two widths", repeated("###\n####\n")),
        ("short walls, one line", repeated("### ")),
        ("one marble again and again", repeated("#R#\n")),
        (
            "pieces among walls",
            repeated(&("###\n".repeat(7) + "#R#\n#B#\n#O#\n")),
        ),
        ("one marble among walls", repeated("###\n#R#\n")),
        ("bad boards", repeated("###\n#R#\n###\n")),
        ("bad boards, one line", repeated("3 3/###/#R#/###/")),
        ("damaged rows", repeated("###\n#x#\n#R\n")),
        ("size lines", repeated("3 3\n")),
        ("numbers, one line", repeated("3 ")),
        (
            "JSON, one line",
            repeated(r######"["#####","#ROB#","#####"],"######),
        ),
        ("a jumble of cells", jumble(b"####.RBO \n")),
        ("random bytes", jumble(&Vec::from_iter(0..=u8::MAX))),
    ];
    println!("\nThe reader, seconds a megabyte (budget {MAX_SECONDS_A_MEGABYTE})\n");
    let mut worst: f64 = 0.0;
    for (name, bytes) in shapes {
        let time = |_| {
            let start = Instant::now();
            assert!(BoardReader::new(bytes.as_slice()).unwrap().count() > 0);
            start.elapsed()
        };
        let seconds = (0..3).map(time).min().unwrap().as_secs_f64() / MEGABYTES as f64;
        println!("{name:28}{seconds:>8.3}");
        worst = worst.max(seconds);
    }
    assert!(worst <= MAX_SECONDS_A_MEGABYTE, "over the budget");
}
