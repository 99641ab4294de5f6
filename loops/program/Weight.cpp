#include "loops/program/Weight.h"

#include "libnd4j/Types.h"
#include "libnd4j/Views.h"

namespace sd {
namespace {

NDArray matricesIn(const NDArray& weight, const WeightUse& use) {
  return viewOf(weight, {use.offset, use.matrices.unpacked()});
}

/// Whether the weight can be had back from this packed form.
bool keepsAll(const WeightUse& use) { return use.isWhole && !hasWords(use.format); }

}  // namespace

/// A product packs a small matrix anew as it goes, which costs little. A convolution would need steps for that.
bool Weight::suits(const NDArray& array) {
  constexpr Long kFewestElements = 4096;
  return (isFloat(array.dataType()) || isByte(array.dataType())) && array.device().isHost() &&
         array.shape().isDense() && array.rankOf() >= 2 &&
         array.lengthOf() >= (array.rankOf() == 2 ? kFewestElements : 2);
}

NDArray Weight::plain() {
  const std::scoped_lock lock(mutex_);
  keepsPlain_ = true;
  return restored();
}

const NDArray& Weight::restored() {
  if (plain_.has_value()) return *plain_;
  const NDArray array = NDArray::uninitialized(shape_);
  const Form& whole =
      *std::ranges::find_if(forms_, [](const Form& form) { return keepsAll(form.use) && form.packed != nullptr; });
  whole.packed->unpackInto(matricesIn(array, whole.use));
  return plain_.emplace(array);
}

Weight::Factor Weight::asFactor(const WeightUse& use) {
  const std::scoped_lock lock(mutex_);
  auto own = std::ranges::find_if(forms_, [&](const Form& form) {
    return form.use.offset == use.offset && form.use.matrices == use.matrices && form.use.format == use.format;
  });
  if (own == forms_.end()) {
    own = forms_.insert(own, {use});
    if (use.takesPlain) return {restored(), nullptr};
  }
  if (own->packed == nullptr) {
    own->packed = std::make_shared<const PackedFactor>(matricesIn(restored(), use), use.format);
    if (!keepsPlain_ && keepsAll(use)) plain_.reset();
  }
  return {std::nullopt, own->packed};
}

}  // namespace sd
