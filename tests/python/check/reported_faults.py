"""Faults that kernel authors have reported in public, each reduced to a few lines, with its repair."""

from check_rig import Scenario

REPORTED_FAULTS = [
    Scenario(
        "missing_read_barrier",
        "missing-read-barrier",
        says="circular buffer 0",
        reader="""
        for (uint32_t i = 0; i < 4; ++i) load(i, scratch + i * TILE);
        cb_reserve_back(IN, 4);
        for (uint32_t i = 0; i < 4; ++i)
            noc_async_read(get_noc_addr(scratch + i * TILE), get_write_ptr(IN) + i * TILE, TILE);  // chief
        if (!broken) noc_async_read_barrier();
        cb_push_back(IN, 4);  // also
        noc_async_read_barrier();""",
        compute="start(); relay(4);",
        writer="drain(OUT, 4);",
    ),
    Scenario(
        "source_freed_before_flush",
        "missing-flush",
        reader="feed(IN, 8);",
        compute="start(); relay(8);",
        writer="""
        for (uint32_t i = 0; i < 8; ++i) {
            cb_wait_front(OUT, 1);
            send(get_read_ptr(OUT), i);  // chief
            if (!broken) noc_async_writes_flushed();
            cb_pop_front(OUT, 1);  // also
        }
        noc_async_write_barrier();""",
    ),
    Scenario(
        "atomic_at_exit",
        "atomic-in-flight-at-exit",
        grid=(2, 1),
        reader="""
        if (X == 1) return noc_semaphore_wait(sem(0), 1);
        noc_semaphore_inc(at(1, sem(0)), 1);  // chief
        broken ? noc_async_write_barrier() : noc_async_atomic_barrier();""",
    ),
    Scenario(
        "write_at_exit",
        "write-in-flight-at-exit",
        grid=(4, 1),
        reader="""
        if (X > 0) return noc_semaphore_wait(sem(0), 1);
        put(sem(0), 1);
        noc_semaphore_set_multicast(get_semaphore(0), row(1, 3, sem(0)), 3);  // chief
        broken ? noc_async_atomic_barrier() : noc_async_write_barrier();""",
    ),
    Scenario(
        "semaphore_reset",
        "semaphore-race",
        grid=(3, 1),
        says="semaphore 0",
        reader="""
        if (X > 0) {
            signal(0, 0);  // chief
            return;
        }
        if (broken) noc_semaphore_set(sem(0), 0);  // also
        noc_semaphore_wait(sem(0), 2);""",
    ),
    Scenario(
        "equality_wait_overshot",
        "semaphore-overshoot",
        grid=(2, 1),
        reader="""
        for (uint32_t round = 1; round <= 3; ++round) {
            if (X == 0) {
                put(sem(1), round);
                noc_semaphore_set_multicast(get_semaphore(1), row(1, 1, sem(0)), 1);  // also
                noc_async_write_barrier();
            } else if (broken) {
                noc_semaphore_wait(sem(0), round);  // chief
            } else {
                noc_semaphore_wait_min(sem(0), round);
            }
        }""",
    ),
    Scenario(
        "multicast_count",
        "multicast-count",
        grid=(8, 1),
        says="count of 9, but reaches 7",
        reader="""
        if (X > 0) return;
        load(0, scratch);
        noc_async_write_multicast(scratch, row(1, 9, scratch), TILE, broken ? 9 : 7);  // chief
        noc_async_write_barrier();""",
    ),
    Scenario(
        "multicast_corners",
        "multicast-corners",
        grid=(3, 3),
        writer="""
        if (X + Y > 0) return;
        load(0, scratch);
        const uint64_t block = broken ? get_noc_multicast_addr(2, 3, 3, 4, scratch)
                                      : get_noc_multicast_addr(3, 4, 2, 3, scratch);
        noc_async_write_multicast(scratch, block, TILE, 4);  // chief
        noc_async_write_barrier();""",
    ),
    Scenario(
        "loopback_not_landed",
        "missing-write-barrier",
        grid=(4, 1),
        reader="""
        cb_reserve_back(IN, 1);
        if (X == 0) {
            load(0, scratch);
            noc_async_write_multicast_loopback_src(scratch, row(0, 3, get_write_ptr(IN)), TILE, 4, true);  // chief
            put(sem(0), 1);
            noc_semaphore_set_multicast(get_semaphore(0), row(0, 3, sem(0)), 3);
            broken ? noc_async_writes_flushed() : noc_async_write_barrier();
        } else {
            noc_semaphore_wait(sem(0), 1);
        }
        cb_push_back(IN, 1);  // also
        noc_async_write_barrier();""",
        compute="start(); relay(1);",
    ),
    Scenario(
        "multicast_source_changed",
        "missing-flush",
        grid=(3, 1),
        reader="""
        if (X > 0) return;
        put(&word(scratch), 1);
        noc_async_write_multicast(scratch, row(1, 2, scratch), 4, 2);  // chief
        if (!broken) noc_async_writes_flushed();
        word(scratch) = 2;  // also
        noc_async_write_barrier();""",
    ),
    Scenario(
        "push_and_wait_disagree",
        "deadlock",
        says="2 pages of circular buffer 1, which holds 1",
        reader="""
        feed(AUX, 1);  // also
        feed(IN, 8);""",
        compute="""
        start();
        cb_wait_front(AUX, broken ? 2 : 1);  // chief
        relay(8);""",
        writer="drain(OUT, 8);",
    ),
    Scenario(
        "block_straddles_the_end",
        "buffer-straddle",
        reader="""
        for (uint32_t block = 0; block < 6; ++block) {
            const uint32_t pages = block % 3 == 2 && broken ? 1 : 2;
            cb_reserve_back(IN, pages);  // also
            for (uint32_t i = 0; i < pages; ++i) load(i, get_write_ptr(IN) + i * TILE);  // chief
            cb_push_back(IN, pages);
        }""",
        writer="""
        for (uint32_t block = 0; block < 6; ++block) {
            const uint32_t pages = block % 3 == 2 && broken ? 1 : 2;
            cb_wait_front(IN, pages);
            cb_pop_front(IN, pages);
        }""",
    ),
    Scenario(
        "write_beyond_the_reservation",
        "beyond-reservation",
        says="page 1 of circular buffer 0",
        reader="""
        cb_reserve_back(IN, broken ? 1 : 2);
        fetch(0, get_write_ptr(IN));
        fetch(1, get_write_ptr(IN) + TILE);  // chief
        cb_reserve_back(IN, 2);
        noc_async_read_barrier();
        cb_push_back(IN, 2);""",
        writer="drain(IN, 2);",
    ),
    Scenario(
        "two_producers",
        "two-buffer-owners",
        reader="""
        cb_reserve_back(IN, 1);
        cb_push_back(IN, 1);  // also""",
        writer="""
        cb_reserve_back(broken ? IN : AUX, 1);
        cb_push_back(broken ? IN : AUX, 1);  // chief""",
    ),
    Scenario(
        "two_consumers",
        "two-buffer-owners",
        reader="feed(IN, 2);",
        compute="""
        cb_wait_front(IN, 1);
        cb_pop_front(IN, 1);  // also""",
        writer="""
        if (!broken) return;
        cb_wait_front(IN, 1);
        cb_pop_front(IN, 1);  // chief""",
    ),
    Scenario(
        "scratch_too_small",
        "outside-buffer",
        says="circular buffer 3, which has 16 bytes",
        reader="""
        const uint32_t aligned = (get_write_ptr(broken ? TINY : SCRATCH) + 63) & ~63U;
        noc_async_read(input.get_noc_addr(0) + 32, aligned + 32, 2);  // chief
        noc_async_read_barrier();""",
    ),
    Scenario(
        "one_core_too_many",
        "outside-tensor",
        grid=(9, 2),
        says="page 17 of tensor",
        reader="""
        const uint32_t page = Y * 9 + X;
        if (page == 17 && !broken) return;
        load(page, scratch);  // chief
        save(scratch, page);""",
    ),
    Scenario(
        "dram_alignment",
        "misaligned-transfer",
        says="modulo 64",
        reader="""
        noc_async_read(input.get_noc_addr(0) + 32, scratch + (broken ? 0 : 32), 32);  // chief
        noc_async_read_barrier();""",
    ),
    Scenario(
        "stale_runtime_argument",
        "stale-address",
        stale_input=True,
        says="not an operand",
        reader="""
        load(0, scratch);  // chief
        save(scratch, 0);""",
    ),
    Scenario(
        "argument_out_of_range",
        "argument-out-of-range",
        says="index 3",
        reader="""
        if (!broken && get_arg_val<uint32_t>(0) == 0) return;
        const uint32_t first = get_arg_val<uint32_t>(3);  // chief
        for (uint32_t i = 0; i < get_arg_val<uint32_t>(0); ++i) load(first + i, scratch);""",
    ),
    Scenario(
        "dest_overflow",
        "dest-overflow",
        reader="feed(IN, 1);",
        writer="drain(OUT, 1);",
        compute="""
        start();
        cb_wait_front(IN, 1);
        tile_regs_acquire();
        for (uint32_t slot = 0; slot < (broken ? 5 : 4); ++slot) copy_tile(IN, 0, slot);  // chief
        emit(OUT);""",
    ),
    Scenario(
        "missing_reconfig",
        "missing-reconfig",
        says="Float32",
        reader="feed(IN, 1); feed(AUX, 1);",
        compute="""
        compute_kernel_hw_startup(IN, FP32, OUT);
        cb_wait_front(IN, 1);
        cb_wait_front(AUX, 1);
        if (!broken) reconfig_data_format(IN, AUX);
        mul_init(IN, AUX);
        tile_regs_acquire();
        mul_tiles(IN, AUX, 0, 0, 0);  // chief
        emit(OUT);""",
        writer="drain(OUT, 1);",
    ),
    Scenario(
        "missing_startup",
        "missing-startup",
        reader="feed(IN, 1);",
        writer="drain(OUT, 1);",
        compute="""
        if (!broken) compute_kernel_hw_startup(IN, OUT);
        copy_init(IN);
        cb_wait_front(IN, 1);
        tile_regs_acquire();
        copy_tile(IN, 0, 0);  // chief
        emit(OUT);""",
    ),
    Scenario(
        "unwritten_row_with_zero_weight",
        "never-written-data",
        says="circular buffer 0",
        reader="""
        cb_reserve_back(IN, 1);
        cb_reserve_back(AUX, 1);
        for (uint32_t i = 0; i < TILE; i += 4) word(get_write_ptr(AUX) + i) = 0;
        noc_async_read(input.get_noc_addr(0), get_write_ptr(IN), broken ? TILE - 32 : TILE);
        noc_async_read_barrier();
        cb_push_back(IN, 1);
        cb_push_back(AUX, 1);""",
        compute="""
        start();
        cb_wait_front(IN, 1);
        cb_wait_front(AUX, 1);
        matmul_init(AUX, IN);
        tile_regs_acquire();
        matmul_tiles(AUX, IN, 0, 0, 0);  // chief
        emit(OUT);""",
        writer="""
        drain(OUT, 1);  // also""",
    ),
    Scenario(
        "stack_overflow",
        "stack-overflow",
        reader="""
        const auto sum = []<uint32_t Count>() __attribute__((noinline)) {  // chief
            volatile uint32_t table[Count];
            for (uint32_t i = 0; i < Count; ++i) table[i] = i;
            return table[X];
        };
        word(scratch) = broken ? sum.operator()<4096>() : sum.operator()<256>();""",
    ),
    Scenario(
        "poll_without_invalidate",
        "poll-without-invalidate",
        grid=(2, 1),
        says="off by default",
        reader="""
        volatile uint32_t* flag = sem(0);
        if (X == 0) {
            signal(1, 0);  // also
        } else if (broken) {
            while (*flag == 0) {}  // chief
        } else {
            while (*flag == 0) invalidate_l1_cache();
        }""",
    ),
    Scenario(
        "inline_write_to_l1",
        "inline-write-erratum",
        grid=(4, 1),
        reader="""
        if (X == 0) return;
        if (broken) noc_inline_dw_write<InlineWriteDst::REG>(at(0, scratch + 16 * X), 1);  // chief
        else noc_inline_dw_write(at(0, scratch + 16 * X), 1);
        noc_async_write_barrier();""",
    ),
    Scenario(
        "two_nocs_on_one_endpoint",
        "two-nocs-on-dram-endpoint",
        reader="""
        load(0, scratch);  // also""",
        writer="""
        noc_async_read(input.get_noc_addr(8, 0, broken ? 0 : 1), scratch + TILE, TILE);  // chief
        noc_async_read_barrier();""",
    ),
]
