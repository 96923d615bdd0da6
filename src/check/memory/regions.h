// What lies where during a launch: circular buffers, tensors and semaphores.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "check/site.h"
#include "tilefuse/core/page_map.h"

namespace tilefuse::check {

/// Every allocated tensor of the device, by memory and address.
using LiveTensors = std::map<std::pair<BufferType, std::uint32_t>, TensorSpec>;

struct TensorRegion {
    std::uint32_t begin;
    std::uint32_t end;
    TensorSpec spec;
    PageMap pages;
    std::string name;  ///< "tensor 1 (Float16_b [32, 64], tiled, in DRAM)"
};

struct BufferRegion {
    std::uint32_t begin;
    std::uint32_t end;
    std::uint64_t indices;  ///< a bit for each index that it is seen through
    std::uint32_t page_bytes;
    bool over_tensor;

    std::uint32_t first_index() const { return static_cast<std::uint32_t>(std::countr_zero(indices)); }
    bool holds(std::uint32_t address) const { return begin <= address && address < end; }
};

class Regions {
public:
    Regions(const LaunchInfo& launch, const LiveTensors& live);

    /// The tensor of this launch that takes that address, in that bank or another.
    const TensorRegion* tensor_at(Place place) const;
    /// The nearest that ends at or below it.
    const TensorRegion* tensor_before(Place place) const;
    /// Any other tensor that takes it.
    const TensorSpec* foreign_tensor_at(Place place) const;

    const std::vector<BufferRegion>& buffers_on(std::uint32_t core) const { return buffers_[core]; }
    const BufferRegion* buffer_at(Place place) const;
    /// The nearest that ends at or below an address, among those with one of these indices.
    const BufferRegion* buffer_before(Place place, std::uint64_t indices = ~std::uint64_t{0}) const;
    /// Null if the core lacks it.
    const BufferRegion* buffer(std::uint32_t core, std::uint32_t index) const;

    /// The id of the semaphore whose slot holds an address of L1, whether or not it is declared.
    static std::optional<std::uint32_t> semaphore_at(std::uint32_t address);
    bool has_semaphore(std::uint32_t core, std::uint32_t id) const { return (semaphores_[core] >> id & 1) != 0; }

    /// "page 2 of circular buffer 0 on core (1,0)"
    std::string name_of(Place place) const;

private:
    void add_tensor(const Tensor& tensor, const std::string& name);

    const LaunchInfo& launch_;
    const LiveTensors& live_;
    std::vector<TensorRegion> tensors_;
    std::vector<std::vector<BufferRegion>> buffers_;
    std::vector<std::uint32_t> semaphores_;
};

}  // namespace tilefuse::check
