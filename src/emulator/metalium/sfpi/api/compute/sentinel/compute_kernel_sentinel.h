// Upstream's SFPU headers include this. What they use of it, every compute kernel has.
#pragma once
