// One core's L1.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "emulator/metalium/abi/memory_map.h"
#include "tilefuse/core/board.h"
#include "tilefuse/core/format.h"

namespace tilefuse::emulator {

/// Data that several cores may hold at once, and so never changes.
using SharedBytes = std::shared_ptr<const std::vector<std::byte>>;

/// A multicast brings the same data to many cores, and mostly only their unpackers read it. A copy for each would
/// overflow the host's caches, so a range can *borrow* its content. It is copied in only when something else needs it.
///
/// Ranges must lie in L1. One thread at a time may use an L1, or any number its const members.
class L1 {
public:
    /// The device owns the bytes.
    explicit L1(std::byte* bytes) : bytes_(bytes) {}

    static constexpr bool holds(std::uint64_t address, std::uint64_t bytes) {
        return address >= abi::kFirstValidAddress && address + bytes <= chip::kL1Bytes;
    }

    /// Returns the address, or throws Fault unless the whole range is in L1. `what` opens the message: "pack_tile
    /// writes".
    static std::uint32_t checked(std::uint64_t address, std::uint64_t bytes, const char* what) {
        if (!holds(address, bytes)) [[unlikely]] {
            refuse(address, bytes, what);
        }
        return static_cast<std::uint32_t>(address);
    }

    /// To read and write.
    std::byte* at(std::uint32_t address, std::uint32_t bytes) {
        if (may_borrow(address, bytes)) {
            end_loans(address, address + bytes, Content::Keep);
        }
        return bytes_ + address;
    }

    /// The same for an aligned load or store, which others nearby are likely to follow.
    std::byte* word_at(std::uint32_t address) {
        if ((borrowing_regions_ >> address / kRegionBytes & 1) != 0) [[unlikely]] {
            end_loans_of_region(address / kRegionBytes);
        }
        return bytes_ + address;
    }

    /// For a caller that writes every byte and reads none.
    std::byte* overwrite(std::uint32_t address, std::uint32_t bytes) {
        if (may_borrow(address, bytes)) {
            end_loans(address, address + bytes, Content::Drop);
        }
        return bytes_ + address;
    }

    /// To read, until the next call of another member that is not const.
    const std::byte* view(std::uint32_t address, std::uint32_t bytes);
    void append_to(std::vector<std::byte>& out, std::uint32_t address, std::uint32_t bytes) const;

    /// Writes `content` from `address` on.
    void borrow(std::uint32_t address, SharedBytes content);

private:
    enum class Content : std::uint8_t { Keep, Drop };

    struct Loan {
        std::uint32_t begin;
        std::uint32_t end;
        const std::byte* first;  ///< the byte at `begin`
        SharedBytes owner;
    };

    static constexpr std::uint32_t kRegionBytes = 1U << 15;
    static_assert(chip::kL1Bytes / kRegionBytes < 63);

    [[noreturn]] static void refuse(std::uint64_t address, std::uint64_t bytes, const char* what);

    /// A bit for each region that a range touches, and perhaps the next.
    static constexpr std::uint64_t regions_of(std::uint32_t address, std::uint32_t bytes) {
        return (std::uint64_t{2} << (address + bytes) / kRegionBytes) - (std::uint64_t{1} << address / kRegionBytes);
    }
    bool may_borrow(std::uint32_t address, std::uint32_t bytes) const {
        return (borrowing_regions_ & regions_of(address, bytes)) != 0;
    }

    /// The index of the first loan that ends above `address`.
    std::size_t first_loan_above(std::uint32_t address) const;
    /// Brings the borrowed bytes of a range into the L1's own, and leaves the loans as they are.
    void copy_in(std::uint32_t begin, std::uint32_t end);
    /// Leaves no byte of a range borrowed. Returns the index at which a loan of that range belongs.
    std::size_t end_loans(std::uint32_t begin, std::uint32_t end, Content content);
    void end_loans_of_region(std::uint32_t region);

    std::byte* bytes_;
    /// A region without its bit has no loan.
    std::uint64_t borrowing_regions_ = 0;
    /// In the order of their addresses. None overlap.
    std::vector<Loan> loans_;
};

}  // namespace tilefuse::emulator
