// Small kernels written in the tests themselves.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tilefuse/core/error.h"
#include "tilefuse/core/host_tensor.h"
#include "tilefuse/emulator/emulator.h"

namespace tilefuse::emulator {

inline const CoreRangeSet kOneCore{{{0, 0}, {0, 0}}};

/// Kernels get a page of scratch as circular buffer 0, and the address of one row of words in DRAM.
class EmulatorTest : public testing::Test {
protected:
    static constexpr std::uint32_t kWords = 256;

    void open(Options options) {
        device_ = Emulator::create(std::move(options));
        row_ = upload<std::uint32_t>(*device_, {{1, kWords}, DataFormat::UInt32, Layout::RowMajor},
                                     std::vector<std::uint32_t>(kWords));
    }
    void SetUp() override { open({}); }

    /// `body` starts on line 2, with `scratch`, `words` (the same as a pointer), `row` (a NoC address) and `argument`.
    static std::string source(const std::string& body) {
        return "void kernel_main() { const uint32_t scratch = get_write_ptr(0); auto* words = (volatile "
               "uint32_t*)scratch; "
               "const uint64_t row = get_noc_addr_from_bank_id<true>(0, get_common_arg_val<uint32_t>(0)); "
               "const uint32_t argument = get_common_arg_val<uint32_t>(1);\n" +
               body + "\n}";
    }

    Program program(const std::string& body, std::uint32_t argument = 0, const CoreRangeSet& cores = kOneCore) const {
        return {
            .kernels = {{.kernel_source = source(body),
                         .source_type = SourceType::SourceCode,
                         .core_ranges = cores,
                         .common_runtime_args = {row_->address(), argument}}},
            .semaphores = {{0, cores, 0}},
            .cbs = {{.total_size = 4096, .core_ranges = cores, .format_descriptors = {{0, DataFormat::UInt32, 1024}}}}};
    }

    std::vector<std::uint32_t> run(const Program& launched) {
        device_->launch(launched, {&*row_, 1});
        return download<std::uint32_t>(*row_);
    }

    Finding fault_of(const Program& launched) {
        try {
            run(launched);
        } catch (const KernelFault& fault) {
            return fault.finding();
        }
        return {.kind = "no fault", .locations = {{}}};
    }

    Emulator& device() { return *device_; }
    const Tensor& row() { return *row_; }

private:
    std::shared_ptr<Emulator> device_;
    std::optional<Tensor> row_;
};

}  // namespace tilefuse::emulator
