// Shields the arithmetic from the floating-point modes of the calling thread.
#pragma once

#include <cfenv>

namespace tilefuse::arithmetic {

/// While it lives, the thread rounds to nearest and keeps denormals. Libraries in the same process, PyTorch among them,
/// may have set it otherwise. Its members are out of line so that no load or store moves across them.
class DefaultFloatEnvironment {
public:
    DefaultFloatEnvironment();
    ~DefaultFloatEnvironment();
    DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
    DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

private:
#ifdef __x86_64__
    unsigned saved_;
#else
    std::fenv_t saved_;
#endif
};

}  // namespace tilefuse::arithmetic
