// The whole C++ API.
#pragma once

#include "sd/BroadcastOpsTuple.h"
#include "sd/Graph.h"
#include "sd/NDArray.h"
#include "sd/Npy.h"
#include "sd/Ops.h"
#include "sd/Runtime.h"
