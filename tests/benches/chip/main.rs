//! Instructions, stack, flash and RAM on a Cortex-M0. All are exact and repeatable, so this also
//! holds each to its budget, and fails if one is over.
//!
//!     cargo bench --bench chip

mod bench_image;
mod bound;
mod microbit;
mod packing;
mod shipped;
mod static_images;
mod steps;

use std::process::ExitCode;

use bench_image::{BenchImage, Job, Run};
use bound::Bounds;
use marble_host::__private::{DEV_BOARDS, Image};
use marble_tests::boards;
use static_images::StaticImages;

/// The usual C++ solution's mean instructions for a set, and how many times fewer the core's
/// must be. `docs/figures.md` gives the method.
const MARGINS: [(&str, u32, u32); 2] = [("random", 24_236, 3), ("wide", 405_095, 6)];

/// The budgets of the smallest program for a count with a limit of 10: the means of two sets, and the
/// worst board. They are tight, so that a search that a constant address slows down exceeds them.
const ONE_CALLER_MEANS: [(&str, u32); 2] = [("random", 6_100), ("wide", 47_000)];
const ONE_CALLER_WORST: u32 = 56_400;

/// The jobs that the table shows, with their headings.
const COLUMNS: [(Job, &str); 6] = [
    (Job::Parse, "parse alone"),
    (Job::CountTen, "count, limit 10"),
    (Job::CountAll, "count, no limit"),
    (Job::PathTen, "path, limit 10"),
    (Job::PathAll, "path, no limit"),
    (Job::Hint, "hint, no limit"),
];

#[derive(Default)]
struct Budgets {
    is_any_over: bool,
}

impl Budgets {
    /// A figure within 5% of its budget passes, but is flagged: a new compiler could tip it over.
    fn show(&mut self, what: &str, value: impl TryInto<u32>, budget: u32) {
        let value = value.try_into().unwrap_or(u32::MAX);
        self.is_any_over |= value > budget;
        let remark = match value {
            _ if value > budget => "  OVER",
            _ if value > budget - budget / 20 => "  under 5% of room",
            _ => "",
        };
        println!("{what:52}{value:>8}{budget:>8}{remark}");
    }
}

/// The mean and the worst instructions of a job.
fn mean_and_worst(runs: &[Run], job: Job) -> (u32, u32) {
    let counts = || runs.iter().map(|run| run.instructions(job));
    (
        counts().sum::<u32>() / runs.len() as u32,
        counts().max().unwrap(),
    )
}

/// Prints a row for each set as the smallest program solves it. Returns each budgeted figure's name,
/// value and budget, and the bounds of that build.
fn one_caller() -> (Vec<(String, u32, u32)>, Bounds) {
    let mut chips = StaticImages::boot();
    let (mut figures, mut all_runs) = (Vec::new(), Vec::new());

    println!("\nOne static solver with one caller: count, limit 10, mean / worst\n");
    for name in boards::SETS {
        let set = boards::set(name);
        let runs = Vec::from_iter(set.iter().map(|(text, tilts)| chips.run(text, *tilts)));
        let counts = || runs.iter().map(|run| run.count_ten);
        let mean = counts().sum::<u32>() / runs.len() as u32;
        println!(
            "{name:8}{:>18}",
            format!("{mean} / {}", counts().max().unwrap())
        );
        if let Some(&(_, budget)) = ONE_CALLER_MEANS.iter().find(|(set, _)| set == name) {
            figures.push((format!("one caller, limit 10, {name}"), mean, budget));
        }
        all_runs.extend(runs);
    }
    all_runs.extend(bound::extreme_layouts().map(|text| chips.run(&text, None)));

    let worst = all_runs.iter().map(|run| run.count_ten).max().unwrap();
    figures.push((
        "one caller, limit 10, the worst board".into(),
        worst,
        ONE_CALLER_WORST,
    ));
    let samples = Vec::from_iter(all_runs.into_iter().map(|run| run.sample));
    (
        figures,
        Bounds::of("a solver at a constant address", &samples),
    )
}

fn main() -> ExitCode {
    let mut chip = BenchImage::boot();
    let (mut means, mut all_runs) = (Vec::new(), Vec::new());

    println!("The library: instructions from text to answer, mean / worst\n");
    let headings = COLUMNS.map(|(_, heading)| format!("{heading:>18}"));
    println!("{:8}{}", "boards", headings.concat());
    for name in boards::SETS {
        let set = boards::set(name);
        let runs = Vec::from_iter(set.iter().map(|(text, tilts)| chip.run(text, *tilts)));
        let cells = COLUMNS.map(|(job, _)| {
            let (mean, worst) = mean_and_worst(&runs, job);
            format!("{:>18}", format!("{mean} / {worst}"))
        });
        println!("{name:8}{}", cells.concat());
        means.push((*name, mean_and_worst(&runs, Job::CountTen).0));
        all_runs.extend(runs);
    }
    all_runs.extend(bound::extreme_layouts().map(|text| chip.run(&text, None)));
    // An idle image polls its UART, which would keep a core busy for the rest of the benchmark.
    let solver_size = chip.solver_size;
    drop(chip);
    let (_, worst) = mean_and_worst(&all_runs, Job::CountTen);
    let samples = Vec::from_iter(all_runs.iter().map(Run::sample));
    let bounds = Bounds::of("a solver at any address", &samples);
    let (one_caller, static_bounds) = one_caller();
    let bounds = bounds.max(static_bounds);

    println!(
        "\n{:16}{:>8}{:>8}  (bytes; RAM includes the stack)",
        "image", "flash", "RAM"
    );
    let firmware = DEV_BOARDS.iter().map(|dev_board| {
        let image = Image::for_dev_board(dev_board, None).unwrap();
        let (flash, ram) = (
            image.flash_size(),
            image.section(".uninit").unwrap().end - dev_board.ram.start,
        );
        println!("{:16}{flash:>8}{ram:>8}", dev_board.name);
        (flash, ram)
    });
    let (flash, ram) = firmware.collect::<Vec<_>>()[0];

    let core = Image::read(&microbit::build("footprint", &[])).unwrap();
    assert_eq!(
        microbit::section_size(&core, ".bss"),
        solver_size,
        "a static Solver belongs in .bss"
    );

    let packing = packing::figures();
    let steps = steps::figures(bounds.instructions);
    let shipped = shipped::figures(&Image::for_dev_board(&DEV_BOARDS[0], None).unwrap());

    // The documentation of `min_tilts` and of `step` gives the budgets of their bounds.
    let mut budgets = Budgets::default();
    println!("\n{:52}{:>8}{:>8}", "", "is", "budget");
    for (name, peer, margin) in MARGINS {
        let (_, mean) = means.iter().find(|(set, _)| *set == name).unwrap();
        let times = f64::from(peer) / f64::from(*mean);
        budgets.show(
            &format!("count, limit 10, {name} ({times:.1}x the usual solution)"),
            *mean,
            peer / margin,
        );
    }
    budgets.show("count, limit 10, the worst board", worst, 80_000);
    for (what, value, most) in one_caller {
        budgets.show(&what, value, most);
    }
    budgets.show(
        "count, limit 10, the bound for any board",
        bounds.instructions_at_10,
        300_000,
    );
    budgets.show(
        "count, any limit, the bound for any board",
        bounds.instructions,
        1_000_000,
    );
    budgets.show(
        &format!("Solver ({solver_size}) plus peak stack ({})", bounds.stack),
        solver_size + bounds.stack,
        2816,
    );
    budgets.show(
        "flash of parser, search and path",
        microbit::code_size(&core),
        6 * 1024,
    );
    budgets.show("flash of microbit-v1", flash, 26 * 1024);
    budgets.show("RAM of microbit-v1", ram, 8 * 1024);
    for (what, value, most) in [packing, steps, shipped].concat() {
        budgets.show(&what, value, most);
    }
    ExitCode::from(u8::from(budgets.is_any_over))
}
