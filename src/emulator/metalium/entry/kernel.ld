/* Addresses are those of abi/memory_map.h. As on the chip, constants count against the processor's own RAM; string
   literals, which only debugging uses, do not. */
ENTRY(_start)
SECTIONS {
  .text 0x40000000 : {
    *(.text .text.*)
    *(.rodata.str* .rodata.*.str*)
    . = ALIGN(4);
    __init_array_start = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    __init_array_end = .;
  }
  . = 0xFFB00000;
  .data : { *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*) }
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) }
  /DISCARD/ : { *(.eh_frame .comment .note .note.*) }
}
