#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "tilefuse/core/allocator.h"
#include "tilefuse/core/error.h"
#include "tilefuse/core/host_tensor.h"
#include "tilefuse/core/page_map.h"

namespace tilefuse {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Board, SkipsTheTwoColumnsWithoutWorkers) {
    EXPECT_EQ(Board::noc_position({6, 0}), (CoreCoord{7, 2}));
    EXPECT_EQ(Board::noc_position({7, 9}), (CoreCoord{10, 11}));
    EXPECT_FALSE(default_board().core_at_noc({8, 2}));
    EXPECT_FALSE(default_board().core_at_noc({14, 2}));
    EXPECT_EQ(board_named("p150-12x10").core_at_noc({14, 2}), (CoreCoord{11, 0}));
    EXPECT_FALSE(board_named("p100").dram_at_noc(Board::dram_noc_position(7, 0)));
    EXPECT_THAT([] { board_named("n150"); }, ThrowsMessage<InvalidInput>(HasSubstr("p150-13x10")));
}

TEST(Allocator, ReusesAndMergesWhatIsFreed) {
    for (const auto direction : {Allocator::Direction::Upward, Allocator::Direction::Downward}) {
        Allocator allocator(1024, 65536, 64, direction);
        std::mt19937 random(1);
        std::map<std::uint32_t, std::uint32_t> held;
        for (int step = 0; step < 2000; ++step) {
            const auto bytes = static_cast<std::uint32_t>(1 + random() % 5000);
            if (const auto address = allocator.allocate(bytes)) {
                ASSERT_TRUE(*address % 64 == 0 && *address >= 1024 && *address + bytes <= 65536);
                for (const auto& [start, size] : held) {
                    ASSERT_TRUE(*address + bytes <= start || start + size <= *address);
                }
                held[*address] = bytes;
            } else {
                const auto victim = std::next(held.begin(), static_cast<int>(random() % held.size()));
                allocator.free(victim->first);
                held.erase(victim);
            }
        }
        for (const auto& [start, size] : held) {
            allocator.free(start);
        }
        EXPECT_EQ(allocator.largest_free_bytes(), 65536 - 1024);
    }
}

TEST(HostTensor, PutsElementsWhereTheChipLooksForThem) {
    const TensorSpec spec{{2, 33, 40}, DataFormat::Float32};
    std::vector<float> values(spec.element_count());
    std::iota(values.begin(), values.end(), 0.0F);
    const std::vector<std::byte> pages = to_pages<float>(spec, values);
    const auto at = [&](std::size_t tile, std::size_t element) {
        float value = 0;
        std::memcpy(&value, &pages[tile * 4096 + element * 4], sizeof value);
        return value;
    };
    EXPECT_EQ(at(0, 256 + 16 + 1), 40 + 17);
    EXPECT_EQ(at(1, 512 + 7), 16 * 40 + 39);
    EXPECT_EQ(at(6, 3), (33 + 32) * 40 + 3);
    EXPECT_TRUE(std::isnan(at(1, 8)));
}

TEST(HostTensor, RoundTripsAnyShapeWithinItsFormatsStep) {
    std::mt19937 random(2);
    std::uniform_real_distribution<float> value_in(-1.98F, 1.98F);
    const std::vector<std::pair<DataFormat, float>> half_steps{{DataFormat::Float32, 0.0F},
                                                               {DataFormat::Float16_b, 0x1p-8F},
                                                               {DataFormat::Bfp8_b, 0x1p-7F},
                                                               {DataFormat::Bfp4_b, 0x1p-2F}};
    for (int trial = 0; trial < 40; ++trial) {
        const auto [format, half_step] = half_steps[trial % 4];
        const auto size = [&](int most) { return static_cast<std::uint32_t>(1 + random() % most); };
        const bool tiled = is_block_format(format) || trial % 8 < 4;
        const TensorSpec spec{{size(3), size(70), size(70)}, format, tiled ? Layout::Tile : Layout::RowMajor};
        std::vector<float> values(spec.element_count());
        std::ranges::generate(values, [&] { return value_in(random); });
        std::vector<float> back(values.size());
        from_pages<float>(spec, to_pages<float>(spec, values), back);
        ASSERT_THAT(back, testing::Pointwise(testing::FloatNear(half_step), values)) << to_string(spec);
    }
}

TEST(PageMap, GivesEveryPageItsOwnSlotAndFindsItAgain) {
    const CoreRangeSet grid{{{1, 1}, {4, 3}}};
    const std::vector<MemoryConfig> memories{
        kDram,
        kL1,
        {BufferType::L1, MemoryLayout::HeightSharded, ShardSpec{grid, {32, 96}}},
        {BufferType::L1, MemoryLayout::WidthSharded, ShardSpec{grid, {160, 64}}},
        {BufferType::L1, MemoryLayout::BlockSharded, ShardSpec{grid, {64, 64}, ShardOrientation::ColumnMajor}}};
    for (const MemoryConfig& memory : memories) {
        for (const Layout layout : {Layout::Tile, Layout::RowMajor}) {
            const TensorSpec spec{{150, 90}, DataFormat::Float16_b, layout, memory};
            spec.validate(default_board());
            const PageMap map(spec, default_board());
            std::uint32_t used_slots = 0;
            for (const std::uint32_t bank : map.banks()) {
                for (std::uint32_t offset = 0; offset < map.bank_bytes(); offset += spec.aligned_page_bytes()) {
                    if (const auto page = map.page_at({bank, offset + 1})) {
                        ++used_slots;
                        ASSERT_EQ(map.place_of(*page).bank, bank);
                        ASSERT_EQ(map.place_of(*page).offset, offset);
                    }
                }
            }
            EXPECT_EQ(used_slots, spec.page_count()) << to_string(spec);
        }
    }
}

TEST(PageMap, MakesAccessorArgumentsAsTtnnDoes) {
    const TensorSpec rows{{4, 3}, DataFormat::UInt8, Layout::RowMajor};
    EXPECT_THAT(PageMap(rows, default_board()).accessor_args(), ElementsAre(2, 64));
    const TensorSpec shards{{96, 64},
                            DataFormat::Float16_b,
                            Layout::Tile,
                            {BufferType::L1, MemoryLayout::HeightSharded, ShardSpec{{{{0, 0}, {2, 0}}}, {32, 64}}}};
    EXPECT_THAT(PageMap(shards, default_board()).accessor_args(), ElementsAre(1, 2048, 1, 3, 6, 2, 0x02020102, 0x0302));
}

TEST(TensorSpec, RefusesWhatCannotExist) {
    const auto refusal = [](const TensorSpec& spec) { return [spec] { spec.validate(default_board()); }; };
    EXPECT_THAT(refusal({{4, 0}}), ThrowsMessage<InvalidInput>(HasSubstr("no elements")));
    EXPECT_THAT(refusal({{65536, 65536, 65536, 65536}}), ThrowsMessage<InvalidInput>(HasSubstr("limit")));
    EXPECT_THAT(refusal({{1, 0xFFFFFFFF}}), ThrowsMessage<InvalidInput>(HasSubstr("limit")));
    EXPECT_THAT(refusal({{32, 32}, DataFormat::Bfp8_b, Layout::RowMajor}),
                ThrowsMessage<InvalidInput>(HasSubstr("tile layout")));
    EXPECT_THAT(refusal({{128, 32},
                         DataFormat::Float32,
                         Layout::Tile,
                         {BufferType::L1, MemoryLayout::HeightSharded, ShardSpec{{{{0, 0}, {1, 0}}}, {32, 32}}}}),
                ThrowsMessage<InvalidInput>(HasSubstr("has 2 cores")));
}

}  // namespace
}  // namespace tilefuse
