// What the operations on uint8 image rows share.
#pragma once

#include "ops/ingest/contract.h"
#include "ops/lowering/definition.h"
#include "tilefuse/ops/image.h"

namespace tilefuse::ops {

/// Checks that a tensor holds RGB rows, one a page, and returns their width in pixels.
std::uint32_t checked_image_width(const Checks& check, const TensorSpec& rows);

/// Whether `ramps_of` takes it.
bool is_possible(const Normalisation& normalisation);
contract::ingest::Ramps ramps_of(const Checks& check, const Normalisation& normalisation);

/// To and from the options `mean` and `std`.
Options options_of(const Normalisation& normalisation, const std::optional<MemoryConfig>& memory);
Normalisation normalisation_of(const Use& use);

}  // namespace tilefuse::ops
