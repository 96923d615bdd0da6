// Copies a tensor of 2048-byte pages through L1, reading it in one of the API's ways.
// Common arguments: input address, output address, page count, form.
#include "api/core_local_mem.h"
#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/dataflow_api.h"
#include "api/dataflow/endpoints.h"
#include "api/tensor/noc_traits.h"

enum class Form {
    Plain,
    OnePacket,
    Stateful,
    StatefulOnePacket,
    Transaction,
    Polled,
    PolledTransaction,
    FullBarrier,
    Page,
    PageOfPow2AddrGen,
    AddrGen,
    AddrGenFast,
    Pow2AddrGen,
    Pow2AddrGenFast,
    ChosenAddrGen,
    BankAddress,
    BankTables,
    SpecAccessor,
    Object,
    ObjectStateful,
    ObjectStatefulOnePacket,
    ObjectTransaction,
    ObjectPolled,
    ObjectBank,
    ObjectPrecomposed,
    ObjectPageView,
    ObjectWrapper,
    ObjectIterator,
};

constexpr uint32_t kPageBytes = 2048;
constexpr uint32_t kLogPageBytes = 11;
constexpr uint32_t kHalf = kPageBytes / 2;
constexpr uint32_t kTransaction = 5;
constexpr auto kInput = TensorAccessorArgs<0>();
constexpr auto kOutput = TensorAccessorArgs<kInput.next_compile_time_args_offset()>();
constexpr bool kDram = kInput.is_dram;

void read_with_functions(Form form, uint32_t base, uint32_t page, uint32_t local) {
    const auto input = TensorAccessor(kInput, base);
    const uint64_t remote = input.get_noc_addr(page);
    switch (form) {
        case Form::OnePacket:
            noc_async_read_one_packet(remote, local, kPageBytes);
            break;
        case Form::Stateful:
            noc_async_read_set_state(remote);
            noc_async_read_with_state(remote, local, kHalf);
            noc_async_read_with_state<false>(remote + kHalf, local + kHalf, kHalf);
            noc_async_read_inc_num_issued(1);
            break;
        case Form::StatefulOnePacket:
            noc_async_read_one_packet_set_state<true>(remote, kHalf, 2);
            noc_async_read_one_packet_with_state(remote, local);
            noc_async_read_one_packet_with_state(remote + kHalf, local + kHalf);
            break;
        case Form::Transaction:
        case Form::PolledTransaction:
            noc_async_read_one_packet_set_state(remote, kHalf);
            noc_async_read_set_trid(kTransaction);
            noc_async_read_one_packet_with_state_with_trid(remote, 0, local, kTransaction);
            noc_async_read_one_packet_with_state_with_trid(remote, kHalf, local + kHalf, kTransaction);
            if (form == Form::Transaction) {
                noc_async_read_barrier_with_trid(kTransaction);
            } else {
                while (!ncrisc_noc_read_with_transaction_id_flushed(noc_index, kTransaction)) {
                }
            }
            noc_async_read_set_trid(0);
            return;
        case Form::Polled:
            noc_async_read(remote, local, kPageBytes);
            while (!ncrisc_noc_reads_flushed(noc_index)) {
            }
            return;
        case Form::FullBarrier:
            noc_async_read(remote, local, kPageBytes);
            return noc_async_full_barrier();
        case Form::Page:
            noc_async_read_page(page, input, local);
            break;
        case Form::PageOfPow2AddrGen:
            noc_async_read_page(page, InterleavedPow2AddrGen<kDram>{base, kLogPageBytes}, local);
            break;
        case Form::AddrGen:
            noc_async_read_page(page, get_interleaved_addr_gen<kDram, false>(base, kPageBytes), local);
            break;
        case Form::AddrGenFast:
            noc_async_read(InterleavedAddrGenFast<kDram>{base, kPageBytes, DataFormat::Float16_b}.get_noc_addr(page),
                           local, kPageBytes);
            break;
        case Form::Pow2AddrGen:
            noc_async_read(get_interleaved_addr_gen<kDram, true>(base, kLogPageBytes).get_noc_addr(page), local,
                           kPageBytes);
            break;
        case Form::Pow2AddrGenFast:
            noc_async_read(InterleavedPow2AddrGenFast<kDram>{base, kLogPageBytes}.get_noc_addr(page), local,
                           kPageBytes);
            break;
        case Form::ChosenAddrGen:
            noc_async_read(get_interleaved_addr_gen<kDram, kPageBytes>(base).get_noc_addr(page), local, kPageBytes);
            break;
        case Form::BankAddress:
            noc_async_read(kDram ? get_dram_noc_addr(page, kPageBytes, base) : get_l1_noc_addr(page, kPageBytes, base),
                           local, kPageBytes);
            break;
        case Form::BankTables: {
            const uint32_t row = interleaved_addr_gen::get_bank_offset_index<kDram>(page);
            const uint32_t bank = interleaved_addr_gen::get_bank_index<kDram>(page, row);
            const uint32_t xy = kDram ? dram_bank_to_noc_xy[noc_index][bank] : l1_bank_to_noc_xy[noc_index][bank];
            noc_async_read(get_noc_addr_helper(xy, base + bank_to_dram_offset[bank] + row * kPageBytes), local,
                           kPageBytes);
            break;
        }
        case Form::SpecAccessor:
            noc_async_read_page(
                page, TensorAccessor(tensor_accessor::make_interleaved_dspec<kDram>(), base, kPageBytes), local);
            break;
        default:
            noc_async_read(remote, local, kPageBytes);
    }
    noc_async_read_barrier();
}

void read_with_objects(Form form, uint32_t base, uint32_t page, uint32_t offset) {
    const auto input = TensorAccessor(kInput, base);
    const Noc noc;
    const CircularBuffer scratch(0);
    switch (form) {
        case Form::ObjectStateful:
            noc.set_async_read_state(input, 0, {.page_id = page});
            noc.async_read_with_state(input, scratch, kPageBytes, {.page_id = page}, {.offset_bytes = offset});
            break;
        case Form::ObjectStatefulOnePacket:
            noc.set_async_read_state<NocOptions::DEFAULT, kHalf>(input, kHalf, {.page_id = page});
            for (uint32_t part = 0; part < kPageBytes; part += kHalf) {
                noc.async_read_with_state<NocOptions::DEFAULT, kHalf>(
                    input, scratch, 0, {.page_id = page, .offset_bytes = part}, {.offset_bytes = offset + part});
            }
            break;
        case Form::ObjectTransaction:
        case Form::ObjectPolled:
            noc.async_read<NocOptions::TXN_ID>(input, scratch, kPageBytes, {.page_id = page}, {.offset_bytes = offset},
                                               {.trid = kTransaction});
            if (form == Form::ObjectTransaction) {
                noc.async_read_barrier<NocOptions::TXN_ID>({.trid = kTransaction});
            } else {
                while (!noc.is_read_trid_flushed(kTransaction)) {
                }
            }
            return noc_async_read_set_trid(0);
        case Form::ObjectBank: {
            constexpr uint32_t kBanks = kDram ? NUM_DRAM_BANKS : NUM_L1_BANKS;
            constexpr auto kType = kDram ? AllocatorBankType::DRAM : AllocatorBankType::L1;
            noc.async_read(AllocatorBank<kType>(), scratch, kPageBytes,
                           {.bank_id = page % kBanks, .addr = base + page / kBanks * kPageBytes},
                           {.offset_bytes = offset});
            break;
        }
        case Form::ObjectPrecomposed:
            noc.async_read(PrecomposedUnicastEndpoint(), UnicastEndpoint(), kPageBytes,
                           {.noc_addr = input.get_noc_addr(page)}, {.addr = scratch.get_write_ptr() + offset});
            break;
        case Form::ObjectPageView:
            noc.async_read(PageView(input), use<CircularBuffer::AddrSelector::READ_PTR>(scratch), kPageBytes,
                           {.page_id = page}, {.offset_bytes = offset});
            break;
        case Form::ObjectWrapper: {
            const auto accessors = std::make_tuple(TensorAccessor(kOutput, 0), input);
            noc.async_read(make_abstract_tensor_accessor_wrappers(accessors)[1], scratch, kPageBytes, {.page_id = page},
                           {.offset_bytes = offset});
            break;
        }
        case Form::ObjectIterator:
            for (const auto& each : input.pages(page, page + 1)) {
                noc.async_read(each, scratch, kPageBytes, {}, {.offset_bytes = each.page_id() * kPageBytes});
            }
            break;
        default:
            noc.async_read(input, CoreLocalMem<uint32_t>(scratch.get_write_ptr()), kPageBytes, {.page_id = page},
                           {.offset_bytes = offset});
    }
    noc.async_read_barrier();
}

void kernel_main() {
    const auto input = get_common_arg_val<uint32_t>(0);
    const auto output = TensorAccessor(kOutput, get_common_arg_val<uint32_t>(1));
    const auto pages = get_common_arg_val<uint32_t>(2);
    const auto form = get_common_arg_val<Form>(3);
    for (uint32_t page = 0; page < pages; ++page) {
        const uint32_t local = get_write_ptr(0) + page * kPageBytes;
        if (form < Form::Object) {
            read_with_functions(form, input, page, local);
        } else {
            read_with_objects(form, input, page, page * kPageBytes);
        }
        // A load, so that a read which its barrier has not covered shows.
        auto* first_word = reinterpret_cast<volatile uint32_t*>(local);
        *first_word = *first_word + 1;
        noc_async_write_page(page, output, local);
    }
    noc_async_write_barrier();
}
