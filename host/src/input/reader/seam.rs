//! Where a second board starts, in a draft that is more than one board.

use super::draft::{Draft, Row, pieces};

impl Draft {
    /// Whether it starts with walls that were left over from the board before. With the next
    /// board's rows they might pass for a taller one.
    pub(super) fn starts_with_spare_walls(&self) -> bool {
        let is_spare = |seam| self.rows[..seam].iter().all(|row| row.line.is_all_wall());
        self.size_line.is_none() && self.seam().is_some_and(is_spare)
    }

    /// Takes off the rows that are the next board's, if there are any.
    pub(super) fn split_off_next_board(&mut self) -> Vec<Row> {
        let start = self.seam().unwrap_or(self.rows.len());
        self.rows.split_off(start)
    }

    fn seam(&self) -> Option<usize> {
        let (rows, spacing) = (&self.rows, self.spacing());
        let is_wall = |index: usize| rows[index].line.is_all_wall();
        let width = |index: usize| rows[index].line.symbols.len();

        let after_odd_gap =
            (1..rows.len()).find(|&index| rows[index].gap > spacing && is_wall(index));
        let after_own_size = self
            .size()
            .map(|(count, _)| count)
            .filter(|&count| count < rows.len());
        after_odd_gap.or(after_own_size).or_else(|| {
            // With even gaps throughout, only a bottom wall beside a top wall shows the place. If
            // there are several such, a spare wall row goes to the first board, whose answer it
            // does not change.
            let is_seam = |&index: &usize| {
                let is_between_pieces = pieces(&rows[..index]) & pieces(&rows[index..]) != 0;
                let is_after_spare_wall =
                    index == 1 && self.size_line.is_none() && width(0) != width(1);
                rows[index].gap > 0
                    && is_wall(index - 1)
                    && is_wall(index)
                    && (is_between_pieces || is_after_spare_wall)
            };
            let seams: Vec<_> = (1..rows.len()).filter(is_seam).collect();
            let by_width = seams.iter().find(|&&seam| width(seam - 1) != width(seam));
            by_width.or(seams.last()).copied()
        })
    }
}
