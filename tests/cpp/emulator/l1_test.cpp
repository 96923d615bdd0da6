// An L1 that borrows data must hold the same bytes as a plain array that was given copies.
#include "emulator/l1.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace tilefuse::emulator {
namespace {

class L1Test : public testing::Test {
protected:
    // Some regions, and so crowded that most ranges meet loans.
    static constexpr std::uint32_t kUsedBytes = 100'000;

    std::uint32_t below(std::uint32_t bound) { return static_cast<std::uint32_t>(engine_() % bound); }

    std::vector<std::byte> random_bytes(std::uint32_t count) {
        std::vector<std::byte> bytes(count);
        std::ranges::generate(bytes, [this] { return static_cast<std::byte>(engine_()); });
        return bytes;
    }

    bool holds_expected(const std::byte* bytes, std::uint32_t address, std::uint32_t count) const {
        return std::equal(bytes, bytes + count, &expected_[address]);
    }

    std::seed_seq seed_{1};
    std::mt19937 engine_{seed_};
    std::vector<std::byte> own_ = std::vector<std::byte>(chip::kL1Bytes);
    std::vector<std::byte> expected_ = own_;
    L1 l1_{own_.data()};
};

TEST_F(L1Test, AnyMixOfAccessesSeesTheLastWrite) {
    for (int step = 0; step < 6000; ++step) {
        // Coarse addresses make ranges meet end to end.
        const std::uint32_t grain = below(2) == 0 ? 1024 : 4;
        const std::uint32_t address = below(kUsedBytes) / grain * grain;
        const std::uint32_t bytes = below(below(4) == 0 ? 20'000 : 3000) / grain * grain;
        std::vector<std::byte> content;
        switch (below(7)) {
            case 0:
            case 1:
                content = random_bytes(bytes + grain);
                l1_.borrow(address, std::make_shared<const std::vector<std::byte>>(content));
                break;
            case 2:
                content = random_bytes(bytes);
                std::ranges::copy(content, l1_.overwrite(address, bytes));
                break;
            case 3:
                ASSERT_TRUE(holds_expected(l1_.at(address, bytes), address, bytes)) << "step " << step;
                content = random_bytes(bytes / 2);
                std::ranges::copy(content, l1_.at(address, bytes));
                break;
            case 4:
                ASSERT_TRUE(holds_expected(l1_.view(address, bytes), address, bytes)) << "step " << step;
                break;
            case 5: {
                std::vector<std::byte> out(3);
                l1_.append_to(out, address, bytes);
                ASSERT_EQ(out.size(), 3 + bytes);
                ASSERT_TRUE(holds_expected(out.data() + 3, address, bytes)) << "step " << step;
                break;
            }
            default:
                if (below(8) == 0) {
                    ASSERT_TRUE(holds_expected(l1_.word_at(address), address, 4)) << "step " << step;
                    content = random_bytes(4);
                    std::ranges::copy(content, l1_.word_at(address));
                }
        }
        std::ranges::copy(content, &expected_[address]);
    }
    EXPECT_TRUE(holds_expected(l1_.at(0, chip::kL1Bytes), 0, chip::kL1Bytes));
}

TEST_F(L1Test, ASmallRemnantDoesNotKeepItsPayloadAlive) {
    const auto payload = std::make_shared<const std::vector<std::byte>>(random_bytes(64'000));
    l1_.borrow(chip::kL1Bytes - 64'000, payload);
    EXPECT_EQ(l1_.view(chip::kL1Bytes - 64'000, 2048), payload->data());

    l1_.overwrite(chip::kL1Bytes - 64'000, 63'000);
    EXPECT_EQ(payload.use_count(), 1);
    EXPECT_TRUE(std::equal(payload->end() - 1000, payload->end(), l1_.view(chip::kL1Bytes - 1000, 1000)));
}

}  // namespace
}  // namespace tilefuse::emulator
