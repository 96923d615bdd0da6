// Kernels that work, and kernels that must be stopped.
#include <array>
#include <climits>
#include <random>

#include "emulator/fixture.h"

namespace tilefuse::emulator {
namespace {

using testing::HasSubstr;

/// The RISC-V specification's definitions, in the order of the kernel below.
std::array<std::uint32_t, 22> reference_results(std::uint32_t a, std::uint32_t b) {
    const auto sa = static_cast<std::int32_t>(a);
    const auto sb = static_cast<std::int32_t>(b);
    const bool overflows = sa == INT_MIN && sb == -1;
    const auto word = [](auto value) { return static_cast<std::uint32_t>(value); };
    const std::uint32_t quotient = overflows ? a : word(sa / (sb == 0 ? 1 : sb));
    const std::uint32_t remainder = overflows ? 0 : word(sa % (sb == 0 ? 1 : sb));
    return {a + b,
            a - b,
            a << (b & 31),
            word(sa < sb),
            word(a < b),
            a ^ b,
            a >> (b & 31),
            word(sa >> (b & 31)),
            a | b,
            a & b,
            a * b,
            word(std::int64_t{sa} * sb >> 32),
            word(std::int64_t{sa} * std::int64_t{b} >> 32),
            word(std::uint64_t{a} * b >> 32),
            b == 0 ? ~0U : quotient,
            b == 0 ? ~0U : a / b,
            b == 0 ? a : remainder,
            b == 0 ? a : a % b,
            word(static_cast<std::int8_t>(a >> 8)),
            word(static_cast<std::int16_t>(a >> 16)),
            word(sa >> 7) ^ ~0x44U,
            word(std::bit_cast<std::uint32_t>(static_cast<float>(sa) * 0.37F))};
}

TEST_F(EmulatorTest, InstructionsGiveWhatTheSpecificationSays) {
    const Program arithmetic = program(R"(
        noc_async_read(row, scratch, 8); noc_async_read_barrier();
        const uint32_t a = words[0], b = words[1]; uint32_t n = 2, r;
        #define OP(name) asm volatile(#name " %0, %1, %2" : "=r"(r) : "r"(a), "r"(b)); words[n++] = r;
        OP(add) OP(sub) OP(sll) OP(slt) OP(sltu) OP(xor) OP(srl) OP(sra) OP(or) OP(and)
        OP(mul) OP(mulh) OP(mulhsu) OP(mulhu) OP(div) OP(divu) OP(rem) OP(remu)
        words[n++] = ((volatile int8_t*)words)[1];
        words[n++] = ((volatile int16_t*)words)[1];
        words[n++] = (int32_t(a) >> 7) ^ ~0x44;
        ((volatile float*)words)[n] = float(int32_t(a)) * 0.37f;
        noc_async_write(scratch, row, 96); noc_async_write_barrier();)");
    std::mt19937 random(3);
    const std::array<std::uint32_t, 8> operands{0,
                                                1,
                                                33,
                                                0x7FFFFFFF,
                                                0x80000000,
                                                0xFFFFFFFF,
                                                static_cast<std::uint32_t>(random()),
                                                static_cast<std::uint32_t>(random())};
    for (const std::uint32_t a : operands) {
        for (const std::uint32_t b : operands) {
            std::vector<std::uint32_t> input{a, b};
            input.resize(kWords);
            device().write(row(), std::as_bytes(std::span(input)));
            const std::vector<std::uint32_t> output = run(arithmetic);
            ASSERT_THAT(std::vector(output.begin() + 2, output.begin() + 24),
                        testing::ElementsAreArray(reference_results(a, b)))
                << a << ", " << b;
        }
    }
}

TEST_F(EmulatorTest, TransfersAreCompleteOnlyWhenTheApiSaysSo) {
    const std::vector<std::uint32_t> output = run(program(R"(
        noc_async_read(row, scratch, 4);
        words[4] = words[0];
        noc_async_read_barrier();
        words[5] = words[0];
        words[6] = 1;
        noc_async_write(scratch, row, 32);
        words[6] = 2;
        noc_async_write_barrier();)"));
    EXPECT_EQ(output[4], kPoisonWord);
    EXPECT_EQ(output[5], 0);
    EXPECT_EQ(output[6], 2);
}

TEST_F(EmulatorTest, EvenARacyProgramGivesTheSameBitsOnAnyNumberOfThreads) {
    // Every core adds to, overwrites and reads its neighbours, with no order between them.
    const std::string body = R"(
        const uint32_t x = get_absolute_logical_x(), y = get_absolute_logical_y();
        for (uint32_t i = 0; i < 256; ++i) words[i] = i + x * 977 + y * 31;
        for (uint32_t step = 0; step < 40; ++step) {
            const uint32_t other_x = 1 + (x + words[step]) % 7, other_y = 2 + (y + step) % 10;
            noc_semaphore_inc(get_noc_addr(other_x, other_y, scratch + 4 * (step + 1)), words[255 - step]);
            noc_async_write(scratch + 512, get_noc_addr(other_x, other_y, scratch + 768), 256);
            noc_async_read(get_noc_addr(other_x, 2 + step % 10, scratch), scratch + 512, 256);
            noc_async_read_barrier();
            noc_async_write(scratch, row, 1024);
        }
        noc_async_full_barrier();)";
    std::vector<std::vector<std::uint32_t>> outputs;
    for (const std::uint32_t threads : {1, 2, 2}) {
        open({.threads = threads});
        outputs.push_back(run(program(body, 0, {{{0, 0}, {6, 9}}})));
    }
    EXPECT_NE(outputs[0][200], 200 + 6 * 977 + 9 * 31);
    EXPECT_EQ(outputs[1], outputs[0]);
    EXPECT_EQ(outputs[2], outputs[0]);
}

TEST_F(EmulatorTest, EachReceiverOfAMulticastHasItsOwnCopyInThisLaunchAndTheNext) {
    const CoreRangeSet cores{{{0, 0}, {3, 0}}};
    // Core 0 sends 2 KiB and then spoils its own. Core 1 changes a word, core 2 has one changed, and core 3 leaves its.
    run(program(R"(
        auto* arrived = (volatile uint32_t*)get_semaphore(0);
        const uint32_t x = get_absolute_logical_x();
        if (x == 0) {
            for (uint32_t i = 0; i < 512; ++i) words[i] = 1000 + i;
            *arrived = 1;
            const uint64_t others = get_noc_multicast_addr(my_x[0] + 1, my_y[0], my_x[0] + 3, my_y[0], 0, 0);
            noc_async_write_multicast(scratch, others | scratch, 2048, 3, false, 0);
            noc_semaphore_set_multicast(get_semaphore(0), others | get_semaphore(0), 3, false, 0);
            noc_async_write_barrier(0);
            for (uint32_t i = 0; i < 512; ++i) words[i] = 0;
        } else if (x == 1) {
            noc_semaphore_wait(arrived, 1);
            words[1] = words[511] + 1;
            noc_semaphore_inc(get_noc_addr(my_x[0] + 1, my_y[0], scratch + 8), 7);
            noc_async_atomic_barrier();
        })",
                0, cores));
    const std::vector<std::uint32_t> heads = run(program(R"(
        for (uint32_t x = 1; x <= 3; ++x) noc_async_read(get_noc_addr(my_x[0] + x, my_y[0], scratch), scratch + 16 * x, 16);
        noc_async_read_barrier();
        noc_async_write(scratch, row, 64);
        noc_async_write_barrier();)"));
    EXPECT_THAT(
        std::vector(heads.begin(), heads.begin() + 16),
        testing::ElementsAre(0, 0, 0, 0, 1000, 1512, 1002, 1003, 1000, 1001, 1009, 1003, 1000, 1001, 1002, 1003));
}

TEST_F(EmulatorTest, HandWrittenPollsAndSlowKernelsAreNotHangs) {
    open({.spin_limit = 3'000'000});
    // Together the cores run far more than the limit before any of them does anything.
    const std::vector<std::uint32_t> output = run(program(R"(
        for (volatile uint32_t i = 0; i < 100000; i = i + 1) {}
        auto* arrived = (volatile uint32_t*)get_semaphore(0);
        noc_semaphore_inc(get_noc_addr(1, 2, get_semaphore(0)), 1);
        noc_async_atomic_barrier();
        if (get_absolute_logical_x() + get_absolute_logical_y() == 0) {
            while (*arrived < 20) {}
            words[0] = *arrived;
            noc_async_write(scratch, row, 4); noc_async_write_barrier();
        })",
                                                          0, {{{0, 0}, {4, 3}}}));
    EXPECT_EQ(output[0], 20);
}

TEST_F(EmulatorTest, AFaultNamesCoreProcessorAndLineAndLeavesTheDeviceUsable) {
    struct Case {
        std::string statement;
        std::string kind;
        std::string words;
    };
    const std::vector<Case> cases{
        {"cb_wait_front(0, 1);", "deadlock", "1 page of circular buffer 0"},
        {"noc_semaphore_wait((volatile uint32_t*)get_semaphore(0), 3);", "deadlock", "semaphore 0 to be 3"},
        {"while (*(volatile uint32_t*)get_semaphore(0) == 0) { invalidate_l1_cache(); }", "deadlock", "spins forever"},
        {"for (;;) { words[0] = words[0] + 1; }", "runaway", "spin forever"},
        {"for (;;) { noc_async_write(scratch, row, 16); noc_async_write_barrier(); }", "runaway", "loop forever"},
        {"[](uint32_t i) __attribute__((noinline)) { volatile uint32_t big[4096]; big[i] = 1; }(argument);",
         "stack-overflow", "NCRISC"},
        {"*(volatile uint32_t*)(0x180000 + argument * 4) = 1;", "bad-address", "outside L1"},
        {"words[0] = *(volatile uint32_t*)(argument * 4);", "bad-address", "null pointer"},
        {"words[0] = *(volatile uint32_t*)(scratch + (argument | 1));", "misaligned-access", "4 bytes"},
        {"std::memset((void*)0x17FF00, 0, 4096 + argument);", "bad-address", "0x180000"},
        {"((void (*)())(scratch + 8))(); words[0] = 1;", "bad-address", "not code"},
        {"noc_async_read(row + 32, scratch, 32);", "misaligned-transfer", "modulo 64"},
        {"noc_async_read(row, 0x17FFC0, 128);", "bad-address", "outside L1"},
        {"noc_async_write(scratch, row + 0x1000000, 64);", "bad-address", "DRAM bank 0"},
        {"noc_async_write(scratch, get_noc_addr(8, 2, scratch), 64);", "bad-address", "(8,2)"},
        {"noc_async_write_multicast(scratch, get_noc_multicast_addr(1, 2, 10, 2, scratch), 64, 9);", "multicast-count",
         "reaches 7"},
        {"noc_async_write_multicast(scratch, get_noc_multicast_addr(7, 9, 6, 8, scratch), 64, 4);", "multicast-corners",
         "order"},
        {"cb_push_back(0, 3); cb_pop_front(0, 3); cb_push_back(0, 2);", "buffer-straddle", "only 1 of its 4"},
        {"cb_reserve_back(5, 1);", "undeclared-buffer", "buffer 5"},
        {"ASSERT(words[9] == 77);", "assertion", "words[9] == 77"},
    };
    std::string body;
    for (std::size_t i = 0; i < cases.size(); ++i) {
        body += "if (argument == " + std::to_string(i) + ") { " + cases[i].statement + " }\n";
    }
    open({.spin_limit = 1'000'000});
    for (std::uint32_t i = 0; i < cases.size(); ++i) {
        const Finding finding = fault_of(program(body, i, {{{2, 0}, {3, 0}}}));
        SCOPED_TRACE(render(finding));
        EXPECT_EQ(finding.kind, cases[i].kind);
        EXPECT_THAT(finding.message, HasSubstr(cases[i].words));
        EXPECT_EQ(finding.locations[0].line, i + 2);
        EXPECT_EQ(finding.locations[0].core, (CoreCoord{2, 0}));
        EXPECT_EQ(finding.locations[0].processor, "NCRISC");
        EXPECT_THAT(render(finding), HasSubstr(cases[i].statement));
    }
    EXPECT_EQ(fault_of(program(body, 99)).kind, "no fault");
}

TEST_F(EmulatorTest, PollingCanEndALaunch) {
    int polls = 0;
    open({.poll = [&polls] {
        if (++polls == 3) {
            throw std::runtime_error("interrupted");
        }
    }});
    const std::string body = "while (argument) { words[0] = words[0] + 1; }";
    EXPECT_THAT(
        [&] {
            run(program(body, 1, {{{0, 0}, {3, 3}}}));
        },
        testing::ThrowsMessage<std::runtime_error>("interrupted"));
    EXPECT_EQ(fault_of(program(body, 0)).kind, "no fault");
}

TEST_F(EmulatorTest, TensorsFreeTheirMemory) {
    const TensorSpec spec{{4096, 8192}, DataFormat::Float32, Layout::Tile, kL1};
    std::optional<Tensor> first = device().allocate(spec);
    const std::uint32_t address = first->address();
    EXPECT_EQ(device().l1_limit(), address);
    EXPECT_THAT([&] { device().allocate(spec); }, testing::ThrowsMessage<InvalidInput>(HasSubstr("out of memory")));
    first.reset();
    const Tensor second = device().allocate(spec);
    EXPECT_EQ(second.address(), address);
    second.buffer()->deallocate();
    EXPECT_THAT([&] { download<float>(second); }, testing::ThrowsMessage<InvalidInput>(HasSubstr("deallocated")));
}

}  // namespace
}  // namespace tilefuse::emulator
