//! A solver for `marble check` to judge: `flawed-solver PROBLEM FLAW`, with a board on standard
//! input. Besides the flaws in the search, it can misbehave as a process.

use std::io::{self, Write};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, process, thread};

use marble_tests::flaws;

fn main() -> io::Result<()> {
    let arguments: Vec<_> = env::args().collect();
    let (problem, flaw) = (arguments[1].as_str(), arguments[2].as_str());
    match flaw {
        "crashes" => {
            eprintln!("index out of \x1b[31mrange");
            process::exit(101);
        }
        "hangs" => thread::sleep(Duration::from_secs(60)),
        "prints-for-ever" => loop {
            io::stdout().write_all(b"1\n")?;
        },
        "prints-garbage" => return io::stdout().write_all(b"\xff\x1b[2J?"),
        "throws" => {
            eprintln!("Exception: the message");
            (0..50_000).for_each(|frame| eprintln!("\tat frame {frame}"));
            process::exit(1);
        }
        "prints-debug-lines" => (0..100).for_each(|line| println!("debug {line}")),
        "takes-a-second" => thread::sleep(Duration::from_secs(1)),
        "leaves-a-helper" => {
            #[allow(clippy::zombie_processes)] // Not waiting for the helper is the flaw.
            Command::new(&arguments[0])
                .args([problem, "hangs"])
                .spawn()?;
        }
        "prints-a-bom" => print!("\u{feff}"),
        "stalls-once" if fs::File::create_new("stalled").is_ok() => {
            thread::sleep(Duration::from_secs(60));
        }
        _ => {}
    }
    let board = match flaw {
        "reads-a-file" => {
            fs::read_to_string("input.txt").inspect_err(|error| eprintln!("input.txt: {error}"))?
        }
        _ => io::read_to_string(io::stdin())?,
    };

    if flaw == "logs-boards" {
        let mut log = fs::File::options()
            .append(true)
            .create(true)
            .open("boards.txt")?;
        writeln!(log, "{board}")?;
    }

    let limit = if problem == "15653" { usize::MAX } else { 10 };
    // This order of tilts is not the core's, so the solver often finds a different shortest path.
    let path = flaws::solve(flaw, &board, limit, "DURL");
    match (problem, path) {
        _ if flaw == "says-nothing" => {}
        _ if flaw == "writes-a-file" => fs::write("output.txt", "1\n")?,
        ("13459", path) => println!("{}", u8::from(path.is_some())),
        (_, None) => println!("-1"),
        ("15644", Some(path)) if flaw == "backwards-path" => {
            println!("{}\n{}", path.len(), String::from_iter(path.chars().rev()));
        }
        ("15644", Some(path)) => println!("{}\n{path}", path.len()),
        (_, Some(path)) => println!("{}", path.len()),
    }
    Ok(())
}
