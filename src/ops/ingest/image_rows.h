// What the operations on uint8 image rows share.
#pragma once

#include "ops/common/checks.h"
#include "ops/ingest/contract.h"
#include "tilefuse/ops/image.h"

namespace tilefuse::ops {

/// Checks that a tensor holds RGB rows, one a page, and returns their width in pixels.
std::uint32_t checked_image_width(const Checks& check, const TensorSpec& rows);

contract::ingest::Ramps ramps_of(const Checks& check, const Normalisation& normalisation);

}  // namespace tilefuse::ops
