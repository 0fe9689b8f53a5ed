//! The second stage: finds the boards that have a size, and passes everything else on.
//!
//! A size counts off its rows, so such a board is answered as soon as its last row has been read. If
//! anything else comes in place of a row, or the rows are no valid board, the size gets one error.
//!
//! ```text
//!        a size            a row of its width             its last row
//! Idle ----------> Waiting ------------------> Reading ------------------> the board, and Idle
//!                     |                         |    \                  /
//!                     | no such row             |     '-> Confirming --'
//!                     v                         v
//!          an error, if it is owed one       an error
//! ```
//!
//! After an error, the rows are passed on like any others. This stage does not say where they end.

use std::mem;

use super::entry::Entry;
use super::item::{Gap, Item, Row, Text};
use super::size::Size;
use super::sizeless::SizelessFinder;
use super::{REACH, damaged_row, drawing, explain, seam};

#[derive(Default)]
pub struct SizedFinder {
    state: State,
    next_stage: SizelessFinder,
}

#[derive(Default)]
enum State {
    /// No size is waiting for rows.
    #[default]
    Idle,
    /// Numbers have come that may be a size, and no row of that width yet.
    Waiting(Waiting),
    /// Some of a board's rows have come.
    Reading(Draft),
    /// All of them have come, but a wall row among them follows a gap, and so may be the next board's
    /// top. It is if the rows go on, with no such gap, beyond those that the size counts:
    ///
    /// ```text
    /// 3 5
    /// #####
    /// #ROB#
    ///
    /// #####   <- the third row, or the top of the next board?
    /// #R.O#   <- this shows it to be the top
    /// ```
    Confirming(Draft),
}

struct Waiting {
    /// One size line, or any number of pairs among words.
    sizes: Vec<Size>,
    /// The size that has to get an answer or an error, whatever the width of the rows. That is a
    /// plain size, such as `6 5` on a line of its own, or any other size line, such as `6x5`, once a
    /// row has followed it directly.
    size_owed_an_entry: Option<Size>,
    /// What has come since.
    passed_over: Vec<Item>,
}

/// A size with its rows so far.
struct Draft {
    size: Size,
    /// What stands between the size and the rows.
    passed_over: Vec<Item>,
    rows: Vec<Row>,
}

impl SizedFinder {
    /// Takes the file's next item.
    pub fn push(&mut self, item: Item) {
        let state = mem::take(&mut self.state);
        self.state = self.step(state, item);
    }

    /// Says that a line has ended, and how many `blank_lines` have come since the last item.
    pub fn end_line(&mut self, blank_lines: u64) {
        // Once the gap below the last row is as wide as the one inside the draft, the rows have ended.
        let distance_of_next_row = 1 + blank_lines;
        self.state = match mem::take(&mut self.state) {
            State::Confirming(draft)
                if distance_of_next_row >= draft.distance_of_possible_top() =>
            {
                self.judge(draft)
            }
            state => state,
        };
        // In any other state, the blank lines follow an item that the next stage has not been given.
        if matches!(self.state, State::Idle) {
            self.next_stage.end_line(blank_lines);
        }
    }

    /// Gives an entry to all that has come, since no more of it will follow.
    pub fn finish(&mut self) {
        // Whichever state these return, the next one is `Idle`.
        match mem::take(&mut self.state) {
            State::Waiting(waiting) => _ = self.give_up(waiting),
            State::Reading(draft) => _ = self.fail(draft, None),
            State::Confirming(draft) => _ = self.judge(draft),
            State::Idle => {}
        }
        self.next_stage.finish();
    }

    /// Takes out the oldest entry that is ready.
    pub fn take_entry(&mut self) -> Option<Entry> {
        self.next_stage.take_entry()
    }

    /// Deals with `item` in `state`. Like each function below that returns a state, it returns the next.
    fn step(&mut self, state: State, item: Item) -> State {
        match state {
            State::Idle => self.look_for_size(item),
            State::Waiting(waiting) => self.wait(waiting, item),
            State::Reading(draft) => self.read(draft, item),
            State::Confirming(draft) => self.confirm(draft, item),
        }
    }

    fn look_for_size(&mut self, item: Item) -> State {
        let state = match &item {
            Item::Text(text) if !text.sizes.is_empty() => State::Waiting(Waiting {
                sizes: text.sizes.clone(),
                size_owed_an_entry: text.sizes.iter().find(|size| size.is_plain()).cloned(),
                passed_over: Vec::new(),
            }),
            _ => State::Idle,
        };
        self.next_stage.push(item);
        state
    }

    fn wait(&mut self, mut waiting: Waiting, item: Item) -> State {
        match &item {
            Item::Row(row) => {
                if let Some(size) = waiting.sizes.iter().find(|it| it.has_columns(row.width)) {
                    let draft = Draft::new(size.clone(), waiting.passed_over);
                    return self.read(draft, item);
                }
                waiting.note_row_of_other_width(row);
            }
            Item::Text(text) if waiting.is_replaced_by(text) => {
                let state = self.give_up(waiting);
                return self.step(state, item);
            }
            Item::Text(_) => {}
        }
        waiting.passed_over.push(item);
        if waiting.passed_over.len() > REACH {
            return self.give_up(waiting);
        }
        State::Waiting(waiting)
    }

    /// Ends the wait for a row of the size's width.
    fn give_up(&mut self, waiting: Waiting) -> State {
        if let Some(size) = waiting.size_owed_an_entry {
            return self.fail(Draft::new(size, waiting.passed_over), None);
        }
        self.pass_on(waiting.passed_over);
        State::Idle
    }

    fn read(&mut self, mut draft: Draft, item: Item) -> State {
        let row = match item {
            Item::Row(row) if draft.size.has_columns(row.width) => row,
            misfit => {
                let state = self.fail(draft, Some(&misfit));
                return self.step(state, misfit);
            }
        };
        draft.rows.push(row);
        match seam::wall_set_apart(&draft.rows) {
            // The first wall was a divider below the size, and the board starts at the second.
            Some(1) if draft.passed_over.len() < REACH => {
                let divider = draft.rows.remove(0);
                draft.passed_over.push(Item::Row(divider));
            }
            Some(index) => return self.fail_above(draft, index),
            None => {}
        }

        if draft
            .size
            .sides
            .is_some_and(|it| draft.rows.len() < it.rows)
        {
            State::Reading(draft)
        } else if draft.possible_top().is_some() {
            State::Confirming(draft)
        } else {
            self.judge(draft)
        }
    }

    fn confirm(&mut self, draft: Draft, item: Item) -> State {
        let goes_on = |row: &Row| {
            let is_closer = row.gap.distance() < draft.distance_of_possible_top();
            is_closer && draft.size.has_columns(row.width) && !row.is_like_heading()
        };
        let state = match draft.possible_top() {
            Some(top) if item.as_row().is_some_and(goes_on) => self.fail_above(draft, top),
            _ => self.judge(draft),
        };
        self.step(state, item)
    }

    /// Gives a draft that has all its rows its entry.
    fn judge(&mut self, draft: Draft) -> State {
        let Some(board) = drawing::board(&draft.rows) else {
            return self.fail(draft, None);
        };
        // The lines that were taken for titles may be a damaged board.
        self.pass_on(draft.passed_over);
        let line = draft.size.passage.line.number;
        self.next_stage.push_entry(Entry::Board(board, line));
        State::Idle
    }

    /// Gives the draft its error, where the rows from `index` on have turned out not to be its own.
    fn fail_above(&mut self, mut draft: Draft, index: usize) -> State {
        let foreign_rows = draft.rows.split_off(index);
        self.fail(draft, None);
        self.pass_on(foreign_rows.into_iter().map(Item::Row));
        State::Idle
    }

    /// Gives the draft its error. `misfit` is what has come in place of its next row, if anything.
    fn fail(&mut self, draft: Draft, misfit: Option<&Item>) -> State {
        let mut items = draft.passed_over;
        items.extend(draft.rows.into_iter().map(Item::Row));
        if !items
            .first()
            .is_some_and(|it| it.passage().is_on_line_of(&draft.size.passage))
        {
            items.splice(..0, damaged_rows_after(&draft.size));
        }

        // `10x10` above one line of walls is a title with a divider below it.
        let all_items = items.iter().chain(misfit);
        let lines_with_wall = all_items.filter(|it| it.passage().has_wall()).count();
        if draft.size.is_plain() || lines_with_wall >= 2 {
            let complaint = explain::sized_board(&draft.size, &items, misfit);
            self.next_stage
                .push_failed_size(draft.size.sides, complaint);
        }
        self.pass_on(items);
        State::Idle
    }

    fn pass_on(&mut self, items: impl IntoIterator<Item = Item>) {
        for item in items {
            self.next_stage.push(item);
        }
    }
}

/// The rest of the line after `size`, if it holds a damaged row. That is a board on one line with no
/// sound row left, and the rows further down are not its own.
fn damaged_rows_after(size: &Size) -> Option<Item> {
    let rest = Item::Text(Text {
        passage: size.passage.rest_of_line(),
        sizes: Vec::new(),
        gap: Gap::default(),
    });
    let is_row = rest.passage().has_wall() && damaged_row::pieces_in(&rest).is_some();
    is_row.then_some(rest)
}

impl Waiting {
    /// Whether `text` brings a size that takes the place of these. A size that is owed an entry gives
    /// way only to another size line.
    fn is_replaced_by(&self, text: &Text) -> bool {
        let replaces = |size: &Size| size.is_size_line() || self.size_owed_an_entry.is_none();
        text.sizes.iter().any(replaces)
    }

    /// A size line that stands directly above a row is meant as its size, even if it is wrong.
    fn note_row_of_other_width(&mut self, row: &Row) {
        let is_directly_below = self.passed_over.is_empty() && !row.gap.has_punctuation;
        if is_directly_below && !row.is_like_heading() {
            self.size_owed_an_entry = self.sizes.iter().find(|it| it.is_size_line()).cloned();
        }
    }
}

impl Draft {
    fn new(size: Size, passed_over: Vec<Item>) -> Self {
        Self {
            size,
            passed_over,
            rows: Vec::new(),
        }
    }

    /// The index of the last wall row that follows a gap. For the very last row, the end of a line is a
    /// gap too, if the rows before it share one line.
    fn possible_top(&self) -> Option<usize> {
        let rows = &self.rows;
        let is_apart = |index: usize| {
            seam::is_below_blank_gap(rows, index)
                || index + 1 == rows.len() && seam::is_wider_than_neighbours(rows, index)
        };
        (1..rows.len()).rfind(|&index| rows[index].is_wall() && is_apart(index))
    }

    /// How many lines below the row before it the [possible top](Self::possible_top) stands.
    fn distance_of_possible_top(&self) -> u64 {
        self.possible_top()
            .map_or(0, |top| self.rows[top].gap.distance())
    }
}
