#include "tilefuse/core/resources.h"

#include <dlfcn.h>

#include <filesystem>

namespace tilefuse {

std::string resource_path(std::string_view relative) {
    static const std::filesystem::path root = [] {
        static const char anchor = 0;
        Dl_info library{};
        dladdr(&anchor, &library);
        return std::filesystem::weakly_canonical(std::filesystem::canonical(library.dli_fname).parent_path() /
                                                 "../share/tilefuse");
    }();
    return root / relative;
}

}  // namespace tilefuse
