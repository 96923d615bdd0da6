// The circular buffers of one core.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "emulator/event_sink.h"
#include "emulator/metalium/abi/memory_map.h"
#include "tilefuse/core/program.h"

namespace tilefuse::emulator {

/// What the program declared for one index, and the two counters that its producer and consumer share.
struct CircularBuffer {
    bool declared = false;
    DataFormat format = DataFormat::Float16_b;
    TileDescriptor tile;
    std::uint32_t address = 0;
    std::uint32_t bytes = 0;
    std::uint32_t page_bytes = 0;
    std::uint16_t pushed = 0;  // both wrap, as on the chip
    std::uint16_t popped = 0;
};

using CircularBuffers = std::array<CircularBuffer, chip::kCircularBufferCount>;

/// Of those that are declared.
std::vector<BufferState> states_of(const CircularBuffers& buffers);

/// The circular buffers as one processor uses them. Its pointers live in its own RAM, where the kernel may move them.
/// Every call throws Fault for an index that the program did not declare on this core.
class BufferPort {
public:
    BufferPort(CircularBuffers& buffers, abi::Firmware& firmware, Processor processor, EventSink& events);

    const CircularBuffer& buffer(std::uint32_t index) const {
        if (find(index) == nullptr) [[unlikely]] {
            refuse_undeclared(index);
        }
        return buffers_[index];
    }
    /// Null for an index that is not declared.
    const CircularBuffer* find(std::uint32_t index) const {
        return index < buffers_.size() && buffers_[index].declared ? &buffers_[index] : nullptr;
    }

    // In bytes, whatever unit the processor keeps them in.
    std::uint32_t read_address(std::uint32_t index) const { return view(index).fifo_rd_ptr << shift_; }
    std::uint32_t write_address(std::uint32_t index) const { return view(index).fifo_wr_ptr << shift_; }
    std::uint32_t page_bytes(std::uint32_t index) const { return view(index).fifo_page_size << shift_; }
    /// Where the next in-order pack goes; moves the packer's cursor on by a page.
    std::uint32_t next_pack_address(std::uint32_t index);

    // Each returns false if the processor must wait, and then has changed nothing.
    [[nodiscard]] bool reserve(std::uint32_t index, std::uint32_t pages);
    [[nodiscard]] bool push(std::uint32_t index, std::uint32_t pages);
    [[nodiscard]] bool wait(std::uint32_t index, std::uint32_t pages);
    void pop(std::uint32_t index, std::uint32_t pages);
    /// Whether there is room now, for a kernel that polls.
    [[nodiscard]] bool has_room(std::uint32_t index, std::uint32_t pages);

    /// A compute kernel's reserve stops only its packer, so it returns at once and its wait falls due here: call this
    /// before packing into the buffer.
    [[nodiscard]] bool settle_reservation(std::uint32_t index) {
        return index >= owed_.size() || owed_[index].pages == 0 || settle(index);
    }

    /// Why the last call that returned false did so. Core and processor are not filled in.
    const StuckKernel& obstacle() const { return obstacle_; }

private:
    struct Reservation {
        std::uint32_t pages = 0;
        std::uint32_t pc = 0;
    };

    [[noreturn]] static void refuse_undeclared(std::uint32_t index);
    abi::BufferInterface& view(std::uint32_t index) const {
        buffer(index);
        return firmware_.buffers[index];
    }
    bool settle(std::uint32_t index);
    bool check_room(std::uint32_t index, Reservation wanted);
    void advance(std::uint32_t index, std::uint32_t& pointer, std::uint32_t pages, const char* verb);
    void report(BufferAction action, std::uint32_t index, std::uint32_t pages, std::uint32_t pc) const;

    CircularBuffers& buffers_;
    abi::Firmware& firmware_;
    EventSink& events_;
    bool is_compute_;
    std::uint32_t shift_;
    std::array<Reservation, chip::kCircularBufferCount> owed_{};
    StuckKernel obstacle_;
};

}  // namespace tilefuse::emulator
