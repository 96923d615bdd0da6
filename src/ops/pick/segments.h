// The segments that hold some elements of tiled tensors, and where those elements land once the segments are read.
#pragma once

#include <map>
#include <vector>

#include "ops/pick/contract.h"
#include "tilefuse/core/tensor_spec.h"

namespace tilefuse::ops {

/// Where an element is stored.
struct Spot {
    std::uint32_t source = 0;
    std::uint32_t page = 0;
    std::uint32_t byte = 0;
};

/// Of the element with that row-major index.
Spot spot_of(std::uint32_t source, const TensorSpec& spec, std::uint32_t index);

class Segments {
public:
    void add(Spot spot);
    void add(const Segments& others);
    std::uint32_t count() const;

    /// Closes short gaps as far as there is room, and fixes where each segment lands.
    std::vector<contract::pick::Read> list_reads();
    /// After that.
    std::uint16_t offset_of(Spot spot) const;

private:
    struct Page {
        std::uint64_t segments = 0;  ///< a bit for each
        std::uint32_t landing = 0;   ///< in segments
    };

    std::map<std::pair<std::uint32_t, std::uint32_t>, Page> pages_;  // by source and page
};

}  // namespace tilefuse::ops
