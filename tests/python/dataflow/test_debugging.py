"""DPRINT in both styles and its choice of cores, ASSERT, and the failures that name their cause."""

import numpy as np
import pytest

from tilefuse import InvalidInput, KernelFault, Session


@pytest.fixture
def printed(ttnn, launch, upload, capsys):
    """Runs the statements on a core that holds a tile whose elements count up, and returns what they print."""

    def printed(statements, **fields):
        tile = upload(np.arange(1024.0).reshape(32, 32), ttnn.float32)
        source = f"""
            #include "api/debug/dprint_pages.h"
            #include "api/debug/dump.h"
            void kernel_main() {{
                noc_async_read_page(0, TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0)),
                                    get_write_ptr(1));
                noc_async_read_barrier();
                {statements}
            }}"""
        launch(source, [tile, tile], buffers=[(ttnn.float32, 4096, 1)], **fields)
        return [line.partition(": ")[2] for line in capsys.readouterr().out.splitlines()]

    return printed


def test_format_strings(printed):
    assert printed(r"""
        enum class Mode { Fast = 3 };
        DeviceZoneScopedN("printing");
        WAYPOINT("HERE");
        DPRINT("{} {} {} {} {}\n", uint8_t{200}, -5, 1ull << 40, true, Mode::Fast);
        DPRINT("{:#06x} {:>5} {:.2f} {} {} {{}}", 255u, "ab", 1.239f, bf16_t(0x3FC0), 0.1);
        DPRINT(" {1}{0}\n", 'a', CTSTR("b"));
        DPRINT_DATA0("NoC 0\n");
        DPRINT_DATA1("NoC 1\n");
        DPRINT_MATH("math\n");
        DPRINT("{}", TSLICE(1, 0, SliceRange::hw0_32_16(), TSLICE_INPUT_CB, TSLICE_WR_PTR));
        DPRINT("{}", TSLICE(1, 0, SliceRange::hw0_32_16(), TSLICE_INPUT_CB, TSLICE_WR_PTR, true, false));
        tt::data_movement::common::print_f32_pages(get_write_ptr(1), 3, 1, 2);
        tt::data_movement::common::print_u8_pages(get_write_ptr(1), 4, 1, 1);
        tt::data_movement::common::print_bf16_pages(get_write_ptr(1), 2, 1, 2);
        tt::data_movement::common::print_u16_pages(get_write_ptr(1), 2, 1, 2);
        tt::data_movement::common::print_u32_pages(get_write_ptr(1), 1, 1, 2);
        DPRINT("left open");
    """) == [
        "200 -5 1099511627776 true 3",
        "0x00ff    ab 1.24 1.5 0.1 {} ba",
        "NoC 0",
        "0 16",
        "512 528",
        "0 32",
        "512 544",
        "2: 6 7 8",
        "1: 0x00 0x00 0x80 0x3F",
        "2: 0 2",
        "2: 0 16384",
        "2: 1073741824",
        "left open",
    ]


def test_named_slices(printed):
    tile = np.arange(1024).reshape(32, 32)
    slices = {
        "hw0_32_8": tile[::8, ::8],
        "hw0_32_4": tile[::4, ::4],
        "h0_w0_32": tile[:1],
        "h0_32_w0": tile[:, :1],
        "h0_32_w1": tile[:, 1:2],
        "hw041": tile[:4, :4],
    }
    calls = [f'DPRINT("{{}}", TSLICE(1, 0, SliceRange::{name}(), TSLICE_INPUT_CB));' for name in slices]
    *lines, details = printed("".join(calls) + "print_cb_details(1);")
    assert lines == [" ".join(map(str, row)) for part in slices.values() for row in part]
    assert "page_size: 4096, num_pages: 1" in details


def test_a_compute_kernel_prints_the_tile_that_it_has_packed(ttnn, launch, words, capsys):
    source = r"""
        #include "api/compute/common.h"
        #include "api/compute/eltwise_unary/fill.h"
        #include "api/compute/compute_kernel_hw_startup.h"
        #include "api/debug/dprint_pages.h"
        void kernel_main() {
            compute_kernel_hw_startup(1, 1);
            fill_tile_init();
            for (float value : {1.5f, 2.5f}) {
                tile_regs_acquire();
                fill_tile(0, value);
                tile_regs_commit();
                tile_regs_wait();
                cb_reserve_back(1, 1);
                pack_tile(0, 1);
                tile_regs_release();
                DPRINT_PACK("{}", TSLICE(1, 0, SliceRange{0, 1, 1, 0, 2, 1}));
                cb_push_back(1, 1);
            }
            cb_wait_front(1, 2);
            tt::compute::common::print_full_tile(1);
        }"""
    launch(source, [words([[0]])] * 2, config=ttnn.ComputeConfigDescriptor(), buffers=[(ttnn.bfloat16, 2048, 2)])
    lines = [line.partition(": ")[2] for line in capsys.readouterr().out.splitlines()]
    assert lines == ["1.5 1.5", "2.5 2.5", *(f"{row}:" + " 1.5" * 32 for row in range(32))]


def test_dumps(printed):
    lines = printed(
        "cb_push_back(1, 1); debug_dump_cb(1, 2); debug_dump_l1(get_read_ptr(1) + 8, 1); debug_dump_cb_typed(1);"
    )
    address = int(lines[0].split()[2].removeprefix("rd="))
    assert lines == [
        f"CB1 sz=4096 rd={address} wr={address} ack=0 rcv=1",
        "  [0] 0x00000000",
        "  [1] 0x3f800000",
        f"L1[{address + 8:#x}] 1 words:",
        f"  [{address + 8:#x}] 0x40000000",
        "CB1 tile 0 (typed):",
        *(" ".join(map(str, row)) for row in np.arange(1024).reshape(32, 32)),
    ]


@pytest.mark.parametrize(
    ("cores", "processors", "printing"),
    [
        ("", "", "00 10 20 01 11 21"),
        ("all", "BR,NC", "00 10 20 01 11 21"),
        ("worker", "BR,TR*", ""),
        ("dispatch", "", ""),
        ("2,1", "NC", "21"),
        ("(0,1), (2,0),(40,40)", "", "20 01"),
        ("(1,0)-(2,1)", "", "10 20 11 21"),
    ],
)
def test_variables_choose_who_prints(launch, words, monkeypatch, capsys, cores, processors, printing):
    monkeypatch.setenv("TT_METAL_DPRINT_CORES", cores)
    monkeypatch.setenv("TT_METAL_DPRINT_RISCVS", processors)
    launch(r'void kernel_main() { DPRINT("here\n"); }', [words([[0]])] * 2, last_core=(2, 1))
    assert capsys.readouterr().out.splitlines() == [f"({x},{y}) NCRISC: here" for x, y in printing.split()]


@pytest.mark.parametrize(
    ("variable", "values"),
    [
        ("CORES", ["0", "1,-1", "(0,0", "(1,1)-(0,0)", "0,0,", "al", "9999999999,0"]),
        ("RISCVS", ["TR3", "BRISC", "BR,"]),
    ],
)
def test_a_variable_that_cannot_be_read_is_refused(open_device, monkeypatch, variable, values):
    for value in values:
        monkeypatch.setenv(f"TT_METAL_DPRINT_{variable}", value)
        with pytest.raises(InvalidInput, match=f"TT_METAL_DPRINT_{variable} is"):
            open_device()


@pytest.mark.parametrize("check", [False, True])
@pytest.mark.parametrize("ending", ["cb_wait_front(1, 3)", "ASSERT(false)"])
def test_a_fault_shows_the_buffers_of_its_core(ttnn, launch, words, check, ending):
    source = f"""void kernel_main() {{
        if (get_absolute_logical_x() == 0) return;
        for (int i = 0; i < 5; ++i) {{
            cb_reserve_back(1, 1);
            cb_push_back(1, 1);
            if (i < 3) {{ cb_wait_front(1, 1); cb_pop_front(1, 1); }}
        }}
        cb_pop_front(2, 1);
        {ending};
    }}"""
    with Session(check=check) as session, pytest.raises(KernelFault) as raised:
        launch(source, [words([[0]])] * 2, last_core=(1, 0), buffers=[(ttnn.bfloat16, 2048, 4), (ttnn.uint32, 64, 2)])
    scratch, used, overdrawn = session.report()["findings"][0]["buffers"]
    address = scratch["address"] + scratch["page_bytes"]
    assert used == {
        "index": 1,
        "format": "Float16_b",
        "address": address,
        "page_bytes": 2048,
        "pages": 4,
        "held": 2,
        "pushed": 5,
        "popped": 3,
    }
    assert (scratch["held"], overdrawn["held"]) == (0, -1)
    assert "circular buffers of core (1,0):" in str(raised.value)
    assert "1: holds 2 of 4 pages (5 pushed, 3 popped)" in str(raised.value)


def test_the_older_stream(printed):
    assert printed("""
        DPRINT << "n=" << 42u << ' ' << -1 << " " << HEX() << 255 << DEC() << SETW(4) << 7 << 8 << ENDL();
        DPRINT << 0.5f << " " << FIXED() << SETPRECISION(2) << BF16(0x3FC0) << " " << F32(2) << " " << U32(9) << ENDL();
        DPRINT_DATA0(DPRINT << "once" << ENDL());
        DPRINT_DATA1(DPRINT << "never" << ENDL());
        DPRINT << TSLICE(1, 0, SliceRange{1, 2, 1, 0, 3, 1}, TSLICE_INPUT_CB);
    """) == ["n=42 -1 ff   78", "0.5 1.50 2.00 9", "once", "32 33 34"]


@pytest.mark.parametrize(
    ("statement", "kind", "words"),
    [
        ("ASSERT(get_common_arg_val<uint32_t>(0) == 0);", "assertion", "== 0"),
        ('DPRINT("{} {}", 1);', "bad-print", "1 values"),
        ("get_semaphore<ProgrammableCoreType::ACTIVE_ETH>(0);", "unsupported", "get_semaphore"),
        ('constexpr auto n = get_named_compile_time_arg_val("hieght");', "compile-error", "no_compile_time_argument"),
        ("get_compile_time_arg_val(4);", "compile-error", "that many compile-time arguments"),
    ],
)
def test_a_failure_names_its_cause_and_line(printed, statement, kind, words):
    with pytest.raises(KernelFault) as raised:
        printed(statement, named_compile_time_args=[("height", 1)])
    finding = raised.value.finding
    assert (finding.kind, finding.locations[0].line) == (kind, 8)
    assert words in finding.message
