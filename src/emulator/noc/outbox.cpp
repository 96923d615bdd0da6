#include "emulator/noc/outbox.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tilefuse::emulator::noc {
namespace {

/// Less than a tile is quicker to copy than to borrow.
bool is_shared(const Transfer& transfer) {
    return transfer.multicast && transfer.bytes >= tile_bytes(DataFormat::Bfp8_b);
}

void change_word(const Command& command, std::byte* target) {
    const Transfer& transfer = command.transfer;
    if (transfer.kind == TransferKind::Atomic) {
        std::uint32_t word = 0;
        std::memcpy(&word, target, sizeof word);
        word += transfer.value;
        std::memcpy(target, &word, sizeof word);
        return;
    }
    for (std::uint32_t byte = 0; byte < sizeof transfer.value; ++byte) {
        if ((command.byte_enables >> byte & 1) != 0) {
            target[byte] = static_cast<std::byte>(transfer.value >> (8 * byte));
        }
    }
}

}  // namespace

void Outbox::add(const Command& command, const std::byte* source) {
    const Transfer& transfer = command.transfer;
    const bool is_dram = transfer.destination.memory == BufferType::Dram;
    has_dram_writes |= is_dram;
    Command& added = (is_dram ? to_dram[transfer.destination.bank] : to_l1).emplace_back(command);
    if (is_shared(transfer)) {
        added.payload_offset = static_cast<std::uint32_t>(shared_payloads.size());
        shared_payloads.push_back(std::make_shared<const std::vector<std::byte>>(source, source + transfer.bytes));
    } else if (transfer.kind == TransferKind::Write) {
        added.payload_offset = static_cast<std::uint32_t>(payloads.size());
        payloads.insert(payloads.end(), source, source + transfer.bytes);
    }
}

void Outbox::clear() {
    payloads.clear();
    shared_payloads.clear();
    to_l1.clear();
    if (std::exchange(has_dram_writes, false)) {
        for (std::vector<Command>& bank : to_dram) {
            bank.clear();
        }
    }
}

void Outbox::land_in_l1(const Command& command, std::uint32_t core, L1& l1, const EventSink& events) const {
    const Transfer& transfer = command.transfer;
    const Place place{BufferType::L1, static_cast<std::uint16_t>(core), transfer.destination.address};
    const std::byte* landed = nullptr;
    if (is_shared(transfer)) {
        const SharedBytes& payload = shared_payloads[command.payload_offset];
        l1.borrow(place.address, payload);
        landed = payload->data();
    } else if (transfer.kind == TransferKind::Write) {
        landed = payloads.data() + command.payload_offset;
        std::copy_n(landed, transfer.bytes, l1.overwrite(place.address, transfer.bytes));
    } else {
        std::byte* word = l1.word_at(place.address);
        change_word(command, word);
        landed = word;
    }
    report_landed(transfer, place, landed, events);
}

void Outbox::land_in_dram(const Command& command, Memory& memory, const EventSink& events) const {
    const Transfer& transfer = command.transfer;
    const std::byte* payload = payloads.data() + command.payload_offset;
    std::copy_n(payload, transfer.bytes, memory.dram(transfer.destination));
    report_landed(transfer, transfer.destination, payload, events);
}

void report_sampled(const Transfer& transfer, const EventSink& events) {
    if (events.active()) {
        events.emit(Event{transfer.processor, transfer.pc, 0, TransferSampled{transfer}});
    }
}

void report_landed(const Transfer& transfer, Place place, const std::byte* landed, const EventSink& events) {
    if (events.active()) {
        std::uint32_t first_word = 0;
        std::copy_n(landed, std::min<std::size_t>(sizeof first_word, transfer.bytes),
                    reinterpret_cast<std::byte*>(&first_word));
        events.emit(Event{transfer.processor, transfer.pc, 0, TransferLanded{transfer, place, first_word}});
    }
}

}  // namespace tilefuse::emulator::noc
