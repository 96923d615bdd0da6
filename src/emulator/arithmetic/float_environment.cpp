#include "emulator/arithmetic/float_environment.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace tilefuse::arithmetic {

#ifdef __x86_64__

// <cfenv> would save the x87 state as well, which takes as long as some tile operations.
namespace {
bool is_default(unsigned status) { return (status & ~unsigned{_MM_EXCEPT_MASK}) == _MM_MASK_MASK; }
}  // namespace

DefaultFloatEnvironment::DefaultFloatEnvironment() : saved_(_mm_getcsr()) {
    if (!is_default(saved_)) {
        _mm_setcsr(_MM_MASK_MASK);
    }
}

DefaultFloatEnvironment::~DefaultFloatEnvironment() {
    if (!is_default(saved_)) {
        _mm_setcsr(saved_);
    }
}

#else

DefaultFloatEnvironment::DefaultFloatEnvironment() : saved_() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
}

DefaultFloatEnvironment::~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

#endif

}  // namespace tilefuse::arithmetic
