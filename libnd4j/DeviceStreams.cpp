#include "libnd4j/DeviceStreams.h"

#include <utility>

#include "libnd4j/DeviceMemory.h"

namespace sd {
namespace {

thread_local void* const* callersStream = nullptr;

}  // namespace

const DeviceStreams& deviceStreams() { return deviceMemory().streams(); }

void* const* StreamScope::current() { return callersStream; }

void* const* StreamScope::exchange(void* const* stream) { return std::exchange(callersStream, stream); }

}  // namespace sd
