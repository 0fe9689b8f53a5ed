
/* build.rs appends this file to every board's memory map. */

/* The stack lies below the data and grows down towards the start of RAM. An overflow therefore
   runs off the end of RAM and faults, instead of overwriting the data. */
_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_stack_end = ORIGIN(STACK);

/* A smaller stack would link, and then overflow on the first hard request. */
ASSERT(LENGTH(STACK) >= 3K, "the memory map's STACK must be at least 3K");

/* These sections hold the board's name, which `marble` reads, and the chip's name, which probe-rs
   reads. They stay in the ELF file and take no flash. */
SECTIONS
{
  .marble.board 0 (INFO) : { KEEP(*(.marble.board)) }
  .probe-rs.chip 0 (INFO) : { KEEP(*(.probe-rs.chip)) }
} INSERT AFTER .uninit;
