#include "check/protocol/store_rules.h"

#include <algorithm>

namespace tilefuse::check {

void StoreRules::observe(const emulator::Event& event) {
    if (event.processor == Processor::Compute) {
        return;
    }
    // A transfer that lands here names its sender's processor, and is none of the events below.
    Stores& stores = stores_[static_cast<std::size_t>(event.processor)];
    if (const auto* access = std::get_if<emulator::L1Access>(&event.body)) {
        if (!access->is_store) {
            load(stores, access->address);
        } else if (access->value != access->replaced) {
            std::shift_right(stores.begin(), stores.end(), 1);
            stores.front() = {access->address, event.pc, true, true};
        }
    } else if (const auto* issued = std::get_if<emulator::TransferIssued>(&event.body)) {
        send(stores, issued->transfer);
    } else if (std::holds_alternative<emulator::Fence>(event.body)) {
        std::ranges::for_each(stores, [](Store& store) { store.is_queued = false; });
    } else if (std::holds_alternative<emulator::SemaphorePassed>(event.body) ||
               std::holds_alternative<emulator::BarrierPassed>(event.body)) {
        // A wait is a fence and a load. A barrier ends with a fence, and takes longer than a store does.
        stores = {};
    }
}

// L1 serves a load after the stores that have left the queue, and one that conflicts with it must leave first.
void StoreRules::load(Stores& stores, std::uint32_t address) {
    bool has_left = false;
    for (Store& store : stores) {
        has_left |= !store.is_queued || store.address / sizeof address == address / sizeof address;
        store = has_left ? Store{} : store;
    }
}

void StoreRules::send(const Stores& stores, const Transfer& transfer) {
    const auto is_sent = [&](const Store& store) {
        return store.is_unsettled && store.address - transfer.source.address < transfer.bytes;
    };
    const auto* store = std::ranges::find_if(stores, is_sent);
    if (store != stores.end() && transfer.kind <= emulator::TransferKind::Write && is_on_core(transfer.source, core_)) {
        const Site site = Site::of(transfer);
        log_.report(kind::kUnsettledStore, {{site}, {{core_, site.unit, store->pc}, "the store"}}, [] {
            return std::string(
                "a transfer takes a word that was just stored and not read back, so the NoC may send the old value");
        });
    }
}

}  // namespace tilefuse::check
