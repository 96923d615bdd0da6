// The list of operations.
#include <map>

#include "ops/lowering/definition.h"

/// Each entry NAME is a function `std::vector<Definition> define_NAME()` in the folder of that name.
#define TILEFUSE_OPERATIONS(FOLDER) \
    FOLDER(attention)               \
    FOLDER(blend)                   \
    FOLDER(conv)                    \
    FOLDER(conv_transpose)          \
    FOLDER(elementwise)             \
    FOLDER(glu)                     \
    FOLDER(heads)                   \
    FOLDER(ingest)                  \
    FOLDER(layernorm)               \
    FOLDER(linear)                  \
    FOLDER(lines)                   \
    FOLDER(lookup)                  \
    FOLDER(matmul)                  \
    FOLDER(patches)                 \
    FOLDER(pick)                    \
    FOLDER(pool)                    \
    FOLDER(rearrange)               \
    FOLDER(reduce)                  \
    FOLDER(resize)                  \
    FOLDER(scatter)                 \
    FOLDER(softmax)

namespace tilefuse::ops {

#define TILEFUSE_DECLARE(name) std::vector<Definition> define_##name();
TILEFUSE_OPERATIONS(TILEFUSE_DECLARE)

namespace {

const std::map<std::string, Definition, std::less<>>& catalogue() {
    static const auto definitions = [] {
        std::map<std::string, Definition, std::less<>> by_name;
#define TILEFUSE_LIST(name) define_##name,
        for (const auto define : {TILEFUSE_OPERATIONS(TILEFUSE_LIST)}) {
            for (const Definition& definition : define()) {
                by_name.emplace(definition.signature.name, definition);
            }
        }
        return by_name;
    }();
    return definitions;
}

}  // namespace

const Definition& definition_of(std::string_view name) {
    const auto found = catalogue().find(name);
    Checks(name).that(found != catalogue().end(), "there is no such operation");
    return found->second;
}

std::vector<Signature> signatures() {
    std::vector<Signature> list;
    for (const auto& [name, definition] : catalogue()) {
        list.push_back(definition.signature);
    }
    return list;
}

}  // namespace tilefuse::ops
