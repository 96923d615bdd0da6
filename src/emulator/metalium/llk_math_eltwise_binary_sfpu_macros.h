// kernel_lib includes this, and uses nothing of it.
#pragma once
