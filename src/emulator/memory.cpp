#include "emulator/memory.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <tuple>

#include "tilefuse/core/error.h"

namespace tilefuse::emulator {
namespace {

constexpr std::size_t kLocalRamBytes =
    round_up<std::size_t>(abi::kFirmwareAddress - abi::kLocalRamAddress + sizeof(abi::Firmware), 64);
constexpr std::size_t kCoreBytes = chip::kL1Bytes + kHartCount * kLocalRamBytes;

/// What is mapped of a bank whose tensors end there: whole huge pages.
constexpr std::size_t mapped_bytes(std::uint32_t dram_end) {
    return round_up(std::size_t{dram_end} + Memory::kDramReadSlack, std::size_t{1} << 21);
}

}  // namespace

void poison(std::span<std::byte> bytes) {
    // Copies a block that stays in the host's cache.
    constexpr std::size_t kBlockBytes = 4096;
    static const std::vector<std::uint16_t> block(kBlockBytes / sizeof kPoison, kPoison);
    for (std::size_t offset = 0; offset < bytes.size(); offset += kBlockBytes) {
        std::memcpy(&bytes[offset], block.data(), std::min(kBlockBytes, bytes.size() - offset));
    }
}

void Memory::Unmap::operator()(std::byte* start) const { munmap(start, bytes); }

Memory::Mapping Memory::map(std::size_t bytes) {
    void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        throw InvalidInput(fmt::format("cannot reserve {} MiB of address space for the emulated board: {}", bytes >> 20,
                                       std::generic_category().message(errno)));
    }
    // Cores take turns on a host thread, so small pages would keep missing its TLB. Only advice: it may be declined.
    madvise(start, bytes, MADV_HUGEPAGE);
    return {static_cast<std::byte*>(start), Unmap{bytes}};
}

Memory::Memory(const Board& board) : core_bytes_(map(board.core_count() * kCoreBytes)), cores_(board.core_count()) {
    for (std::uint32_t bank = 0; bank < board.dram_banks; ++bank) {
        dram_.push_back(map(mapped_bytes(dram_end_)));
    }
}

std::byte* Memory::core_bytes(std::uint32_t core) const { return core_bytes_.get() + core * kCoreBytes; }

L1& Memory::l1(std::uint32_t core) {
    CoreMemory& own = cores_[core];
    // Every transfer comes here, and the flag's own check is a call into the C library.
    if (!own.is_ready.load(std::memory_order_acquire)) {
        std::call_once(own.poisoned, [&] {
            poison({core_bytes(core), kCoreBytes});
            own.l1 = L1(core_bytes(core));
            own.is_ready.store(true, std::memory_order_release);
        });
    }
    return own.l1;
}

std::span<std::byte> Memory::local_ram(std::uint32_t core, std::size_t hart) {
    l1(core);  // Poisons this too.
    return {core_bytes(core) + chip::kL1Bytes + hart * kLocalRamBytes, kLocalRamBytes};
}

bool Memory::extend_dram(std::uint32_t end) {
    const auto host_bytes =
        static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    if (end > dram_end_ && std::uint64_t{end} * dram_.size() > host_bytes / 2) {
        return false;
    }
    for (Mapping& bank : dram_) {
        if (const std::size_t bytes = mapped_bytes(end); bytes > bank.get_deleter().bytes) {
            void* moved = mremap(bank.get(), bank.get_deleter().bytes, bytes, MREMAP_MAYMOVE);
            if (moved == MAP_FAILED) {
                return false;
            }
            std::ignore = bank.release();
            bank = {static_cast<std::byte*>(moved), Unmap{bytes}};
        }
    }
    dram_end_ = std::max(dram_end_, end);
    return true;
}

}  // namespace tilefuse::emulator
