
/* Follows every board's memory map. */

/* The stack grows down from the data towards the start of RAM, so an overflow faults. */
_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_stack_end = ORIGIN(STACK);

/* The board's name for `marble`, and the chip's for probe-rs. They take no flash. */
SECTIONS
{
  .marble.board 0 (INFO) : { KEEP(*(.marble.board)) }
  .probe-rs.chip 0 (INFO) : { KEEP(*(.probe-rs.chip)) }
} INSERT AFTER .uninit;
