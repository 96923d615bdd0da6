"""Kernels that look suspicious and are right. One with a `kind` is disputed, and gets a note of that kind."""

from check_rig import Scenario

LEGAL_IDIOMS = [
    Scenario(
        "scratch_and_constants_are_left",
        reader="""
        cb_reserve_back(SCRATCH, 1);
        load(0, scratch + 3 * TILE);
        feed(AUX, 1);""",
        writer="cb_wait_front(AUX, 1); save(get_read_ptr(AUX), 0);",
    ),
    Scenario(
        "reserving_ahead",
        reader="""
        for (uint32_t i = 0; i < 9; ++i) {
            cb_reserve_back(IN, 2);
            load(i, get_write_ptr(IN));
            cb_push_back(IN, 1);
        }""",
        writer="drain(IN, 9);",
    ),
    Scenario(
        "cumulative_waits",
        reader="feed(SCRATCH, 48);",
        writer="""
        for (uint32_t lap = 0; lap < 2; ++lap) {
            for (uint32_t pages = 8; pages <= 24; pages += 8) {
                cb_wait_front(SCRATCH, pages);
                save(get_read_ptr(SCRATCH) + (pages - 1) * TILE, 0);
            }
            cb_pop_front(SCRATCH, 24);
        }""",
    ),
    Scenario(
        "blocks_of_mixed_sizes",
        reader="""
        for (uint32_t pages : {3, 1, 2, 2, 1, 3}) {
            cb_reserve_back(IN, pages);
            for (uint32_t i = 0; i < pages; ++i) load(i, get_write_ptr(IN) + i * TILE);
            cb_push_back(IN, pages);
        }""",
        writer="drain(IN, 12);",
    ),
    Scenario(
        "counters_wrap",
        reader="""
        for (uint32_t i = 0; i < 22000; ++i) {
            cb_reserve_back(SCRATCH, 3);
            word(scratch) = i;
            cb_push_back(SCRATCH, 3);
        }""",
        writer="""
        for (uint32_t i = 0; i < 22000; ++i) {
            cb_wait_front(SCRATCH, 3);
            ASSERT(word(get_read_ptr(SCRATCH)) == i);
            cb_pop_front(SCRATCH, 3);
        }""",
    ),
    Scenario(
        "two_indices_over_one_memory",
        reader="feed(SCRATCH, 1);",
        compute="""
        start();
        cb_wait_front(SCRATCH, 1);
        tile_regs_acquire();
        copy_tile(SCRATCH, 0, 0);
        exp_tile_init();
        exp_tile(0);
        emit(ALIAS);""",
        writer="drain(ALIAS, 1);",
    ),
    Scenario(
        "buffer_over_a_shard",
        reader="cb_push_back(SHARD, 4);",
        compute="""
        start();
        tile_regs_acquire();
        copy_tile(SHARD, 3, 0);
        emit(OUT);""",
        writer="drain(OUT, 1); save(get_read_ptr(SHARD) + 2 * TILE, 1);",
    ),
    Scenario(
        "writing_into_a_partners_buffer",
        grid=(2, 1),
        reader="""
        load(X, scratch);
        cb_reserve_back(IN, 1);
        noc_async_write(scratch, at(1 - X, get_write_ptr(IN)), TILE);
        noc_async_write_barrier();
        signal(1 - X, 0);
        noc_semaphore_wait_min(sem(0), 1);
        cb_push_back(IN, 1);
        *sem(0) = 0;""",
        writer="cb_wait_front(IN, 1); save(get_read_ptr(IN), X);",
    ),
    Scenario(
        "flush_before_reuse",
        reader="""
        for (uint32_t i = 0; i < 3; ++i) {
            load(i, scratch);
            send(scratch, i);
            noc_async_writes_flushed();
        }
        noc_async_write_barrier();""",
    ),
    Scenario(
        "multicast_round_the_sender_and_the_torus",
        "unlinked-multicasts",
        grid=(11, 1),
        reader="""
        if (X != 1) return;
        load(0, scratch);
        noc_async_write_multicast(scratch, row(0, 2, scratch), TILE, 2);
        noc_async_write_multicast(scratch, row(11, 0, scratch + TILE), TILE, 3);
        noc_async_write_barrier();""",
    ),
    Scenario(
        "data_then_flag_with_no_barrier",
        grid=(4, 1),
        reader="""
        if (X == 0) put(sem(1), 1);
        for (uint32_t block = 0; block < 9; ++block) {
            cb_reserve_back(IN, 1);
            if (X == 0) {
                load(block, get_write_ptr(IN));
                noc_semaphore_wait(sem(0), 3);
                *sem(0) = 0;
                noc_async_write_multicast(get_write_ptr(IN), row(1, 3, get_write_ptr(IN)), TILE, 3, true);
                noc_semaphore_set_multicast(get_semaphore(1), row(1, 3, sem(1)), 3);
                noc_async_writes_flushed();
            } else {
                *sem(1) = 0;
                noc_semaphore_inc(at(0, sem(0)), 1);
                noc_semaphore_wait(sem(1), 1);
            }
            cb_push_back(IN, 1);
        }
        noc_async_full_barrier();""",
        compute="start(); relay(9);",
        writer="""
        for (uint32_t i = 0; i < 9; ++i) {
            cb_wait_front(OUT, 1);
            save(get_read_ptr(OUT), X);
            cb_pop_front(OUT, 1);
        }""",
    ),
    Scenario(
        "loopback_onto_its_own_source",
        "unlinked-multicasts",
        grid=(3, 1),
        reader="""
        if (X == 0) {
            load(0, scratch);
            put(sem(0), 1);
            noc_async_write_multicast_loopback_src(scratch, row(0, 2, scratch), TILE, 3);
            noc_semaphore_set_multicast_loopback_src(get_semaphore(0), row(0, 2, sem(0)), 3);
        }
        noc_semaphore_wait(sem(0), 1);
        save(scratch, X);""",
    ),
    Scenario(
        "addresses_that_only_agree",
        reader="""
        noc_async_read(input.get_noc_addr(0) + 16, scratch + 80, 48);
        noc_async_read_barrier();
        noc_async_write(scratch + 80, output.get_noc_addr(0) + 32, 48);
        noc_async_write_barrier();""",
    ),
    Scenario(
        "handshake_at_top_and_bottom",
        reader="feed(IN, 5);",
        writer="drain(OUT, 5);",
        compute="""
        start();
        for (uint32_t i = 0; i < 5; ++i) {
            tile_regs_acquire();
            tile_regs_wait();
            cb_wait_front(IN, 1);
            cb_reserve_back(OUT, 1);
            copy_tile(IN, 0, 0);
            pack_tile(0, OUT);
            cb_pop_front(IN, 1);
            cb_push_back(OUT, 1);
            tile_regs_commit();
            tile_regs_release();
        }""",
    ),
    Scenario(
        "reserving_a_full_buffer_before_popping_it",
        reader="feed(IN, 1);",
        writer="drain(OUT, 1);",
        compute="""
        start();
        cb_wait_front(IN, 1);
        for (uint32_t i = 0; i < 2; ++i) {
            tile_regs_acquire();
            copy_tile(IN, 0, 0);
            emit(AUX);
        }
        cb_reserve_back(AUX, 1);
        cb_wait_front(AUX, 1);
        tile_regs_acquire();
        copy_tile(AUX, 0, 0);
        cb_pop_front(AUX, 1);
        emit(AUX);
        relay(1);""",
    ),
    Scenario(
        "a_flag_in_plain_l1",
        reader="""
        word(scratch + TILE) = 0;
        feed(AUX, 1);
        load(0, scratch);
        word(scratch + TILE) = 7;""",
        writer="""
        cb_wait_front(AUX, 1);
        volatile uint32_t* flag = &word(scratch + TILE);
        while (*flag != 7) invalidate_l1_cache();
        save(scratch, 0);""",
    ),
    Scenario(
        "a_counter_in_plain_l1",
        grid=(3, 1),
        reader="""
        if (X == 0) {
            volatile uint32_t* count = &word(scratch);
            *count = 0;
            signal(1, 0);
            signal(2, 0);
            while (*count < 2) invalidate_l1_cache();
            save(scratch + 2 * TILE, 0);
        } else {
            load(X, scratch);
            noc_async_write(scratch, at(0, scratch + X * TILE), TILE);
            noc_async_write_barrier();
            noc_semaphore_wait(sem(0), 1);
            noc_semaphore_inc(at(0, scratch), 1);
            noc_async_atomic_barrier();
        }""",
    ),
    Scenario(
        "unwritten_half_of_a_word_is_masked_off",
        reader="""
        *(volatile uint16_t*)scratch = 2;
        load(word(scratch) & 0xFFFF, scratch + TILE);""",
    ),
    Scenario(
        "write_flush_increment",
        "write-before-increment",
        grid=(2, 1),
        reader="""
        if (X == 0) {
            load(0, scratch);
            noc_async_write(scratch, at(1, scratch), TILE);
            noc_async_writes_flushed();
            signal(1, 0);
            noc_async_write_barrier();
        } else {
            noc_semaphore_wait(sem(0), 1);
            save(scratch, 0);
        }""",
    ),
    Scenario(
        "growing_counter",
        "counter-in-flight",
        grid=(2, 1),
        reader="""
        if (X == 1) return noc_semaphore_wait_min(sem(0), 3);
        for (uint32_t count = 1; count <= 3; ++count) {
            put(sem(1), count);
            noc_semaphore_set_remote(get_semaphore(1), at(1, sem(0)));
        }
        noc_async_write_barrier();""",
    ),
    Scenario(
        "a_constant_pushed_with_no_reserve",
        "unreserved-fresh-pages",
        reader="load(0, get_write_ptr(AUX)); cb_push_back(AUX, 1);",
        writer="drain(AUX, 1);",
    ),
    Scenario(
        "one_wait_for_two_buffers",
        "implied-wait",
        reader="feed(AUX, 1); feed(IN, 1);",
        compute="start(); cb_wait_front(IN, 1); tile_regs_acquire(); copy_tile(AUX, 0, 0); emit(OUT);",
    ),
    Scenario(
        "one_init_for_two_simple_operations",
        "borrowed-init",
        compute="start(); tile_regs_acquire(); mul_binary_tile_init(); add_binary_tile(0, 1, 0); emit(OUT);",
    ),
    Scenario(
        "ends_on_a_flush",
        "unacknowledged-at-exit",
        reader="""
        load(0, scratch);
        send(scratch, 0);
        noc_async_writes_flushed();""",
    ),
]

# The lower half of the input tile is never written, and its product lands in the lower half of the output.
UNWRITTEN_PADDING = Scenario(
    "unwritten_padding",
    reader="""
        feed(AUX, 1);
        cb_reserve_back(IN, 1);
        noc_async_read(input.get_noc_addr(0), get_write_ptr(IN), TILE / 2);
        noc_async_read_barrier();
        cb_push_back(IN, 1);""",
    writer="drain(OUT, 1);",
    compute="""
        start();
        cb_wait_front(IN, 1);
        cb_wait_front(AUX, 1);
        matmul_init(IN, AUX);
        tile_regs_acquire();
        matmul_tiles(IN, AUX, 0, 0, 0);
        emit(OUT);""",
)
