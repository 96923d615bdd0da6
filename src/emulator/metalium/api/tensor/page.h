// The pages of a tensor or of one shard, as ranges.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tensor_accessor {

class Page {
public:
    Page(uint64_t noc_addr, uint32_t global_page_id) : noc_addr_(noc_addr), page_id_(global_page_id) {}

    uint64_t noc_addr() const { return noc_addr_; }
    uint32_t page_id() const { return page_id_; }

private:
    uint64_t noc_addr_;
    uint32_t page_id_;
};

/// Walks the positions of a `Source` up to `end`, and passes over those that it says are padding.
template <typename Source>
class PageIterator {
public:
    using value_type = Page;
    using difference_type = std::ptrdiff_t;

    PageIterator(Source source, uint32_t position, uint32_t end) : source_(source), position_(position), end_(end) {
        settle(1);
    }

    const Page& operator*() const { return page_; }
    const Page* operator->() const { return &page_; }
    Page operator[](difference_type steps) const { return *(*this + steps); }
    uint32_t page_id() const { return page_.page_id(); }

    PageIterator& operator+=(difference_type steps) {
        position_ += steps;
        settle(steps > 0 ? steps : 1);
        return *this;
    }
    PageIterator operator+(difference_type steps) const { return PageIterator(*this) += steps; }
    PageIterator& operator++() { return *this += 1; }
    PageIterator operator++(int) {
        const PageIterator before = *this;
        ++*this;
        return before;
    }

    bool operator==(const PageIterator& other) const { return position_ == other.position_; }
    auto operator<=>(const PageIterator& other) const { return position_ <=> other.position_; }

private:
    void settle(uint32_t step) {
        while (position_ < end_ && !source_.find(position_, page_)) {
            position_ += step;
        }
        position_ = position_ < end_ ? position_ : end_;
    }

    Source source_;
    uint32_t position_;
    uint32_t end_;
    Page page_{0, 0};
};

template <typename Source>
class PageRange {
public:
    using iterator = PageIterator<Source>;
    using const_iterator = iterator;

    PageRange(Source source, uint32_t begin, uint32_t end) : source_(source), begin_(begin), end_(end) {}

    iterator begin() const { return {source_, begin_, end_}; }
    iterator end() const { return {source_, end_, end_}; }

private:
    Source source_;
    uint32_t begin_;
    uint32_t end_;
};

/// Positions are page ids.
template <typename Accessor>
struct TensorPageSource {
    const Accessor* accessor;
    uint8_t noc;

    bool find(uint32_t position, Page& page) const {
        page = {accessor->get_noc_addr(position, 0, noc), position};
        return true;
    }
};

/// Positions are the slots of a shard. A shard at the edge of the tensor has slots that hold no page.
template <typename Accessor>
struct ShardPageSource {
    const Accessor* accessor;
    uint32_t shard;
    uint8_t noc;

    bool find(uint32_t position, Page& page) const {
        const auto& spec = accessor->dspec();
        uint32_t page_id = 0;
        for (uint32_t axis = 0; axis < spec.rank(); ++axis) {
            const uint32_t shard_index = shard / spec.shard_grid_strides()[axis] % spec.shard_grid()[axis];
            const uint32_t index = shard_index * spec.shard_shape()[axis] +
                                   position / spec.shard_strides()[axis] % spec.shard_shape()[axis];
            if (index >= spec.tensor_shape()[axis]) {
                return false;
            }
            page_id += index * spec.tensor_strides()[axis];
        }
        page = {accessor->get_shard_noc_addr(shard, position * accessor->get_aligned_page_size(), noc), page_id};
        return true;
    }
};

template <typename Accessor>
using Pages = PageRange<TensorPageSource<Accessor>>;
template <typename Accessor>
using ShardPages = PageRange<ShardPageSource<Accessor>>;

}  // namespace tensor_accessor
