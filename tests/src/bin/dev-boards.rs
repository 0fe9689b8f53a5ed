//! Prints each dev board's name and Rust target, for `tests/run`.

fn main() {
    for dev_board in marble_host::__private::DEV_BOARDS {
        println!("{} {}", dev_board.name, dev_board.target);
    }
}
