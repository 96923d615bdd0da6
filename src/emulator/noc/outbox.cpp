#include "emulator/noc/outbox.h"

#include <algorithm>
#include <cstring>

namespace tilefuse::emulator::noc {

void Outbox::add(const Command& command, const std::byte* source) {
    const Transfer& transfer = command.transfer;
    const bool is_dram = transfer.destination.memory == BufferType::Dram;
    has_dram_writes |= is_dram;
    (is_dram ? to_dram[transfer.destination.bank] : to_l1).emplace_back(command).payload_offset =
        static_cast<std::uint32_t>(payloads.size());
    if (transfer.kind == TransferKind::Write) {
        payloads.insert(payloads.end(), source, source + transfer.bytes);
    }
}

void Outbox::clear() {
    payloads.clear();
    to_l1.clear();
    for (std::vector<Command>& bank : to_dram) {
        bank.clear();
    }
    has_dram_writes = false;
}

void land(const Command& command, const Outbox& outbox, Place place, std::byte* target, const EventSink& events) {
    const Transfer& transfer = command.transfer;
    if (transfer.kind == TransferKind::Write) {
        std::copy_n(outbox.payloads.data() + command.payload_offset, transfer.bytes, target);
    } else if (transfer.kind == TransferKind::Atomic) {
        std::uint32_t word = 0;
        std::memcpy(&word, target, sizeof word);
        word += transfer.value;
        std::memcpy(target, &word, sizeof word);
    } else {
        for (std::uint32_t byte = 0; byte < sizeof transfer.value; ++byte) {
            if ((command.byte_enables >> byte & 1) != 0) {
                target[byte] = static_cast<std::byte>(transfer.value >> (8 * byte));
            }
        }
    }
    report_landed(transfer, place, target, events);
}

void report_sampled(const Transfer& transfer, const EventSink& events) {
    if (events.active()) {
        events.emit(Event{transfer.processor, transfer.pc, 0, TransferSampled{transfer}});
    }
}

void report_landed(const Transfer& transfer, Place place, const std::byte* target, const EventSink& events) {
    if (events.active()) {
        std::uint32_t first_word = 0;
        std::memcpy(&first_word, target, std::min<std::size_t>(sizeof first_word, transfer.bytes));
        events.emit(Event{transfer.processor, transfer.pc, 0, TransferLanded{transfer, place, first_word}});
    }
}

}  // namespace tilefuse::emulator::noc
