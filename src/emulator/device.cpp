// The Emulator backend: ties the compiler, the tensors, the cores and the observers together.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <map>
#include <mutex>

#include "emulator/compiler/kernel_compiler.h"
#include "emulator/scheduler.h"
#include "emulator/tensor_store.h"
#include "tilefuse/emulator/emulator.h"

namespace tilefuse::emulator {
namespace {

class EmulatedBuffer final : public Buffer {
public:
    EmulatedBuffer(std::shared_ptr<Backend> backend, TensorStore& store, TensorStore::Allocation allocation)
        : backend_(std::move(backend)), store_(store), allocation_(allocation) {}
    ~EmulatedBuffer() override { EmulatedBuffer::deallocate(); }

    Backend& backend() const override { return *backend_; }
    bool is_allocated() const override { return is_allocated_; }

    std::uint32_t address() const override {
        if (!is_allocated_) {
            throw InvalidInput("the tensor has been deallocated");
        }
        return allocation_.address;
    }

    void deallocate() override {
        if (is_allocated_.exchange(false)) {
            store_.release(allocation_);
        }
    }

private:
    std::shared_ptr<Backend> backend_;
    TensorStore& store_;
    TensorStore::Allocation allocation_;
    std::atomic<bool> is_allocated_ = true;
};

class Device final : public Emulator, public std::enable_shared_from_this<Device> {
public:
    explicit Device(Options options)
        : hardware_(std::move(options)),
          workers_(hardware_.options.threads),
          compiler_(hardware_.options.board, hardware_.options.upstream_root, hardware_.options.ttnn_release),
          store_(hardware_.options.board, hardware_.memory, workers_) {
        ComputeEngine::create(hardware_.options);  // refuses an unknown SIMD target now, not in a launch
        for (std::uint32_t index = 0; index < hardware_.options.board.core_count(); ++index) {
            cores_.emplace_back(hardware_, index);
        }
    }

    const Board& board() const override { return hardware_.options.board; }
    bool skips_tile_arithmetic() const override { return hardware_.options.skip_tile_arithmetic; }

    Tensor allocate(const TensorSpec& spec) override {
        const auto lock = enter();
        require_open();
        const TensorStore::Allocation allocation{spec.memory.buffer_type, store_.allocate(spec)};
        Tensor tensor(spec, std::make_shared<EmulatedBuffer>(shared_from_this(), store_, allocation));
        notify(&Observer::tensor_allocated, tensor);
        return tensor;
    }

    void write(const Tensor& tensor, std::span<const std::byte> pages) override {
        const auto lock = enter();
        store_.write(tensor.spec(), address_of(tensor), pages);
        notify(&Observer::tensor_written, tensor);
    }

    void read(const Tensor& tensor, std::span<std::byte> pages) override {
        const auto lock = enter();
        const std::uint32_t address = address_of(tensor);
        notify(&Observer::tensor_read, tensor);
        store_.read(tensor.spec(), address, pages);
    }

    std::uint32_t l1_limit() const override {
        const auto lock = enter();
        return store_.l1_limit();
    }

    void precompile(std::span<const Program> programs) override {
        const auto lock = enter();
        std::vector<CompileJob> jobs;
        std::vector<const Program*> owners;
        for (const Program& program : programs) {
            refusable(program, [&] {
                validate(program, board(), chip::kL1Bytes);
                for (const KernelDescriptor& kernel : program.kernels) {
                    jobs.push_back(compiler_.job_for(kernel, program));
                    owners.push_back(&program);
                }
            });
        }
        const std::vector<Build> builds = build(jobs);
        for (std::size_t i = 0; i < builds.size(); ++i) {
            refusable(*owners[i], [&] { builds[i].get(); });
        }
    }

    void launch(const Program& program, std::span<const Tensor> tensors) override {
        const auto lock = enter();
        std::unique_ptr<LaunchSetup> setup;
        refusable(program, [&] { setup = prepare(program, tensors); });

        notify(&Observer::launch_started, setup->info);
        LaunchOutcome outcome;
        std::exception_ptr interruption;
        try {
            outcome = Scheduler(hardware_, cores_, workers_, *setup).run();
        } catch (...) {
            interruption = std::current_exception();
            outcome.interrupted = true;
        }
        for (const std::shared_ptr<Observer>& observer : observers_) {
            if (outcome.fault) {
                complete(*outcome.fault, program);
            }
            observer->launch_ended(setup->info, outcome);
        }
        if (interruption) {
            std::rethrow_exception(interruption);
        }
        if (outcome.fault) {
            complete(*outcome.fault, program);
            throw KernelFault(std::move(*outcome.fault));
        }
    }

    void close() override { is_closed_ = true; }

    void attach(std::shared_ptr<Observer> observer) override {
        const auto lock = enter();
        observers_.push_back(std::move(observer));
    }

    void detach(const Observer& observer) override {
        const auto lock = enter();
        std::erase_if(observers_, [&observer](const auto& attached) { return attached.get() == &observer; });
    }

private:
    /// A kernel's image, or why there is none. Errors are kept so that the first kernel's is the one reported.
    struct Build {
        std::shared_ptr<const CompiledKernel> image;
        std::exception_ptr error;

        const std::shared_ptr<const CompiledKernel>& get() const {
            if (error) {
                std::rethrow_exception(error);
            }
            return image;
        }
    };

    /// Every call starts here. It also frees what tensors have released meanwhile.
    std::unique_lock<std::recursive_mutex> enter() const {
        std::unique_lock lock(mutex_);
        for (const TensorStore::Allocation& freed : store_.collect()) {
            notify(&Observer::tensor_freed, freed.memory, freed.address);
        }
        return lock;
    }

    template <class Callback, class... Arguments>
    void notify(Callback callback, const Arguments&... arguments) const {
        for (const std::shared_ptr<Observer>& observer : observers_) {
            (*observer.*callback)(arguments...);
        }
    }

    /// Adds what the maker of a launch's fault does not know. An observer may have moved the fault to another core.
    void complete(Finding& fault, const Program& program) const {
        fault.program = name_of(program);
        const std::optional<CoreCoord> core = fault.locations.empty() ? std::nullopt : fault.locations[0].core;
        if (core && board().contains(*core)) {
            fault.buffers = cores_[board().index_of(*core)].buffer_states();
        }
    }

    void require_open() const {
        if (is_closed_) {
            throw InvalidInput("the device has been closed");
        }
    }

    std::uint32_t address_of(const Tensor& tensor) const {
        require_open();
        if (&tensor.backend() != this) {
            throw InvalidInput(fmt::format("a tensor {} belongs to another device", to_string(tensor.spec())));
        }
        return tensor.address();
    }

    /// Runs a step that comes before any kernel does, and tells the observers if it finds the program at fault.
    template <class Step>
    void refusable(const Program& program, Step step) {
        try {
            step();
        } catch (const KernelFault& fault) {
            Finding finding = fault.finding();
            finding.program = name_of(program);
            notify(&Observer::launch_refused, program, finding);
            throw KernelFault(std::move(finding));
        }
    }

    std::unique_ptr<LaunchSetup> prepare(const Program& program, std::span<const Tensor> tensors) {
        for (const Tensor& tensor : tensors) {
            address_of(tensor);
        }
        validate(program, board(), store_.l1_limit());
        std::vector<CompileJob> jobs;
        jobs.reserve(program.kernels.size());
        for (const KernelDescriptor& kernel : program.kernels) {
            jobs.push_back(compiler_.job_for(kernel, program));
        }
        CompiledKernels images;
        for (const Build& one : build(jobs)) {
            images.push_back(one.get());
        }
        auto setup = std::make_unique<LaunchSetup>(board(), program, tensors, std::move(images), observers_);
        setup->info.host_threads = workers_.count();
        return setup;
    }

    /// Compiles each distinct kernel that the cache lacks once, on all threads.
    std::vector<Build> build(const std::vector<CompileJob>& jobs) {
        std::map<std::string_view, Build> by_key;
        std::vector<std::pair<const CompileJob*, Build*>> missing;
        for (const CompileJob& job : jobs) {
            if (const auto [entry, is_new] = by_key.try_emplace(job.key); is_new) {
                entry->second.image = compiler_.find(job);
                if (!entry->second.image) {
                    missing.emplace_back(&job, &entry->second);
                }
            }
        }
        const std::thread::id caller = std::this_thread::get_id();
        workers_.for_each(missing.size(), [&](std::size_t i) {
            try {
                missing[i].second->image = compiler_.compile(*missing[i].first);
            } catch (const Error&) {
                missing[i].second->error = std::current_exception();
            }
            if (hardware_.options.poll && std::this_thread::get_id() == caller) {
                hardware_.options.poll();
            }
        });
        std::vector<Build> builds;
        builds.reserve(jobs.size());
        for (const CompileJob& job : jobs) {
            builds.push_back(by_key[job.key]);
        }
        return builds;
    }

    mutable std::recursive_mutex mutex_;
    std::atomic<bool> is_closed_ = false;
    Hardware hardware_;
    Workers workers_;
    KernelCompiler compiler_;
    mutable TensorStore store_;
    std::deque<Core> cores_;
    std::vector<std::shared_ptr<Observer>> observers_;
};

}  // namespace

std::shared_ptr<Emulator> Emulator::create(Options options) { return std::make_shared<Device>(std::move(options)); }

}  // namespace tilefuse::emulator
