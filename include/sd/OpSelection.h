// NOT_EXCLUDED(OP_name) is true unless the build selects other ops (`buildnativeoperations.sh -g`), which defines
// SD_SELECTED_OPS and each chosen OP_name as 1. It works both in #if and in constant expressions.
#pragma once

#ifdef SD_SELECTED_OPS
// A macro that is defined as 1 pastes to SD_DETAIL_COMMA_IF_1, whose comma moves `1` into second place.
#define NOT_EXCLUDED(OP) SD_DETAIL_IS_ONE(OP)
#define SD_DETAIL_IS_ONE(VALUE) SD_DETAIL_SECOND_OF(SD_DETAIL_COMMA_IF_##VALUE)
#define SD_DETAIL_COMMA_IF_1 0,
#define SD_DETAIL_SECOND_OF(PROBE) SD_DETAIL_SECOND(PROBE 1, 0, 0)
#define SD_DETAIL_SECOND(FIRST, SECOND, ...) SECOND
#else
#define NOT_EXCLUDED(OP) 1
#endif
