sd_find_sources(sources *.cpp)
sd_add_layer(sd_ops ${sources})
