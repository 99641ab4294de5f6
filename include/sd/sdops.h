// The whole C++ API.
#pragma once

#include "sd/BroadcastOpsTuple.h"
#include "sd/Fit.h"
#include "sd/Graph.h"
#include "sd/NDArray.h"
#include "sd/Npy.h"
#include "sd/Ops.h"
#include "sd/Optimizer.h"
#include "sd/Random.h"
#include "sd/Runtime.h"
