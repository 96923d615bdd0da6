"""The same kinds of fault in other forms, and the kinds that no public report shows."""

from check_rig import Scenario

OTHER_FAULTS = [
    Scenario(
        "load_before_barrier",
        "missing-read-barrier",
        reader="""
        fetch(0, scratch);  // chief
        if (!broken) noc_async_read_barrier();
        word(scratch + TILE) = word(scratch + 100);  // also
        noc_async_read_barrier();""",
    ),
    Scenario(
        "barrier_on_the_other_noc",
        "missing-read-barrier",
        reader="""
        noc_local_state_init(1);
        fetch(0, scratch);  // chief
        noc_async_read_barrier(broken ? 1 : 0);
        save(scratch, 0);  // also
        noc_async_read_barrier();""",
    ),
    Scenario(
        "barrier_for_another_transaction",
        "missing-read-barrier",
        reader="""
        noc_async_read_set_trid(1);
        fetch(0, scratch);  // chief
        noc_async_read_set_trid(2);
        fetch(1, scratch + TILE);
        noc_async_read_barrier_with_trid(broken ? 2 : 1);
        save(scratch, 0);  // also
        noc_async_read_barrier();""",
    ),
    Scenario(
        "dram_handed_over_after_a_flush",
        "missing-write-barrier",
        grid=(2, 1),
        says="page 3 of tensor 1",
        reader="""
        if (X == 0) {
            load(0, scratch);
            send(scratch, 3);  // chief
            broken ? noc_async_writes_flushed() : noc_async_write_barrier();
            signal(1, 0);
            noc_async_write_barrier();
        } else {
            noc_semaphore_wait(sem(0), 1);
            noc_async_read(output.get_noc_addr(3), scratch, TILE);  // also
            noc_async_read_barrier();
        }""",
    ),
    Scenario(
        "flag_on_another_channel",
        "missing-write-barrier",
        grid=(2, 1),
        reader="""
        if (X == 0) {
            load(0, scratch);
            noc_async_write_multicast(scratch, row(1, 1, scratch), TILE, 1);  // chief
            if (!broken) noc_async_write_barrier();
            signal(1, 0);
            noc_async_write_barrier();
        } else {
            noc_semaphore_wait(sem(0), 1);
            save(scratch, 0);  // also
        }""",
    ),
    Scenario(
        "two_cores_write_one_page",
        "data-race",
        grid=(2, 1),
        says="page 0 of tensor 1",
        reader="""
        load(0, scratch);
        save(scratch, broken ? 0 : X);  // chief""",
    ),
    Scenario(
        "two_processors_share_scratch",
        "data-race",
        reader="""
        word(scratch) = 1;  // also""",
        writer="""
        word(scratch + (broken ? 0 : 4)) = 2;  // chief""",
    ),
    Scenario(
        "sender_does_not_wait_for_room",
        "data-race",
        grid=(2, 1),
        reader="""
        for (uint32_t round = 1; round <= 2; ++round) {
            if (X == 0) {
                load(round, scratch);
                if (!broken) noc_semaphore_wait_min(sem(1), round - 1);
                noc_async_write(scratch, at(1, scratch), TILE);  // chief
                noc_async_write_barrier();
                signal(1, 0);
            } else {
                noc_semaphore_wait_min(sem(0), round);
                save(scratch, round);  // also
                signal(0, 1);
            }
        }""",
    ),
    Scenario(
        "waits_for_one_of_two",
        "data-race",
        grid=(3, 1),
        reader="""
        if (X > 0) {
            load(0, scratch);
            noc_async_write(scratch, at(0, scratch + X * TILE), TILE);  // chief
            noc_async_write_barrier();
            signal(0, 0);
        } else {
            noc_semaphore_wait_min(sem(0), broken ? 1 : 2);
            save(scratch + TILE, 0);  // also
        }""",
    ),
    Scenario(
        "the_slower_sender_could_be_first",
        "ambiguous-wait",
        grid=(3, 1),
        reader="""
        if (X > 0) {
            load(0, scratch);
            for (uint32_t i = 0; i < X * X; ++i) {
                noc_async_write(scratch, at(0, scratch + X * TILE), TILE);
                noc_async_write_barrier();
            }
            signal(0, broken ? 0 : X);  // also
        } else {
            noc_semaphore_wait_min(sem(broken ? 0 : 1), 1);  // chief
            save(scratch + TILE, 0);
        }""",
    ),
    Scenario(
        "flag_is_never_reset",
        "data-race",
        grid=(2, 1),
        reader="""
        for (uint32_t round = 1; round <= 2; ++round) {
            if (X == 0) {
                load(round, scratch);
                noc_semaphore_wait_min(sem(1), round);
                noc_async_write(scratch, at(1, scratch), TILE);  // chief
                put(sem(0), 1);
                noc_semaphore_set_remote(get_semaphore(0), at(1, sem(0)));
                noc_async_write_barrier();
            } else {
                if (!broken) *sem(0) = 0;
                signal(0, 1);
                noc_semaphore_wait(sem(0), 1);
                save(scratch, round);  // also
            }
        }""",
    ),
    Scenario(
        "counter_overshot_in_this_run",
        "semaphore-overshoot",
        grid=(3, 1),
        says="deadlock",
        reader="""
        if (X > 0) {
            signal(0, 0);  // also
            return;
        }
        noc_semaphore_wait(sem(0), broken ? 1 : 2);  // chief""",
    ),
    Scenario(
        "unpacks_what_it_packed_with_no_wait",
        "data-race",
        reader="feed(IN, 1);",
        compute="""
        start();
        cb_wait_front(IN, 1);
        tile_regs_acquire();
        copy_tile(IN, 0, 0);
        emit(AUX);  // chief
        if (!broken) cb_wait_front(AUX, 1);
        tile_regs_acquire();
        copy_tile(AUX, 0, 0);  // also
        emit(OUT);""",
        writer="drain(OUT, 1);",
    ),
    Scenario(
        "reads_after_the_pop",
        "beyond-wait",
        reader="feed(IN, 1);",
        writer="""
        cb_wait_front(IN, 1);  // also
        const uint32_t page = get_read_ptr(IN);
        if (broken) cb_pop_front(IN, 1);
        save(page, 0);  // chief""",
    ),
    Scenario(
        "pushes_without_a_reserve",
        "beyond-reservation",
        reader="""
        for (uint32_t i = 0; i < 5; ++i) {
            if (!broken) cb_reserve_back(IN, 1);
            cb_push_back(IN, 1);  // chief
        }""",
        writer="cb_wait_front(IN, 1); cb_pop_front(IN, 1);",
    ),
    Scenario(
        "tile_index_past_the_buffer",
        "outside-buffer",
        reader="feed(AUX, 2);",
        compute="""
        start();
        cb_wait_front(AUX, 2);
        tile_regs_acquire();
        copy_tile(AUX, broken ? 2 : 1, 0);  // chief
        emit(OUT);""",
    ),
    Scenario(
        "pointer_lands_in_the_next_buffer",
        "outside-buffer",
        says="lands in circular buffer 6",
        reader="""
        word(get_write_ptr(TINY) + (broken ? 64 : 12)) = 1;  // chief""",
    ),
    Scenario(
        "reads_across_a_page",
        "outside-page",
        reader="""
        noc_async_read(input.get_noc_addr(0) + 1024, scratch, broken ? TILE : 1024);  // chief
        noc_async_read_barrier();""",
    ),
    Scenario(
        "undeclared_semaphore",
        "undeclared-semaphore",
        says="semaphore 5",
        reader="""
        *sem(broken ? 5 : 2) = 1;  // chief""",
    ),
    Scenario(
        "read_at_exit",
        "read-in-flight-at-exit",
        reader="""
        fetch(0, scratch);  // chief
        if (!broken) noc_async_read_barrier();""",
    ),
    Scenario(
        "init_of_another_operation",
        "missing-init",
        reader="feed(IN, 2);",
        compute="""
        start();
        cb_wait_front(IN, 2);
        broken ? mul_init(IN, IN) : add_init(IN, IN);
        tile_regs_acquire();
        add_tiles(IN, IN, 0, 1, 0);  // chief
        emit(OUT);""",
    ),
    Scenario(
        "missing_sfpu_init",
        "missing-init",
        says="exp",
        reader="feed(IN, 1);",
        compute="""
        start();
        cb_wait_front(IN, 1);
        if (!broken) exp_tile_init();
        tile_regs_acquire();
        copy_tile(IN, 0, 0);
        exp_tile(0);  // chief
        emit(OUT);""",
    ),
    Scenario(
        "reduce_mask_left_on",
        "missing-uninit",
        reader="feed(IN, 2); feed(AUX, 1);",
        compute="""
        start();
        reduce_init<PoolType::MAX, ReduceDim::REDUCE_COL>(IN, AUX, OUT);
        if (!broken) reduce_uninit();
        copy_init(IN);
        relay(1);  // chief""",
    ),
    Scenario(
        "packer_format",
        "missing-reconfig",
        says="packer",
        reader="feed(IN, 1);",
        compute="""
        start();
        if (!broken) pack_reconfig_data_format(FP32);
        cb_wait_front(IN, 1);
        tile_regs_acquire();
        copy_tile(IN, 0, 0);
        emit(FP32);  // chief""",
    ),
    Scenario(
        "exact_buffer_into_the_matrix_unit",
        "unpack-to-dest-misuse",
        compute="""
        const uint32_t cb = broken ? EXACT : FP32;
        compute_kernel_hw_startup(cb, cb, cb);
        tile_regs_acquire();
        emit(cb);
        cb_wait_front(cb, 1);
        add_init(cb, cb);
        tile_regs_acquire();
        add_tiles(cb, cb, 0, 0, 0);  // chief
        tile_regs_commit();""",
    ),
    Scenario(
        "packs_with_no_wait",
        "dest-protocol",
        reader="feed(IN, 1);",
        compute="""
        start();
        cb_wait_front(IN, 1);
        cb_reserve_back(OUT, 1);
        tile_regs_acquire();
        copy_tile(IN, 0, 0);
        tile_regs_commit();
        if (!broken) tile_regs_wait();
        pack_tile(0, OUT);  // chief
        tile_regs_release();""",
    ),
    Scenario(
        "unwritten_data_decides_a_branch",
        "never-written-data",
        says="branch",
        reader="""
        if (!broken) word(scratch) = 3;
        const uint32_t count = word(scratch);  // also
        if (count % 8 == 3) load(0, scratch);  // chief""",
    ),
    Scenario(
        "unwritten_data_is_a_page_number",
        "never-written-data",
        reader="""
        if (!broken) word(scratch) = 3;
        const uint32_t page = word(scratch) & 15;  // also
        load(page, scratch);  // chief""",
    ),
    Scenario(
        "three_of_four_page_numbers",
        "never-written-data",
        says="local variable",
        reader="""
        volatile uint32_t pages[4];
        for (uint32_t i = 0; i < (broken ? 3 : 4); ++i) pages[i] = i;
        for (uint32_t i = 0; i < 4; ++i) {
            const uint32_t page = pages[i] % 16;  // also
            load(page, scratch);  // chief
        }""",
    ),
    Scenario(
        "unwritten_data_from_another_core",
        "never-written-data",
        grid=(2, 1),
        says="element (16, 16)",
        reader="""
        if (X == 0) {
            noc_async_read(input.get_noc_addr(0), scratch, broken ? 1536 : TILE);
            noc_async_read_barrier();
            noc_async_write(scratch, at(1, scratch), TILE);  // chief
            noc_async_write_barrier();
            signal(1, 0);
        } else {
            noc_semaphore_wait(sem(0), 1);
            save(scratch, 0);  // also
        }""",
    ),
    Scenario(
        "a_receiver_never_signals",
        "deadlock",
        grid=(4, 1),
        says="to be 3, and it is 2",
        reader="""
        if (X == 0) {
            noc_semaphore_wait(sem(0), 3);  // chief
            put(sem(1), 1);
            noc_semaphore_set_multicast(get_semaphore(1), row(1, 3, sem(1)), 3);
            noc_async_write_barrier();
        } else {
            if (X < 3 || !broken) signal(0, 0);  // also
            noc_semaphore_wait(sem(1), 1);
        }
        feed(IN, 1);""",
        compute="start(); relay(1);",
        writer="cb_wait_front(OUT, 1);",
    ),
    Scenario(
        "consumer_ends_early",
        "deadlock",
        says="BRISC has popped 1 in all, and has ended",
        reader="feed(IN, 8);",
        compute="""
        start();
        relay(8);  // chief""",
        writer="""
        drain(OUT, broken ? 1 : 8);  // also""",
    ),
    Scenario(
        "waits_for_more_than_fits",
        "deadlock",
        says="only 4 pages",
        reader="feed(IN, 4);",
        writer="""
        cb_wait_front(IN, broken ? 5 : 4);  // chief""",
    ),
]
