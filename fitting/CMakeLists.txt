find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

sd_find_sources(sources *.cpp)
sd_add_layer(sd_fitting ${sources})
target_link_libraries(sd_fitting PRIVATE sd_eigen)
target_include_directories(sd_fitting SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
# No short call runs through here, so inlining across the layers would only lengthen each link.
set_target_properties(sd_fitting PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
