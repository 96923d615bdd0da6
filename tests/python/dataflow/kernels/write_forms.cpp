// Copies a tensor of 2048-byte pages through one page of L1, writing it in one of the API's ways.
// The page is overwritten as soon as the form's own barrier has passed.
// Common arguments: input address, output address, page count, form.
#include "api/dataflow/dataflow_api.h"
#include "api/dataflow/dataflow_buffer.h"
#include "api/tensor/noc_traits.h"

enum class Form {
    Plain,
    Flushed,
    Posted,
    OnePacket,
    OtherChannel,
    Stateful,
    StatefulOnePacket,
    StatefulPosted,
    Transaction,
    StickyTransaction,
    StatefulTransaction,
    PolledSent,
    PolledPosted,
    PolledTransaction,
    PageInParts,
    Object,
    ObjectPosted,
    ObjectStateful,
    ObjectStatefulOnePacket,
    ObjectTransaction,
};

constexpr uint32_t kPageBytes = 2048;
constexpr uint32_t kHalf = kPageBytes / 2;
constexpr uint32_t kTransaction = 9;
constexpr uint32_t kAnyLength = NOC_MAX_BURST_SIZE + 1;

template <typename Output>
void write_with_functions(Form form, const Output& output, uint32_t page, uint32_t local) {
    const uint64_t remote = output.get_noc_addr(page);
    switch (form) {
        case Form::Flushed:
            noc_async_write(local, remote, kPageBytes);
            return noc_async_writes_flushed();
        case Form::Posted:
            noc_async_write<kAnyLength, true, true>(local, remote, kPageBytes);
            return noc_async_posted_writes_flushed();
        case Form::OnePacket:
            noc_async_write_one_packet(local, remote, kPageBytes);
            break;
        case Form::OtherChannel:
            noc_async_write(local, remote, kPageBytes, noc_index, 3);
            break;
        case Form::Stateful:
            noc_async_write_set_state(remote);
            noc_async_write_with_state(local, remote, kHalf);
            noc_async_write_with_state(local + kHalf, remote + kHalf, kHalf);
            break;
        case Form::StatefulOnePacket:
            noc_async_write_one_packet_set_state(remote, kHalf);
            noc_async_write_one_packet_with_state(local, remote);
            noc_async_write_one_packet_with_state(local + kHalf, remote + kHalf);
            break;
        case Form::StatefulPosted:
            noc_async_write_one_packet_set_state<true>(remote, kPageBytes);
            noc_async_write_one_packet_with_state<true>(local, remote);
            return noc_async_posted_writes_flushed();
        case Form::Transaction:
            noc_async_write_one_packet_with_trid(local, remote, kPageBytes, kTransaction);
            return noc_async_write_barrier_with_trid(kTransaction);
        case Form::StickyTransaction:
            noc_async_write_set_trid(kTransaction);
            noc_async_write(local, remote, kPageBytes);
            return noc_async_write_flushed_with_trid(kTransaction);
        case Form::StatefulTransaction:
            noc_async_write_one_packet_with_trid_set_state(remote);
            noc_async_write_one_packet_with_trid_with_state(local, remote, kPageBytes, kTransaction);
            return noc_async_write_barrier_with_trid(kTransaction);
        case Form::PolledSent:
            noc_async_write(local, remote, kPageBytes);
            while (!ncrisc_noc_nonposted_writes_sent(noc_index) || !ncrisc_noc_nonposted_writes_flushed(noc_index)) {
            }
            return;
        case Form::PolledPosted:
            noc_async_write_one_packet<true, true>(local, remote, kPageBytes);
            while (!ncrisc_noc_posted_writes_sent(noc_index)) {
            }
            return;
        case Form::PolledTransaction:
            noc_async_write_one_packet_with_trid(local, remote, kPageBytes, kTransaction);
            while (!ncrisc_noc_nonposted_write_with_transaction_id_sent(noc_index, kTransaction) ||
                   !ncrisc_noc_nonposted_write_with_transaction_id_flushed(noc_index, kTransaction)) {
            }
            return;
        case Form::PageInParts:
            noc_async_write_page(page, output, local, kHalf);
            noc_async_write_page(page, output, local + kHalf, kHalf, kHalf);
            break;
        default:
            noc_async_write(local, remote, kPageBytes);
    }
    noc_async_write_barrier();
}

template <typename Output>
void write_with_objects(Form form, const Output& output, uint32_t page) {
    const Noc noc;
    const DataflowBuffer scratch(0);
    switch (form) {
        case Form::ObjectPosted:
            noc.async_write<NocOptions::POSTED>(scratch, output, kPageBytes, {}, {.page_id = page});
            return noc.async_writes_flushed<NocOptions::POSTED>();
        case Form::ObjectStateful:
            noc.set_async_write_state(output, 0, {.page_id = page});
            noc.async_write_with_state(scratch, output, kPageBytes, {}, {.page_id = page});
            return noc.async_writes_flushed();
        case Form::ObjectStatefulOnePacket:
            noc.set_async_write_state<NocOptions::DEFAULT, kPageBytes>(output, kPageBytes, {.page_id = page});
            noc.async_write_with_state<NocOptions::DEFAULT, kPageBytes>(scratch, output, 0, {}, {.page_id = page});
            return noc.async_full_barrier();
        case Form::ObjectTransaction:
            noc.async_write<NocOptions::TXN_ID | NocOptions::CUSTOM_VC>(scratch, output, kPageBytes, {},
                                                                        {.page_id = page}, {2, kTransaction});
            return noc.async_write_barrier<NocOptions::TXN_ID>({.trid = kTransaction});
        default:
            noc.async_write(scratch, output, kPageBytes, {}, {.page_id = page});
            scratch.write_barrier(noc);
    }
}

void kernel_main() {
    constexpr auto kInput = TensorAccessorArgs<0>();
    constexpr auto kOutput = TensorAccessorArgs<kInput.next_compile_time_args_offset()>();
    const auto input = TensorAccessor(kInput, get_common_arg_val<uint32_t>(0));
    const auto output = TensorAccessor(kOutput, get_common_arg_val<uint32_t>(1));
    const auto pages = get_common_arg_val<uint32_t>(2);
    const auto form = get_common_arg_val<Form>(3);
    const uint32_t local = get_write_ptr(0);
    reset_noc_trid_barrier_counter();
    for (uint32_t page = 0; page < pages; ++page) {
        noc_async_read_page(page, input, local);
        noc_async_read_barrier();
        if (form < Form::Object) {
            write_with_functions(form, output, page, local);
        } else {
            write_with_objects(form, output, page);
        }
        *reinterpret_cast<volatile uint32_t*>(local) = 0;
    }
    noc_async_write_barrier();
    noc_async_write_set_trid(0);
}
