// The NoC as an object. Each side of a transfer is an endpoint with arguments, and noc_traits_t gives its address.
#pragma once

#include <concepts>
#include <cstdint>

#include "api/dataflow/dataflow_api.h"

template <typename Endpoint>
struct noc_traits_t {
    static_assert(sizeof(Endpoint) == 0, "this type is not a NoC endpoint, or the header with its traits is missing");
};

enum class NocOptions : uint32_t {
    DEFAULT = 0,
    TXN_ID = 1 << 0,
    POSTED = 1 << 1,
    CUSTOM_VC = 1 << 2,
    MCAST_INCL_SRC = 1 << 3,
    INLINE_L1 = 1 << 4,
    INLINE_REG = 1 << 5,

    // The enumerators of Noc::TxnIdMode and its like, which came before NocOptions.
    ENABLED = TXN_ID,
    CUSTOM = CUSTOM_VC,
    INCLUDE_SRC = MCAST_INCL_SRC,
    DISABLED = DEFAULT,
    EXCLUDE_SRC = DEFAULT,
    NON_POSTED = DEFAULT,
    FULL = DEFAULT,
};

constexpr NocOptions operator|(NocOptions a, NocOptions b) {
    return static_cast<NocOptions>(static_cast<uint32_t>(a) | static_cast<uint32_t>(b));
}

constexpr bool has_flag(NocOptions opts, NocOptions flag) {
    return (static_cast<uint32_t>(opts) & static_cast<uint32_t>(flag)) != 0;
}

struct NocOptVals {
    uint32_t vc = NOC_UNICAST_WRITE_VC;
    uint32_t trid = 0;
};

class Noc {
    template <typename Endpoint>
    using SourceArgs = typename noc_traits_t<Endpoint>::src_args_type;
    template <typename Endpoint>
    using DestinationArgs = typename noc_traits_t<Endpoint>::dst_args_type;
    template <typename Endpoint>
    using MulticastArgs = typename noc_traits_t<Endpoint>::dst_args_mcast_type;

    static constexpr uint32_t kAnyLength = NOC_MAX_BURST_SIZE + 1;

public:
    enum class AddressType { NOC, LOCAL_L1 };
    static constexpr uint32_t INVALID_TXN_ID = 0xFFFFFFFF;

    constexpr Noc() = default;
    constexpr explicit Noc(uint8_t noc_id) : id_(noc_id) {}

    constexpr uint8_t get_noc_id() const { return id_; }
    bool is_local_bank(uint32_t virtual_x, uint32_t virtual_y) const {
        return tilefuse::noc::is_own_core(virtual_x, virtual_y);
    }
    bool is_local_addr(uint64_t noc_addr) const { return tilefuse::noc::is_own_address(noc_addr); }

    template <NocOptions opts = NocOptions::DEFAULT, uint32_t max_page_size = kAnyLength,
              bool enable_noc_tracing = true, typename Src, typename Dst>
    TILEFUSE_API void async_read(const Src& src, const Dst& dst, uint32_t size_bytes, const SourceArgs<Src>& src_args,
                                 const DestinationArgs<Dst>& dst_args, const NocOptVals& noc_opts = {}) const {
        if constexpr (has_flag(opts, NocOptions::TXN_ID)) {
            noc_async_read_set_trid(noc_opts.trid, id_);
        }
        noc_async_read<max_page_size>(remote_source(src, src_args), local_destination(dst, dst_args), size_bytes, id_,
                                      channel(opts, noc_opts));
    }

    template <NocOptions opts = NocOptions::DEFAULT, uint32_t max_page_size = kAnyLength, typename Src>
    TILEFUSE_API void set_async_read_state(const Src& src, uint32_t size_bytes, const SourceArgs<Src>& src_args,
                                           const NocOptVals& noc_opts = {}) const {
        noc_async_read_one_packet_set_state<true>(remote_source(src, src_args), size_bytes, channel(opts, noc_opts),
                                                  id_);
        if constexpr (has_flag(opts, NocOptions::TXN_ID)) {
            noc_async_read_set_trid(noc_opts.trid, id_);
        }
    }

    /// A read of one packet has the length that was set with the state.
    template <NocOptions opts = NocOptions::DEFAULT, uint32_t max_page_size = kAnyLength, typename Src, typename Dst>
    TILEFUSE_API void async_read_with_state(const Src& src, const Dst& dst, uint32_t size_bytes,
                                            const SourceArgs<Src>& src_args, const DestinationArgs<Dst>& dst_args,
                                            const NocOptVals& = {}) const {
        const uint32_t source = remote_source(src, src_args);
        if constexpr (max_page_size <= NOC_MAX_BURST_SIZE) {
            noc_async_read_one_packet_with_state(source, local_destination(dst, dst_args), 0, id_);
        } else {
            static_assert(!has_flag(opts, NocOptions::TXN_ID), "a stateful read with a transaction id is one packet");
            noc_async_read_with_state(source, local_destination(dst, dst_args), size_bytes, id_);
        }
    }

    template <NocOptions opts = NocOptions::DEFAULT, uint32_t max_page_size = kAnyLength,
              bool enable_noc_tracing = true, typename Src, typename Dst>
    TILEFUSE_API void async_write(const Src& src, const Dst& dst, uint32_t size_bytes, const SourceArgs<Src>& src_args,
                                  const DestinationArgs<Dst>& dst_args, const NocOptVals& noc_opts = {}) const {
        if constexpr (has_flag(opts, NocOptions::TXN_ID)) {
            noc_async_write_set_trid(noc_opts.trid, id_);
        }
        noc_async_write<max_page_size, enable_noc_tracing, has_flag(opts, NocOptions::POSTED)>(
            local_source(src, src_args), remote_destination(dst, dst_args), size_bytes, id_, channel(opts, noc_opts));
    }

    template <NocOptions opts = NocOptions::DEFAULT, uint32_t max_page_size = kAnyLength,
              bool enable_noc_tracing = true, typename Src, typename Dst>
    TILEFUSE_API void async_write_multicast(const Src& src, const Dst& dst, uint32_t size_bytes, uint32_t num_dsts,
                                            const SourceArgs<Src>& src_args, const MulticastArgs<Dst>& dst_args,
                                            bool linked = false) const {
        static_assert(!has_flag(opts, NocOptions::TXN_ID | NocOptions::POSTED),
                      "a multicast cannot be posted or have a transaction id");
        const uint32_t source = local_source(src, src_args);
        const uint64_t rectangle = noc_traits_t<Dst>::template dst_addr_mcast<AddressType::NOC>(dst, *this, dst_args);
        if constexpr (has_flag(opts, NocOptions::MCAST_INCL_SRC)) {
            noc_async_write_multicast_loopback_src(source, rectangle, size_bytes, num_dsts, linked, id_);
        } else {
            noc_async_write_multicast<max_page_size>(source, rectangle, size_bytes, num_dsts, linked, id_);
        }
    }

    template <NocOptions opts = NocOptions::DEFAULT, uint32_t max_page_size = kAnyLength, typename Dst>
    TILEFUSE_API void set_async_write_state(const Dst& dst, uint32_t size_bytes, const DestinationArgs<Dst>& dst_args,
                                            const NocOptVals& noc_opts = {}) const {
        static_assert(!has_flag(opts, NocOptions::TXN_ID), "a stateful write cannot have a transaction id");
        noc_async_write_one_packet_set_state<has_flag(opts, NocOptions::POSTED)>(remote_destination(dst, dst_args),
                                                                                 size_bytes, id_, noc_opts.vc);
    }

    template <NocOptions opts = NocOptions::DEFAULT, uint32_t max_page_size = kAnyLength, typename Src, typename Dst>
    TILEFUSE_API void async_write_with_state(const Src& src, const Dst& dst, uint32_t size_bytes,
                                             const SourceArgs<Src>& src_args, const DestinationArgs<Dst>& dst_args,
                                             const NocOptVals& = {}) const {
        static_assert(!has_flag(opts, NocOptions::TXN_ID), "a stateful write cannot have a transaction id");
        const uint32_t destination = remote_destination(dst, dst_args);
        if constexpr (max_page_size <= NOC_MAX_BURST_SIZE) {
            noc_async_write_one_packet_with_state(local_source(src, src_args), destination, id_);
        } else {
            noc_async_write_with_state(local_source(src, src_args), destination, size_bytes, id_);
        }
    }

    template <NocOptions opts = NocOptions::DEFAULT, typename Dst>
    TILEFUSE_API void inline_dw_write(const Dst& dst, uint32_t val, const DestinationArgs<Dst>& dst_args,
                                      uint8_t be = 0xF, const NocOptVals& noc_opts = {}) const {
        constexpr InlineWriteDst kTarget = has_flag(opts, NocOptions::INLINE_L1)    ? InlineWriteDst::L1
                                           : has_flag(opts, NocOptions::INLINE_REG) ? InlineWriteDst::REG
                                                                                    : InlineWriteDst::DEFAULT;
        noc_inline_dw_write<kTarget, has_flag(opts, NocOptions::POSTED)>(remote_destination(dst, dst_args), val, be,
                                                                         id_, channel(opts, noc_opts));
    }

    /// Zeroes local L1 by reading the firmware's zeros, so the read barrier covers it.
    template <typename Dst>
    TILEFUSE_API void async_write_zeros(const Dst& dst, uint32_t size_bytes,
                                        const DestinationArgs<Dst>& args = {}) const {
        constexpr uint32_t kChunk = MEM_ZEROS_SIZE;
        const uint32_t destination = local_destination(dst, args);
        for (uint32_t done = 0; done < size_bytes; done += kChunk) {
            noc_async_read<kChunk>(get_noc_addr(MEM_ZEROS_BASE, id_), destination + done,
                                   std::min(size_bytes - done, kChunk), id_);
        }
    }

    /// Zeroes part of a DRAM page from `scratch`, which must hold zeros for up to one packet.
    template <typename DSpec, typename Scratch>
    TILEFUSE_API void async_write_zeros(const TensorAccessor<DSpec>& accessor, uint32_t size_bytes,
                                        const DestinationArgs<TensorAccessor<DSpec>>& args,
                                        const Scratch& scratch) const {
        constexpr uint32_t kChunk = NOC_MAX_BURST_SIZE;
        for (uint32_t done = 0; done < size_bytes; done += kChunk) {
            noc_async_write(local_source(scratch, {}), remote_destination(accessor, args) + done,
                            std::min(size_bytes - done, kChunk), id_);
        }
    }

    TILEFUSE_API void write_zeros_l1_barrier() const { noc_async_read_barrier(id_); }
    TILEFUSE_API void write_zeros_dram_barrier() const { noc_async_write_barrier(id_); }

    TILEFUSE_API bool is_read_trid_flushed(uint32_t trid) const {
        return ncrisc_noc_read_with_transaction_id_flushed(id_, trid);
    }

    template <NocOptions opts = NocOptions::DEFAULT>
    TILEFUSE_API void async_read_barrier(const NocOptVals& noc_opts = {}) const {
        wait(tilefuse::abi::Barrier::Reads, opts, noc_opts);
    }

    template <NocOptions opts = NocOptions::DEFAULT>
    TILEFUSE_API void async_write_barrier(const NocOptVals& noc_opts = {}) const {
        wait(tilefuse::abi::Barrier::Writes, opts, noc_opts);
    }

    template <NocOptions opts = NocOptions::DEFAULT>
    TILEFUSE_API void async_writes_flushed(const NocOptVals& noc_opts = {}) const {
        using tilefuse::abi::Barrier;
        wait(has_flag(opts, NocOptions::POSTED) ? Barrier::PostedFlushed : Barrier::WritesFlushed, opts, noc_opts);
    }

    TILEFUSE_API void async_atomic_barrier() const { noc_async_atomic_barrier(id_); }
    TILEFUSE_API void async_full_barrier() const { noc_async_full_barrier(id_); }

    // The spellings of early 2026: an enum for each option, and the channel and transaction id as plain arguments.
    using TxnIdMode = NocOptions;
    using ResponseMode = NocOptions;
    using BarrierMode = NocOptions;
    using McastMode = NocOptions;
    using VcSelection = NocOptions;

    template <TxnIdMode mode = TxnIdMode::DISABLED, uint32_t max_page_size = kAnyLength, typename Src, typename Dst>
    TILEFUSE_API void async_read(const Src& src, const Dst& dst, uint32_t size_bytes, const SourceArgs<Src>& src_args,
                                 const DestinationArgs<Dst>& dst_args, std::integral auto vc, uint32_t trid = 0) const {
        async_read<mode | NocOptions::CUSTOM_VC, max_page_size>(src, dst, size_bytes, src_args, dst_args,
                                                                NocOptVals{static_cast<uint32_t>(vc), trid});
    }

    template <TxnIdMode mode, ResponseMode response, uint32_t max_page_size = kAnyLength, typename Src, typename Dst>
    TILEFUSE_API void async_write(const Src& src, const Dst& dst, uint32_t size_bytes, const SourceArgs<Src>& src_args,
                                  const DestinationArgs<Dst>& dst_args, uint32_t vc = NOC_UNICAST_WRITE_VC,
                                  uint32_t trid = 0) const {
        async_write<mode | response | NocOptions::CUSTOM_VC, max_page_size>(src, dst, size_bytes, src_args, dst_args,
                                                                            NocOptVals{vc, trid});
    }

    template <TxnIdMode mode = TxnIdMode::DISABLED, typename Src, typename Dst>
    TILEFUSE_API void async_write(const Src& src, const Dst& dst, uint32_t size_bytes, const SourceArgs<Src>& src_args,
                                  const DestinationArgs<Dst>& dst_args, std::integral auto vc,
                                  uint32_t trid = 0) const {
        async_write<mode, ResponseMode::NON_POSTED>(src, dst, size_bytes, src_args, dst_args, vc, trid);
    }

    template <BarrierMode mode>
    TILEFUSE_API void async_read_barrier(std::integral auto trid) const {
        async_read_barrier<mode>(NocOptVals{.trid = static_cast<uint32_t>(trid)});
    }

    template <BarrierMode mode>
    TILEFUSE_API void async_write_barrier(std::integral auto trid) const {
        async_write_barrier<mode>(NocOptVals{.trid = static_cast<uint32_t>(trid)});
    }

private:
    static constexpr uint32_t channel(NocOptions opts, const NocOptVals& values) {
        return has_flag(opts, NocOptions::CUSTOM_VC) ? values.vc : NOC_UNICAST_WRITE_VC;
    }

    TILEFUSE_API void wait(tilefuse::abi::Barrier barrier, NocOptions opts, const NocOptVals& values) const {
        tilefuse::noc::wait(barrier, id_,
                            has_flag(opts, NocOptions::TXN_ID) ? tilefuse::noc::only_transaction(values.trid) : 0);
    }

    template <typename Src>
    TILEFUSE_API uint64_t remote_source(const Src& src, const SourceArgs<Src>& args) const {
        return noc_traits_t<Src>::template src_addr<AddressType::NOC>(src, *this, args);
    }
    template <typename Src>
    TILEFUSE_API uint32_t local_source(const Src& src, const SourceArgs<Src>& args) const {
        return noc_traits_t<Src>::template src_addr<AddressType::LOCAL_L1>(src, *this, args);
    }
    template <typename Dst>
    TILEFUSE_API uint64_t remote_destination(const Dst& dst, const DestinationArgs<Dst>& args) const {
        return noc_traits_t<Dst>::template dst_addr<AddressType::NOC>(dst, *this, args);
    }
    template <typename Dst>
    TILEFUSE_API uint32_t local_destination(const Dst& dst, const DestinationArgs<Dst>& args) const {
        return noc_traits_t<Dst>::template dst_addr<AddressType::LOCAL_L1>(dst, *this, args);
    }

    uint8_t id_ = noc_index;
};
