//! What the service costs in a user's firmware at each opt-level: its longest step, its stack and its
//! flash. It runs the image of `tests/benches/cortex-m0/src/bin/steps.rs`.

use marble_host::__private::Image;
use marble_tests::mock::{Device, with_crc};
use marble_tests::{boards, costs};

use crate::microbit::{self, Microbit};

/// Each row's name and its settings. The manual recommends the first, and the budgets are for that.
const PROFILES: [(&str, &[&str]); 5] = [
    (
        "s, core at 3",
        &["opt-level='s'", "package.marble-core.opt-level=3"],
    ),
    ("3", &[]),
    ("s", &["opt-level='s'"]),
    ("z", &["opt-level='z'"]),
    ("0", &["opt-level=0"]),
];

/// The most instructions and bytes of stack that any one step took.
#[derive(Clone, Copy, Default)]
struct Worst {
    instructions: u32,
    stack: u32,
}

/// Prints a row for each profile, and returns each budgeted figure's name, value and budget.
/// `search_bound` is the most instructions that any search can take.
pub fn figures(search_bound: u32) -> Vec<(String, u32, u32)> {
    println!(
        "\n{:16}{:>16}{:>16}{:>8}{:>8}",
        "opt-level", "step: a search", "step: any text", "stack", "flash"
    );
    let rows = PROFILES.map(|(name, settings)| {
        let elf = microbit::build("steps", settings);
        let mut chip = Microbit::boot(&elf);
        let [search, text] = [slow_searches(), slow_texts()].map(|it| worst(&mut chip, &it));
        let stack = search.stack.max(text.stack);
        let flash = Image::read(&elf).unwrap().flash_size();
        let [search, text] = [search.instructions, text.instructions];
        println!("{name:16}{search:>16}{text:>16}{stack:>8}{flash:>8}");
        (search, text, stack)
    });
    let (search, text, stack) = rows[0];
    // A step that searches also formats and writes a reply, which the steps for texts include.
    let bound = search_bound + text;
    vec![
        (
            "the longest step".into(),
            search.max(text),
            costs::LONGEST_STEP,
        ),
        ("the bound for any step".into(), bound, 1_000_000),
        ("the stack of a step".into(), stack, 1024),
    ]
}

/// Requests for the paths with no limit that take the longest searches.
fn slow_searches() -> Vec<String> {
    let boards = ["records", "extreme", "wide"].map(boards::set).concat();
    let request = |text: &str| format!("@4294967295 solve 15644 none {}", text.replace('\n', "/"));
    Vec::from_iter(boards.iter().map(|(text, _)| with_crc(&request(text))))
}

/// Every kind of reply, and the longest lines of the kinds that are slow to classify or to parse.
fn slow_texts() -> Vec<String> {
    let mut texts = Vec::from(["help\n", "version\n", "limit 5\n"].map(String::from));
    texts.extend(
        [
            "@1 hello",
            "@1 packed 13460 10 SAISQB",
            "@1 solve 13460 10 3 5 #x",
        ]
        .map(with_crc),
    );
    texts.push(with_crc(&format!(
        "@1 packed 15644 10{} ?",
        " SAISQB".repeat(23)
    )));
    texts.push(format!("problem 15644\n{}", boards::TWO_TILTS));
    texts.push(format!("echo on\n{}\x15", "x".repeat(100)));
    for filler in ["x", "x ", " ", "1", "#", "#\t", "?", "limit "] {
        // The line stands alone, follows a size, and is skipped as a row of a bad board.
        for before in ["", "9 9 ", "9 9\nbad\n"] {
            texts.push(format!("{before}a{:.248}x\n", filler.repeat(248)));
            texts.push(format!("{before}{:.250}\n", filler.repeat(250)));
        }
    }
    texts
}

/// Steps through each of `texts`. An output that is not the host's own stops the benchmark.
fn worst(chip: &mut Microbit, texts: &[String]) -> Worst {
    texts.iter().fold(Worst::default(), |worst, text| {
        chip.send(text);
        let [ticks, stack, length] = [(); 3].map(|()| chip.read_word());
        let output = String::from_iter((0..length).map(|_| char::from(chip.read_word() as u8)));
        assert_eq!(output, Device::boot().reply_to(text), "{text}");
        Worst {
            instructions: worst.instructions.max(microbit::instructions(ticks)),
            stack: worst.stack.max(stack),
        }
    })
}
