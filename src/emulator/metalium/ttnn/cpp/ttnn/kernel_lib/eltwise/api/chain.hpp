// Upstream's own header, with its aliases put behind a class. GCC 12 crashes on them when an argument is a variable
// template that depends on the caller's parameters; the class holds the argument back until its value is known.
#pragma once

#define CopyTile EagerCopyTile
#define BinaryFpu EagerBinaryFpu
#define DestReuseBinary EagerDestReuseBinary
#define PackTile EagerPackTile
#include_next "ttnn/cpp/ttnn/kernel_lib/eltwise/api/chain.hpp"
#undef CopyTile
#undef BinaryFpu
#undef DestReuseBinary
#undef PackTile

namespace compute_kernel_lib {

template <template <auto...> class Alias, auto... Arguments>
struct Deferred {
    using Type = Alias<Arguments...>;
};

template <auto... Arguments>
using CopyTile = typename Deferred<EagerCopyTile, Arguments...>::Type;

template <auto... Arguments>
using BinaryFpu = typename Deferred<EagerBinaryFpu, Arguments...>::Type;

template <auto... Arguments>
using DestReuseBinary = typename Deferred<EagerDestReuseBinary, Arguments...>::Type;

template <auto... Arguments>
using PackTile = typename Deferred<EagerPackTile, Arguments...>::Type;

}  // namespace compute_kernel_lib
