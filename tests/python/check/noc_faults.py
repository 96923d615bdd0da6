"""Kernels that break the NoC's own rules, and those that only come close."""

from check_rig import Scenario

NOC_FAULTS = [
    *(
        Scenario(
            f"{name}_inside_a_linked_transaction",
            "broken-link",
            grid=(3, 1),
            reader=f"""
            if (X != 0) return;
            load(0, scratch);
            noc_async_write_multicast(scratch, row(1, 2, scratch), TILE, 2, true);  // also
            if (!broken) noc_async_write_multicast(scratch, row(1, 2, scratch + TILE), TILE, 2);
            if (!broken) noc_async_write_barrier();
            {call};  // chief
            noc_async_full_barrier();""",
        )
        for name, call in {
            "read": "fetch(1, scratch + TILE)",
            "increment": "noc_semaphore_inc(at(1, sem(0)), 1)",
            "other_rectangle": "noc_async_write_multicast(scratch, row(1, 1, scratch + 2 * TILE), TILE, 1)",
        }.items()
    ),
    Scenario(
        "linked_transaction_left_open",
        "broken-link",
        grid=(2, 1),
        says="the kernel ends",
        reader="""
        if (X != 0) return;
        load(0, scratch);
        noc_async_write_multicast(scratch, row(1, 1, scratch), TILE, 1, broken);  // chief
        noc_async_write_barrier();""",
    ),
    Scenario(
        "multicast_on_a_unicast_channel",
        "channel-class",
        grid=(2, 1),
        reader="""
        if (X != 0) return;
        noc_semaphore_set_multicast(get_semaphore(0), row(1, 1, sem(0)), 1, false, noc_index, broken ? 1 : 5);  // chief
        noc_async_write_barrier();""",
    ),
    Scenario(
        "unicast_on_a_multicast_channel",
        "channel-class",
        reader="""
        load(0, scratch);
        noc_async_write(scratch, output.get_noc_addr(0), TILE, noc_index, broken ? 4 : 3);  // chief
        noc_async_write_barrier();""",
    ),
    Scenario(
        "read_of_nothing",
        "empty-transfer",
        reader="""
        noc_async_read(input.get_noc_addr(0), scratch, broken ? 0 : 64);  // chief
        noc_async_read_barrier();""",
    ),
    Scenario(
        "loopback_to_nobody_else",
        "lone-loopback",
        grid=(2, 1),
        reader="""
        if (X != 0) return;
        const uint32_t last = broken ? 0 : 1;
        load(0, scratch);
        noc_async_write_multicast_loopback_src(scratch, row(0, last, scratch + TILE), TILE, last + 1);  // chief
        noc_async_write_barrier();""",
    ),
    Scenario(
        "reader_writes_on_the_writers_noc",
        "shared-noc",
        reader="""
        const uint8_t noc = broken ? 1 : 0;
        noc_local_state_init(noc);
        load(0, scratch);
        noc_async_write(scratch, output.get_noc_addr(0, 0, noc), TILE, noc);  // chief
        noc_async_write_barrier(noc);
        feed(IN, 2);""",
        writer="drain(IN, 2);",
    ),
    Scenario(
        "writer_reads_on_the_readers_noc",
        "shared-noc",
        reader="load(0, scratch);",
        writer="""
        const uint8_t noc = broken ? 0 : 1;
        noc_local_state_init(noc);
        noc_async_read(input.get_noc_addr(1, 0, noc), scratch + TILE, TILE, noc);  // chief
        noc_async_read_barrier(noc);""",
    ),
    Scenario(
        "barrier_on_a_multicasts_transaction_id",
        "multicast-transaction-id",
        grid=(3, 1),
        reader="""
        if (X != 0) return;
        load(0, scratch);
        noc_async_write_set_trid(3);
        noc_async_write_multicast(scratch, row(1, 2, scratch), TILE, 2);  // also
        if (broken) noc_async_write_barrier_with_trid(3);  // chief
        noc_async_write_barrier();
        reset_noc_trid_barrier_counter();
        noc_async_write_set_trid(0);""",
    ),
    Scenario(
        "multicast_spoils_an_id_for_the_next_launch",
        "multicast-transaction-id",
        grid=(3, 1),
        says="later launch",
        reader="""
        if (X != 0) return;
        load(0, scratch);
        noc_async_write_set_trid(broken ? 3 : 0);
        noc_async_write_multicast(scratch, row(1, 2, scratch), TILE, 2);  // chief
        noc_async_write_barrier();
        noc_async_write_set_trid(0);""",
    ),
    Scenario(
        "transaction_id_left_set",
        "transaction-id-at-exit",
        reader="""
        load(0, scratch);
        noc_async_write_set_trid(2);  // chief
        save(scratch, 0);
        if (!broken) noc_async_write_set_trid(0);""",
    ),
    *(
        Scenario(
            f"{name}_reads_counted",
            "miscounted-transfers",
            says=f"1 {name} transfers",
            reader=f"""
            noc_async_read_one_packet_set_state(input.get_noc_addr(0), 1024);
            for (uint32_t offset : {{0, 1024}})
                noc_async_read_one_packet_with_state<false>(input.get_noc_addr(0) + offset, scratch + offset);
            noc_async_read_inc_num_issued(broken ? {count} : 2);  // also
            noc_async_read_barrier();  // chief""",
        )
        for name, count in {"fewer": 1, "more": 3}.items()
    ),
    Scenario(
        "read_never_counted",
        "miscounted-transfers",
        says="returns early",
        reader="""
        noc_async_read_set_state(input.get_noc_addr(0));
        noc_async_read_with_state<false>(input.get_noc_addr(0), scratch, TILE);  // also
        if (!broken) noc_async_read_inc_num_issued(1);
        noc_async_read_barrier();  // chief""",
    ),
]


def _pairs(name, kind, sender, turn=""):
    """Two pairs of cores in one row. In each, one core multicasts to the other."""
    return Scenario(
        name,
        kind,
        grid=(4, 1),
        reader=f"""
        if (X % 2 != {sender}) return;
        load(0, scratch);
        {turn and "if (X > 1) noc_semaphore_wait(sem(0), 1);"}
        noc_async_write_multicast(scratch, row(X - {sender}, X - {sender} + 1, scratch), TILE, 1);
        noc_async_write_barrier();
        {turn}""",
    )


NOC_IDIOMS = [
    _pairs("senders_where_the_noc_enters", None, 0),
    _pairs("senders_where_the_noc_leaves", "crossing-multicasts", 1),
    _pairs("senders_that_take_turns", None, 1, "if (X == 1) signal(3, 0);"),
    *(
        Scenario(
            name,
            kind,
            reader=f"""
            {first}
            noc_async_read(input.get_noc_addr(0, 0, 1), scratch, TILE, 1);
            noc_async_read_barrier(1);""",
        )
        for name, kind, first in [
            ("reading_on_the_idle_noc", "foreign-noc", ""),
            ("reading_on_the_idle_noc_with_its_counts", None, "noc_local_state_init(1);"),
        ]
    ),
    *(
        Scenario(name, kind, reader=f"load(0, scratch); word(scratch + 64) = 7; {between} save(scratch, 0);")
        for name, kind, between in [
            ("store_sent_at_once", "store-then-transfer", ""),
            ("store_sent_after_a_fence", "store-then-transfer", "invalidate_l1_cache();"),
            ("store_read_back_and_sent", None, "ckernel::load_blocking(&word(scratch + 64));"),
        ]
    ),
]
