// Logical core (0, 0) of a 2x2 block sends a page and then a signal to the other three, in one of the API's ways.
// Each core writes the page that it then holds to its row of the output, with its semaphore's value in word 0.
// Common arguments: input address, output address, form.
#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/dataflow_api.h"
#include "api/dataflow/endpoints.h"
#include "api/dataflow/noc_semaphore.h"

enum class Form {
    Multicast,
    OnePacket,
    Posted,
    Loopback,
    IncrementMulticast,
    Increment,
    SetRemote,
    Inline,
    InlineOwnStaging,
    Object,
    ObjectLoopback,
    ObjectIncrementMulticast,
    ObjectIncrement,
    ObjectRelay,
    ObjectInline,
};

constexpr uint32_t kPageBytes = 2048;
constexpr uint32_t kSignal = 7;
constexpr uint32_t kOthers = 3;
constexpr uint32_t kAwaited = 0;
constexpr uint32_t kSource = 1;

struct Block {
    uint32_t x0, y0, x1, y1;

    uint64_t address(uint32_t local) const { return get_noc_multicast_addr(x0, y0, x1, y1, local); }
};

template <typename Send>
void to_each_other(Send send) {
    send(my_x[noc_index] + 1u, my_y[noc_index] + 0u);
    send(my_x[noc_index] + 0u, my_y[noc_index] + 1u);
    send(my_x[noc_index] + 1u, my_y[noc_index] + 1u);
}

void send_with_functions(Form form, Block block, uint32_t source, uint32_t target) {
    const uint32_t awaited = get_semaphore(kAwaited);
    const uint32_t value = get_semaphore(kSource);
    if (form == Form::Loopback) {
        noc_async_write_multicast_loopback_src(source, block.address(target), kPageBytes, kOthers + 1, true);
        return noc_semaphore_set_multicast_loopback_src(value, block.address(awaited), kOthers + 1);
    }
    if (form == Form::Posted) {
        ncrisc_noc_fast_write_any_len<noc_mode>(noc_index, write_cmd_buf, source, block.address(target), kPageBytes,
                                                NOC_MULTICAST_WRITE_VC, true, true, kOthers, true, true);
        noc_semaphore_set_multicast(value, block.address(awaited), kOthers);
        return noc_async_posted_writes_flushed();
    }
    if (form == Form::OnePacket) {
        noc_async_write_multicast_one_packet(source, block.address(target), kPageBytes, kOthers, true);
    } else {
        noc_async_write_multicast(source, block.address(target), kPageBytes, kOthers, form == Form::Multicast);
    }
    if (form == Form::Multicast || form == Form::OnePacket) {
        return noc_semaphore_set_multicast(value, block.address(awaited), kOthers);
    }
    noc_async_write_barrier();
    if (form == Form::IncrementMulticast) {
        return noc_semaphore_inc_multicast(block.address(awaited), kSignal, kOthers);
    }
    to_each_other([&](uint32_t x, uint32_t y) {
        const uint64_t remote = get_noc_addr(x, y, awaited);
        if (form == Form::Increment) {
            noc_semaphore_inc(remote, kSignal - 1);
            noc_semaphore_inc<true>(remote, 1);
            while (!ncrisc_noc_nonposted_atomics_flushed(noc_index)) {
            }
        } else if (form == Form::SetRemote) {
            noc_semaphore_set_remote(value, remote);
        } else if (form == Form::Inline) {
            noc_inline_dw_write(remote, kSignal);
        } else {
            noc_inline_dw_write<InlineWriteDst::L1, false, false>(remote, kSignal, 0xF, noc_index, NOC_UNICAST_WRITE_VC,
                                                                  value);
            noc_async_writes_flushed();
        }
    });
}

void send_with_objects(Form form, Block block, uint32_t source, uint32_t target) {
    const Noc noc;
    const CoreLocalMem<uint32_t> page(source);
    Semaphore<> awaited(kAwaited);
    Semaphore<> value(kSource);
    if (form == Form::ObjectLoopback) {
        constexpr auto kLoopback = NocOptions::MCAST_INCL_SRC;
        noc.async_write_multicast<kLoopback>(page, CircularBuffer(0), kPageBytes, kOthers + 1, {},
                                             {block.x0, block.y0, block.x1, block.y1}, true);
        return value.relay_multicast<kLoopback>(noc, awaited, block.x0, block.y0, block.x1, block.y1, kOthers + 1);
    }
    noc.async_write_multicast(page, MulticastEndpoint(), kPageBytes, kOthers, {},
                              {block.x0, block.y0, block.x1, block.y1, target});
    noc.async_write_barrier();
    if (form == Form::Object) {
        awaited.up(kSignal + 2);
        awaited.down(2);
        return awaited.set_multicast(noc, block.x0, block.y0, block.x1, block.y1, kOthers);
    }
    if (form == Form::ObjectIncrementMulticast) {
        return awaited.inc_multicast(noc, block.x0, block.y0, block.x1, block.y1, kSignal, kOthers);
    }
    to_each_other([&](uint32_t x, uint32_t y) {
        if (form == Form::ObjectIncrement) {
            awaited.up(noc, x, y, kSignal);
        } else if (form == Form::ObjectRelay) {
            value.relay_unicast(noc, awaited, x, y);
        } else {
            noc.inline_dw_write<NocOptions::INLINE_L1>(UnicastEndpoint(), kSignal, {x, y, get_semaphore(kAwaited)});
        }
    });
}

void kernel_main() {
    constexpr auto kInput = TensorAccessorArgs<0>();
    constexpr auto kOutput = TensorAccessorArgs<kInput.next_compile_time_args_offset()>();
    const auto form = get_common_arg_val<Form>(2);
    const uint32_t row = get_absolute_logical_y() * 2 + get_absolute_logical_x();
    const uint32_t target = get_write_ptr(0);
    const bool loops_back = form == Form::Loopback || form == Form::ObjectLoopback;
    Semaphore<> awaited(kAwaited);

    if (row == 0) {
        const uint32_t source = loops_back ? target + kPageBytes : target;
        noc_async_read_page(0, TensorAccessor(kInput, get_common_arg_val<uint32_t>(0)), source);
        noc_async_read_barrier();
        Semaphore<>(kSource).set(kSignal);
        const uint32_t x = my_x[noc_index];
        const uint32_t y = my_y[noc_index];
        const Block block = noc_index == 0 ? Block{x, y, x + 1, y + 1} : Block{x + 1, y + 1, x, y};
        (form < Form::Object ? send_with_functions : send_with_objects)(form, block, source, target);
        noc_async_write_barrier();
        Noc().async_atomic_barrier();
    } else if (form < Form::Object) {
        noc_semaphore_wait(reinterpret_cast<volatile tt_l1_ptr uint32_t*>(get_semaphore(kAwaited)), kSignal);
    } else {
        awaited.wait_min(1);
    }

    *reinterpret_cast<volatile uint32_t*>(target) = awaited.value();
    noc_async_write_page(row, TensorAccessor(kOutput, get_common_arg_val<uint32_t>(1)), target);
    noc_async_write_barrier();
}
