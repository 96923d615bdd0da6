// An earlier path.
#include <tt-metalium/constants.hpp>
