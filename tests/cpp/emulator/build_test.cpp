// What happens before a kernel runs: descriptors, the compiler and its cache.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <thread>

#include "emulator/fixture.h"

namespace tilefuse::emulator {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class BuildTest : public EmulatorTest {
protected:
    void SetUp() override {
        folder_ = fs::temp_directory_path() / ("tilefuse é #$ " + std::to_string(getpid()));
        fs::create_directories(folder_);
        setenv("TILEFUSE_CACHE_DIR", (folder_ / "cache").c_str(), 1);
        open({});
    }
    void TearDown() override {
        unsetenv("TILEFUSE_CACHE_DIR");
        unsetenv("TILEFUSE_KERNEL_CXX");
        fs::remove_all(folder_);
    }

    fs::path write(const std::string& name, const std::string& text) const {
        std::ofstream(folder_ / name) << text;
        return folder_ / name;
    }

    /// Stores the VALUE of `value.h`.
    Program from_file() const {
        Program launched = program("");
        launched.kernels[0].source_type = SourceType::FilePath;
        launched.kernels[0].kernel_source = write(
            "kernel.cpp", "#include \"value.h\"\n" +
                              source("words[0] = VALUE; noc_async_write(scratch, row, 4); noc_async_write_barrier();"));
        return launched;
    }

    std::vector<fs::path> cache_entries() const { return {fs::directory_iterator(folder_ / "cache/kernels"), {}}; }

private:
    fs::path folder_;
};

TEST_F(BuildTest, TheCacheFollowsIncludedFilesAndSurvivesDamage) {
    write("value.h", "#define VALUE 1");
    EXPECT_EQ(run(from_file())[0], 1);
    write("value.h", "#define VALUE 2");
    EXPECT_EQ(run(from_file())[0], 2);

    ASSERT_EQ(cache_entries().size(), 1);
    const fs::path entry = cache_entries()[0];
    const auto written = fs::last_write_time(entry);
    open({});
    EXPECT_EQ(run(from_file())[0], 2);
    EXPECT_EQ(fs::last_write_time(entry), written);

    const std::uintmax_t size = fs::file_size(entry);
    for (const std::uintmax_t kept : {size / 2, std::uintmax_t{0}}) {
        fs::resize_file(entry, kept);
        open({});
        EXPECT_EQ(run(from_file())[0], 2);
        EXPECT_GT(fs::file_size(entry), size / 2);
    }
}

TEST_F(BuildTest, ANewHeaderShadowsOneFurtherDownThePath) {
    const fs::path far = write("kernel.cpp", "").parent_path() / "far";
    fs::create_directory(far);
    write("far/value.h", "#define VALUE 1");
    Program launched = from_file();
    launched.kernels[0].compiler_include_paths = {far};
    EXPECT_EQ(run(launched)[0], 1);
    const fs::path near = write("value.h", "#define VALUE 2");
    EXPECT_EQ(run(launched)[0], 2);
    fs::remove(near);
    open({});
    EXPECT_EQ(run(launched)[0], 1);
}

TEST_F(BuildTest, AFileThatIsSavedWhileItCompilesIsCompiledAgain) {
    write("value.h", "#define VALUE 1");
    write("saved.h", "#define VALUE 2");
    // Once a kernel is linked, this compiler saves the header, and keeps its old modification time.
    const fs::path compiler = write("compiler", R"(#!/bin/sh
        riscv64-unknown-elf-g++ "$@" || exit
        cd "${0%/*}"
        case "$*" in *kernel.ld*) [ ! -e saved.h ] || { touch -r value.h saved.h; mv saved.h value.h; } esac)");
    fs::permissions(compiler, fs::perms::owner_all);
    setenv("TILEFUSE_KERNEL_CXX", compiler.c_str(), 1);
    open({});
    const Program launched = from_file();
    EXPECT_EQ(run(launched)[0], 1);
    EXPECT_EQ(run(launched)[0], 2);
}

TEST_F(BuildTest, TwoDevicesCanFillOneCacheAtOnce) {
    write("value.h", "#define VALUE 3");
    const Program launched = from_file();
    {
        const auto compile = [&launched] { Emulator::create()->precompile({&launched, 1}); };
        const std::jthread one(compile);
        const std::jthread other(compile);
    }
    EXPECT_EQ(cache_entries().size(), 1);
    EXPECT_EQ(run(launched)[0], 3);
}

TEST_F(BuildTest, ACompileErrorIsShownAtTheUsersLine) {
    const Finding undeclared = fault_of(program("words[0] = 1;\nwords[1] = nonesuch;"));
    EXPECT_EQ(undeclared.kind, "compile-error");
    EXPECT_THAT(undeclared.message, HasSubstr("nonesuch"));
    EXPECT_EQ(undeclared.locations[0].line, 3);
    // This one fails inside our headers.
    EXPECT_EQ(fault_of(program("\n\nconstexpr uint32_t missing = get_compile_time_arg_val(4);")).locations[0].line, 4);
    EXPECT_EQ(fault_of(program("void elsewhere();\nelsewhere(); words[0] = 1;")).locations[0].line, 3);
}

TEST_F(BuildTest, AMissingCompilerIsReportedWithItsInstallCommand) {
    setenv("TILEFUSE_KERNEL_CXX", "no-such-compiler", 1);
    EXPECT_THAT([&] { run(program("")); },
                testing::ThrowsMessage<InvalidInput>(HasSubstr("apt-get install gcc-riscv64-unknown-elf")));
}

TEST_F(BuildTest, ABadDescriptorIsRefusedWithItsNumbers) {
    const std::vector<std::pair<std::function<void(Program&)>, std::string>> cases{
        {[](Program& p) { p.cbs[0].total_size = 2 << 20; }, "2097152 bytes"},
        {[](Program& p) { p.cbs[0].total_size = 0xFFFFFC00; }, "overflow L1"},
        {[](Program& p) { p.cbs[0].total_size = 1000; }, "1024-byte pages"},
        {[](Program& p) { p.cbs.push_back(p.cbs[0]); }, "declared twice"},
        {[](Program& p) { p.cbs[0].format_descriptors[0].buffer_index = 64; }, "a core has 64"},
        {[](Program& p) { p.semaphores[0].id = 16; }, "a core has 16"},
        {[](Program& p) {
             p.kernels[0].core_ranges = {{{0, 0}, {11, 0}}};
         },
         "(11,0), outside the 11x10"},
        {[](Program& p) {
             p.kernels[0].runtime_args = {{{0, 0}, std::vector<std::uint32_t>(340)}};
         },
         "342 runtime arguments"},
        {[](Program& p) { p.kernels.push_back(p.kernels[0]); }, "both run on NCRISC"},
        {[](Program& p) { p.kernels.push_back(p.kernels[0]), p.kernels[1].config = DataMovementConfig{}; },
         "both take NoC 0"},
        {[](Program& p) {
             p.kernels[0] = {"absent.cpp", SourceType::FilePath, kOneCore};
         },
         "absent.cpp was not found"},
    };
    for (const auto& [spoil, words] : cases) {
        Program launched = program("");
        spoil(launched);
        const Finding finding = fault_of(launched);
        EXPECT_EQ(finding.kind, "bad-descriptor");
        EXPECT_THAT(finding.message, HasSubstr(words));
    }
}

TEST_F(BuildTest, GlobalsMustFitInLocalRam) {
    const Finding finding = fault_of(program("static volatile uint32_t table[2048]; table[argument] = 1;"));
    EXPECT_EQ(finding.kind, "kernel-too-large");
    EXPECT_THAT(finding.message, HasSubstr("8192 bytes"));
}

}  // namespace
}  // namespace tilefuse::emulator
