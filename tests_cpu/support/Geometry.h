// Windows on images of one to three dimensions, and convolutions by plain loops.
#pragma once

#include "support/Draws.h"

namespace sd::test {

/// Calls `visit(index)` for each index of the shape, in C order.
inline void forEachIndex(const Extents& shape, const std::function<void(const Extents&)>& visit) {
  Extents index(shape.size());
  for (Long left = lengthOf(shape); left > 0; --left) {
    visit(index);
    for (size_t axis = shape.size(); axis-- > 0; index[axis] = 0) {
      if (++index[axis] < shape[axis]) break;
    }
  }
}

/// The array that has `valueAt(index)` at each index.
inline NDArray tabulated(DataType type, const Extents& shape, const std::function<Value(const Extents&)>& valueAt) {
  Values values;
  forEachIndex(shape, [&](const Extents& index) { values.push_back(valueAt(index)); });
  return arrayOf(type, shape, values);
}

/// An array's elements by their indices.
struct Elements {
  explicit Elements(const NDArray& array) : shape(extentsOf(array)), values(valuesOf(array)) {}

  Extents shape;
  Values values;

  Value operator()(const Extents& index) const {
    Long place = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis) place = place * shape[axis] + index[axis];
    return values.at(place);
  }
};

/// The largest difference, as a share of the largest expected element.
inline double errorOf(const NDArray& actual, const NDArray& expected) {
  return ((actual.cast(DataType::DOUBLE) - expected).abs().max() / expected.abs().max()).e<double>(0);
}

inline Extents joined(std::initializer_list<Extents> parts) {
  Extents all;
  for (const Extents& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

/// A list after its length, as the I arguments of sdops's own ops have it.
inline Extents counted(const Extents& list) { return joined({{std::ssize(list)}, list}); }

inline NDArray withChannelsLast(const NDArray& images) {
  std::vector<int> axes{0};
  for (int axis = 2; axis < images.rankOf(); ++axis) axes.push_back(axis);
  axes.push_back(1);
  return images.permute(axes).dup();
}

/// Each list has a number for each axis of an image.
struct WindowShape {
  Extents image;
  Extents taps;
  Extents strides = Extents(image.size(), 1);
  Extents before = Extents(image.size(), 0);
  Extents after = before;
  Extents dilation = Extents(image.size(), 1);
  bool ceilMode = false;

  /// The padding may differ at the two ends, and a kernel may be larger than the image.
  static WindowShape draw(Random& random, Long rank, Long longest) {
    WindowShape shape{Extents(rank), Extents(rank)};
    for (Long axis = 0; axis < rank; ++axis) {
      shape.image[axis] = random.between(1, longest);
      shape.taps[axis] = random.pick({1, 2, 3, 3, rank > 2 ? 1 : 5});
      shape.strides[axis] = random.pick({1, 1, 2, 3});
      shape.dilation[axis] = random.pick({1, 1, 1, 2, 3});
      shape.before[axis] = random.between(0, shape.taps[axis]);
      shape.after[axis] =
          std::max(random.between(0, shape.taps[axis]), shape.spanOf(axis) - shape.image[axis] - shape.before[axis]);
    }
    return shape;
  }

  Long spanOf(size_t axis) const { return (taps[axis] - 1) * dilation[axis] + 1; }

  Extents windows() const {
    Extents all;
    for (size_t axis = 0; axis < image.size(); ++axis) {
      const Long room = before[axis] + image[axis] + after[axis] - spanOf(axis);
      const Long count = room / strides[axis] + 1;
      const bool addsOne = ceilMode && room % strides[axis] != 0 && count * strides[axis] < before[axis] + image[axis];
      all.push_back(count + (addsOne ? 1 : 0));
    }
    return all;
  }

  static constexpr Long kInPadding = -1;
  static constexpr Long kPastPadding = -2;

  /// For each window, the pixel of each tap.
  std::vector<Extents> pixels() const {
    std::vector<Extents> all;
    forEachIndex(windows(), [&](const Extents& window) {
      Extents& own = all.emplace_back();
      forEachIndex(taps, [&](const Extents& tap) {
        Long pixel = 0;
        Long outside = 0;
        for (size_t axis = 0; axis < image.size(); ++axis) {
          const Long at = window[axis] * strides[axis] - before[axis] + tap[axis] * dilation[axis];
          if (at < 0 || at >= image[axis])
            outside = std::min(outside, at >= image[axis] + after[axis] ? kPastPadding : kInPadding);
          pixel = pixel * image[axis] + at;
        }
        own.push_back(outside < 0 ? outside : pixel);
      });
    });
    return all;
  }
};

struct PlainConvolution {
  WindowShape shape;
  Long batch;
  /// The channels of a group.
  Long inputs;
  Long outputs;
  Long groups = 1;

  Extents images() const { return joined({{batch, groups * inputs}, shape.image}); }
  Extents weights() const { return joined({{groups * outputs, inputs}, shape.taps}); }
  Extents results() const { return joined({{batch, groups * outputs}, shape.windows()}); }

  /// For conv and conv_transpose, which then gets the images' size.
  Args arguments(bool channelsLast = false, bool isTransposed = false) const {
    Extents extra;
    for (size_t axis = 0; isTransposed && axis < shape.image.size(); ++axis)
      extra.push_back((shape.before[axis] + shape.image[axis] + shape.after[axis] - shape.spanOf(axis)) %
                      shape.strides[axis]);
    return {.i = joined({counted(shape.strides),
                         counted(joined({shape.before, shape.after})),
                         counted(shape.dilation),
                         {groups, 0},
                         counted(extra),
                         {0}}),
            .b = {static_cast<char>(channelsLast)}};
  }

  /// Calls `visit(image, weight, result)` with the places, in C order, of each product's factors and of its sum.
  template <class Visit>
  void forEachProduct(Visit visit) const {
    const std::vector<Extents> pixels = shape.pixels();
    const Long area = lengthOf(shape.image);
    const Long taps = lengthOf(shape.taps);
    for (Long plane = 0; plane < batch * groups * outputs; ++plane) {
      for (Long input = 0; input < inputs; ++input) {
        const Long image = (plane / outputs * inputs + input) * area;
        const Long weight = (plane % (groups * outputs) * inputs + input) * taps;
        for (Long result = plane * std::ssize(pixels); const Extents& window : pixels) {
          for (Long tap = 0; tap < taps; ++tap) {
            if (window[tap] >= 0) visit(image + window[tap], weight + tap, result);
          }
          ++result;
        }
      }
    }
  }

  /// In float64: the one of the images, the weights and the results that `part` numbers, from the other two in order.
  NDArray slope(int part, const NDArray& first, const NDArray& second) const {
    const std::vector<double> a = first.toVector<double>();
    const std::vector<double> b = second.toVector<double>();
    const Extents extents = part == 0 ? images() : part == 1 ? weights() : results();
    std::vector<double> sums(lengthOf(extents));
    forEachProduct([&](Long image, Long weight, Long result) {
      sums[part == 0   ? image
           : part == 1 ? weight
                       : result] += a[part == 0 ? weight : image] * b[part == 2 ? weight : result];
    });
    return NDArray::create<double>(extents, sums);
  }
};

}  // namespace sd::test
