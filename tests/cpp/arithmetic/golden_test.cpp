// The golden vectors, which come from Tenstorrent's simulator, run through the functions of every target.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "arithmetic/tiles.h"

namespace tilefuse::arithmetic {
namespace {

constexpr size_t kCaseCount = 93;

template <class Value>
Value named(const nlohmann::json& name, const std::map<std::string, Value>& values) {
    return values.at(name.get<std::string>());
}

DataFormat format_of(const nlohmann::json& operand) {
    return named<DataFormat>(
        operand["format"],
        {{"Float32", DataFormat::Float32}, {"Float16_b", DataFormat::Float16_b}, {"Bfp8_b", DataFormat::Bfp8_b}});
}

class GoldenCase {
public:
    GoldenCase(std::filesystem::path folder, const Target& target)
        : folder_(std::move(folder)),
          case_(nlohmann::json::parse(std::ifstream(folder_ / "case.json"))),
          target_(target) {
        matrix_.dest = case_["fp32_dest_acc_en"].get<bool>() ? DestWidth::k32Bit : DestWidth::k16Bit;
        matrix_.fidelity = named<MathFidelity>(case_["math_fidelity"], {{"LoFi", MathFidelity::LoFi},
                                                                        {"HiFi2", MathFidelity::HiFi2},
                                                                        {"HiFi3", MathFidelity::HiFi3},
                                                                        {"HiFi4", MathFidelity::HiFi4}});
    }

    std::vector<std::byte> expected() const { return read(case_["output"]); }

    std::vector<std::byte> run() {
        for (size_t index = 0; index < case_["inputs"][0]["tiles"].get<size_t>(); ++index) {
            if (case_["op"] == "copy") {
                target_.move(input(0, index), precision(0), dest_);
            } else if (case_["op"] == "matmul") {
                matmul(index);
            } else if (case_["op"] == "reduce") {
                reduce(index);
            } else {
                elementwise(index);
            }
        }
        pack_.format = format_of(case_["output"]);
        pack_.dest = matrix_.dest;
        pack_.bfp8_pack_precise = case_["bfp8_pack_precise"].get<bool>();
        std::vector<std::byte> bytes(tile_bytes(pack_.format));
        target_.pack(dest_, pack_, bytes.data());
        return bytes;
    }

private:
    std::vector<std::byte> read(const nlohmann::json& operand) const {
        const std::filesystem::path path = folder_ / operand["file"].get<std::string>();
        std::vector<std::byte> bytes(std::filesystem::file_size(path));
        std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
        return bytes;
    }

    Precision precision(size_t operand) const {
        return case_["inputs"][operand]["unpacked_as"] == "Tf32" ? Precision::Tf32 : Precision::Bf16;
    }

    Tile input(size_t operand, size_t index) const {
        const DataFormat format = format_of(case_["inputs"][operand]);
        Tile tile;
        target_.unpack(&read(case_["inputs"][operand]).at(index * tile_bytes(format)), {format, precision(operand)},
                       tile);
        return tile;
    }

    void matmul(size_t index) {
        Tile right = input(1, index);
        if (case_["transpose_in1"].get<bool>()) {
            target_.transpose(right, Transpose::Whole, right);
        }
        multiply_tiles(target_, input(0, index), right, matrix_, dest_);
    }

    void reduce(size_t index) {
        const bool by_rows = case_["dim"] == "ROW";
        pack_.edge_mask = by_rows ? EdgeMask::FirstColumn : EdgeMask::FirstRow;
        target_.reduce(input(0, index), input(1, 0),
                       {.pool = case_["pool"] == "MAX" ? Pool::Max : Pool::Sum,
                        .axis = by_rows ? ReduceAxis::Rows : ReduceAxis::Columns,
                        .matrix = matrix_,
                        .source = precision(0),
                        .dest_is_clear = index == 0},
                       dest_);
    }

    void elementwise(size_t index) {
        ElementwiseOptions options{.matrix = matrix_};
        options.operation = named<Elementwise>(
            case_["op"], {{"add", Elementwise::Add}, {"sub", Elementwise::Subtract}, {"mul", Elementwise::Multiply}});
        if (case_.contains("broadcast") && case_["broadcast"].is_string()) {
            options.broadcast =
                named<Broadcast>(case_["broadcast"],
                                 {{"ROW", Broadcast::Row}, {"COL", Broadcast::Column}, {"SCALAR", Broadcast::Scalar}});
        }
        target_.elementwise(input(0, index), input(1, index), options, dest_);
    }

    std::filesystem::path folder_;
    nlohmann::json case_;
    const Target& target_;
    MatrixOptions matrix_;
    PackOptions pack_;
    Tile dest_{};
};

using Golden = OnEveryTarget;

TEST_P(Golden, EveryVectorMatchesBitForBit) {
    const std::filesystem::path root = TILEFUSE_SHARED_FOLDER "/arithmetic";
    if (!std::filesystem::exists(root) && std::getenv("CI") == nullptr) {
        GTEST_SKIP() << "the golden vectors are not at " << root;
    }
    size_t count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(root)) {
        if (entry.is_directory()) {
            GoldenCase golden(entry.path(), target());
            EXPECT_EQ(golden.run(), golden.expected()) << entry.path();
            ++count;
        }
    }
    EXPECT_GE(count, kCaseCount);
}

INSTANTIATE_TEST_SUITE_P(Targets, Golden, testing::ValuesIn(host_targets()), target_name);

}  // namespace
}  // namespace tilefuse::arithmetic
