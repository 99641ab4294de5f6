#pragma once

#include "loops/Products.h"

namespace sd::cpu {

/// Threads take blocks of c, and the order of an element's terms follows from the shapes and strides alone. So the bits
/// do not depend on the threads.
void runProducts(const Products& products);

}  // namespace sd::cpu
