#pragma once

#define DPRINT(...)
