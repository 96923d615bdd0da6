"""Kernels that break the NoC's own rules, and those that only come close."""

from check_rig import Scenario

MULTICAST_FAULTS = [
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


MULTICAST_IDIOMS = [
    _pairs("senders_where_the_noc_enters", None, 0),
    _pairs("senders_where_the_noc_leaves", "crossing-multicasts", 1),
    _pairs("senders_that_take_turns", None, 1, "if (X == 1) signal(3, 0);"),
]
