// Finds races, protocol faults and never-written data in any kernel, whatever the timing of the run.
#pragma once

#include <memory>
#include <vector>

#include "tilefuse/emulator/observer.h"

namespace tilefuse::check {

/// Its findings do not end a launch. A fault that does end one is thrown as usual, and a deadlock then names its root
/// cause first.
///
///     check::Checker checker;
///     device->attach(checker.new_observer());
///     device->launch(program, tensors);
///     for (const Finding& finding : checker.take_findings()) std::puts(render(finding).c_str());
class Checker {
public:
    Checker();

    /// For one emulator. Tensors that were allocated before it is attached count as written.
    std::shared_ptr<emulator::Observer> new_observer() const;

    /// The findings of all its observers since the last call. The same kind at the same lines is one finding, on
    /// however many cores and in however many launches. Safe to call from any thread.
    std::vector<Finding> take_findings();

    class Findings;

private:
    std::shared_ptr<Findings> findings_;
};

}  // namespace tilefuse::check
