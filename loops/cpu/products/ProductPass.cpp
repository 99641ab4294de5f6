#include "loops/cpu/products/ProductPass.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "loops/cpu/elementwise/Planes.h"
#include "loops/cpu/products/ByteKernels.h"
#include "loops/cpu/threads/FirstError.h"
#include "loops/cpu/threads/Team.h"

namespace sd::cpu {
namespace {

/// A strip of b this deep stays in or near the first-level cache.
constexpr Long kMostDepth = 384;
/// Each row of b is read this far at a time.
constexpr Long kPackedRowBytes = 256;
/// Multiply-adds in the time of one elementwise addition.
constexpr Long kTermsPerAddition = 12;
/// With b packed, a block of this many rows hides b's way from memory.
constexpr Long kEnoughRows = 48;
/// An epilogue gets about this much of c at a time: enough to pay for its set-up, and still in the cache.
constexpr Long kFinishedBytes = 256 << 10;

/// A block of a stays in the second-level cache. Where its size is unknown, sysconf gives 0.
Long blockBytes() {
  static const Long kBytes = std::clamp<Long>(sysconf(_SC_LEVEL2_CACHE_SIZE) * 3 / 8, 192 << 10, 384 << 10);
  return kBytes;
}

/// Copies `count` columns of a tile, which lie `leading` bytes apart, side by side.
template <Long Bytes>
void gatherColumns(const std::byte* source, Long leading, Long count, std::byte* target) {
  for (Long i = 0; i < count; ++i) std::memcpy(target + i * Bytes, source + i * leading, Bytes);
}

/// A side of c, cut into parts that differ by at most one unit.
struct Side {
  Long length;
  Long unit;
  Long parts = 1;

  Long units() const { return divideUp(length, unit); }
  Long longestPart() const { return divideUp(units(), parts) * unit; }
  Long startOf(Long part) const { return std::min(units() * part / parts * unit, length); }
  bool canBeCut() const { return parts < units(); }
  void cutInto(Long count) { parts = std::min(count, units()); }
};

class BlockedProducts {
 public:
  explicit BlockedProducts(const Products& products)
      : p_(products),
        kernels_(productKernelsFor(p_.type)),
        format_(kernelsFor(p_.format)),
        size_(sizeOf(p_.type)),
        resultSize_(p_.bytes == nullptr ? size_ : sizeOf(p_.bytes->resultType)),
        width_(kernels_.stripColumns),
        copy_(planeCopierFor(static_cast<int>(size_))),
        depth_(blockDepth()),
        down_{p_.m, kTileRows},
        across_{p_.n, width_},
        panelColumns_(std::min(mostColumns(), panelWidth())) {
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no pass is made of a product without terms.
    down_.cutInto(divideUp(p_.m, divideUp(blockBytes() / size_, std::max(depth_, std::min(p_.n, kMostDepth)))));
  }

  /// The memory suffices however the blocks are cut later.
  ProductResources resources() const {
    // A few rows take as long as a whole tile, since b must come from memory.
    const Long work = p_.count() * std::max(p_.m, kTileRows) * p_.n / kTermsPerAddition * p_.k * (size_ / 4);
    return {TeamSize(work, 1, p_.count() * down_.units() * across_.units()), workerBytes()};
  }

  void run(const TeamSize& size, std::byte* scratch) {
    Team team(size);
    divideAmong(team.size());
    const Long bBytes = panelBytes();
    const Long bytes = workerBytes();
    Tasks groups(team, divideUp(blockCount(), group_));
    FirstError error;
    team.run([&](int member) {
      std::byte* own = scratch + member * bytes;
      const uintptr_t nextProduct =
          p_.packedB == nullptr ? 0 : p_.packedB->startInNext(across_.parts > 1 ? member : 0, team.size());
      Rows gathered;
      groups.share(member, [&](Long task) {
        error.catching([&] {
          runGroup(task, {own + bBytes, gathered, own, groups.continuesAfter(task), nextProduct});
        });
      });
    });
    error.rethrow();
  }

 private:
  /// A product's index, a first row and a first term.
  using Rows = std::optional<std::array<Long, 3>>;

  struct Worker {
    std::byte* aPack;
    /// What aPack holds, which the block beside may need too.
    Rows& gathered;
    std::byte* bPack;
    /// Whether it goes on to the next block; and if not, what it will read first in the next product.
    bool continues;
    uintptr_t nextProduct;
  };

  /// Of the product with that index in the batch.
  struct Block {
    Long index;
    Long firstRow;
    Long rows;
    Long firstColumn;
    Long endColumn;
  };

  /// Of a block.
  Long mostRows() const { return down_.longestPart(); }
  Long mostColumns() const { return across_.longestPart(); }

  bool isPacked() const { return p_.isPacked; }

  /// Integer sums cannot wait in c for more terms, so they take all at once.
  Long blockDepth() const {
    if (p_.bytes != nullptr) return p_.k;
    return evenPiece(p_.k, p_.gatheredA != nullptr && p_.a.transposed ? kMostDepth / 3 : kMostDepth, 1);
  }

  Long panelWidth() const {
    if (isPacked()) return p_.m == 1 ? format_.stripsForRow * width_ : width_;
    return p_.b.transposed ? width_ : kPackedRowBytes / size_;
  }

  Long panelBytes() const {
    return roundUp(depth_ * (isPacked() ? format_.scratchBytes : panelColumns_ * size_), kCacheLine);
  }
  Long workerBytes() const {
    const bool gathersColumns = p_.gatheredA != nullptr && p_.a.transposed;
    const Long packed =
        gathersColumns ? depth_ * packedStride(mostRows()) : mostRows() * packedStride(format_.rowLength(depth_));
    return panelBytes() + (packsA() ? roundUp(packed * size_, kCacheLine) : 0);
  }
  bool needsWholeRows() const { return p_.epilogue != nullptr && p_.epilogue->prefersWholeRows; }
  Long blockCount() const { return p_.count() * down_.parts * across_.parts; }

  /// With several blocks for each, a late or slow thread holds up little. Each cut repeats some packing, so the longer
  /// side is cut. If b is packed already, that is the rows, and a thread then has the same ones in the next product.
  void divideAmong(int threads) {
    const Long wanted = threads == 1 ? 1 : Long{threads} * (isPacked() && p_.m < 8 * kEnoughRows ? 2 : 3);
    while (blockCount() < wanted) {
      const bool prefersRows = (isPacked() || needsWholeRows()) && mostRows() >= 2 * kEnoughRows;
      const bool cutsColumns =
          !prefersRows && across_.canBeCut() && (2 * mostColumns() >= mostRows() || !down_.canBeCut());
      Side& side = cutsColumns ? across_ : down_;
      if (!side.canBeCut()) return;
      side.cutInto(2 * side.parts);
    }
    if (blockCount() % threads != 0 && down_.parts >= threads) down_.cutInto(roundUp(down_.parts, threads));
    if (p_.epilogue != nullptr && blockCount() == p_.count())
      group_ = std::clamp(kFinishedBytes / (p_.m * p_.n * size_), Long{1}, divideUp(p_.count(), wanted));
  }

  /// Packing the left factor pays where a block is used often, and its rows would evict one another or lie across the
  /// lines.
  bool packsA() const {
    const bool collides = p_.a.leading * size_ % (isPacked() ? 4096 : 1024) == 0 && mostRows() > 4 * kTileRows;
    return p_.gatheredA != nullptr || (mostColumns() > 2 * width_ && (p_.a.transposed || collides));
  }

  /// An odd number of cache lines.
  Long packedStride(Long length) const { return (divideUp(length * size_, kCacheLine) | 1) * kCacheLine / size_; }

  void gatherA(Strip& strip, const Block& block, Long term, const Worker& worker) const {
    const Long leading = packedStride(p_.a.transposed ? mostRows() : format_.rowLength(depth_));
    strip.a = worker.aPack;
    strip.aRowStride = p_.a.transposed ? 1 : leading;
    strip.aStep = p_.a.transposed ? leading : 1;
    strip.aTileStride = kTileRows * strip.aRowStride;
    const std::array rows{block.index, block.firstRow, term};
    if (std::exchange(worker.gathered, rows) == rows) return;
    p_.gatheredA->gather(block.index, {block.firstRow, block.rows, term, strip.depth}, worker.aPack, leading);
  }

  void placeA(Strip& strip, const Block& block, Long term, std::byte* pack) const {
    const std::byte* a =
        p_.start(p_.a, block.index) + (block.firstRow * p_.a.rowStride() + term * p_.a.columnStride()) * size_;
    const bool packs = packsA();
    strip.a = packs ? pack : a;
    strip.aRowStride = packs && !p_.a.transposed ? packedStride(depth_) : p_.a.rowStride();
    strip.aStep = packs && p_.a.transposed ? kTileRows : p_.a.columnStride();
    strip.aTileStride = kTileRows * (packs ? packedStride(depth_) : p_.a.rowStride());
    if (!packs) return;
    const Long leading = p_.a.leading * size_;
    if (!p_.a.transposed)
      return copy_(a, pack, {strip.depth, size_, size_}, {strip.rows, leading, strip.aRowStride * size_});
    // A few columns at a time, so that the lines that neighbouring tiles share are still in the cache.
    constexpr Long kColumns = 8;
    for (Long step = 0; step < strip.depth; step += kColumns) {
      for (Long row = 0; row < strip.rows; row += kTileRows) {
        const std::byte* source = a + step * leading + row * size_;
        std::byte* target = pack + (row * strip.aTileStride / kTileRows + step * kTileRows) * size_;
        const Long count = std::min(kColumns, strip.depth - step);
        if (row + kTileRows > strip.rows) {
          copy_(source, target, {strip.rows - row, size_, size_}, {count, leading, kTileRows * size_});
        } else {
          (size_ == 4 ? gatherColumns<4 * kTileRows> : gatherColumns<8 * kTileRows>)(source, leading, count, target);
        }
      }
    }
  }

  /// Small products go to the epilogue several at a time.
  void runGroup(Long task, const Worker& worker) const {
    const Long first = task * group_;
    const Long count = std::min(group_, blockCount() - first);
    for (Long block = first; block < first + count; ++block) {
      const Long line = block / across_.parts;
      const Long row = down_.startOf(line % down_.parts);
      runBlock({line / down_.parts, row, down_.startOf(line % down_.parts + 1) - row,
                across_.startOf(block % across_.parts), across_.startOf(block % across_.parts + 1)},
               worker);
    }
    if (group_ > 1) p_.epilogue->finish({first * p_.m, count * p_.m, 0, p_.n});
  }

  void runBlock(const Block& block, const Worker& worker) const {
    Strip strip{.stripBytes = format_.stripBytes(p_.k), .scratch = worker.bPack, .bytes = p_.bytes};
    strip.rows = block.rows;
    Long finished = block.firstColumn;
    for (Long term = 0; term < p_.k; term += depth_) {
      strip.depth = std::min(depth_, p_.k - term);
      p_.gatheredA != nullptr ? gatherA(strip, block, term, worker) : placeA(strip, block, term, worker.aPack);
      const bool isLast = term + depth_ >= p_.k;
      const bool finishes = p_.epilogue != nullptr && group_ == 1 && isLast;
      for (Long column = block.firstColumn; column < block.endColumn; column += panelColumns_) {
        const Long end = std::min(column + panelColumns_, block.endColumn);
        strip.c = {p_.c.data + (p_.offsetOf(p_.c, block.index) + block.firstRow * p_.c.leading + column) * resultSize_,
                   p_.c.leading,
                   p_.alpha,
                   term == 0 ? p_.beta : 1,
                   isLast ? p_.postOps : ListView<PostOp>(),
                   block.firstRow + (p_.isSideBySide ? 0 : block.index * p_.m),
                   column + (p_.isSideBySide ? block.index * p_.n : 0)};
        isPacked() ? runPackedStrip(strip, block, term, column, worker) : runPanel(strip, block, term, column, worker);
        const bool isFull = !needsWholeRows() && (end - finished) * block.rows * size_ >= kFinishedBytes;
        if (!finishes || (!isFull && end < block.endColumn)) continue;
        p_.epilogue->finish({block.index * p_.m + block.firstRow, block.rows, finished, end - finished});
        finished = end;
      }
    }
  }

  /// The next strip is fetched evenly over the tiles.
  void runPackedStrip(Strip& strip, const Block& block, Long term, Long column, const Worker& worker) const {
    const auto stripAt = [&](Long first, Long from) {
      const Long number = p_.offsetOf(p_.b, block.index) * across_.units() + first / width_;
      return p_.stripsOfB + number * strip.stripBytes + from * format_.stepBytes();
    };
    const bool endsRow = column + width_ >= block.endColumn;
    const bool endsBlock = endsRow && term + depth_ >= p_.k;
    const std::byte* inThis = endsBlock ? stripAt(block.endColumn == p_.n ? 0 : block.endColumn, 0)
                              : endsRow ? stripAt(block.firstColumn, term + depth_)
                                        : stripAt(column + width_, term);
    const uintptr_t next = endsBlock && !worker.continues ? worker.nextProduct : reinterpret_cast<uintptr_t>(inThis);
    const Long step = divideUp(format_.stepBytes() * kTileRows, std::max(strip.rows, kTileRows));
    strip.next = {next, step, step, step * strip.depth, next == 0 ? 0 : divideUp(strip.rows, kTileRows)};
    strip.b = stripAt(column, term);
    strip.bStep = width_;
    strip.columns = std::min(panelColumns_, block.endColumn - column);
    format_.strip(strip);
  }

  /// If it is packed, the first tiles fetch a line of each row of the next.
  void runPanel(Strip strip, const Block& block, Long term, Long column, const Worker& worker) const {
    const std::byte* b = p_.start(p_.b, block.index) + (term * p_.b.rowStride() + column * p_.b.columnStride()) * size_;
    const Long columns = std::min(panelColumns_, block.endColumn - column);
    // A copy pays only if it is read many times, or if the strip's rows would evict one another.
    const bool inPlace = !p_.b.transposed && columns % width_ == 0 &&
                         (strip.rows <= 3 * kTileRows || p_.b.leading * size_ <= kPackedRowBytes);
    if (!inPlace) packStrips(p_.type, {b, strip.depth, columns, p_.b.rowStride(), p_.b.columnStride()}, worker.bPack);
    if (!inPlace && !p_.b.transposed && column + columns < p_.n) {
      strip.next = {reinterpret_cast<uintptr_t>(b + columns * size_), p_.b.leading * size_, 0, kCacheLine,
                    kPackedRowBytes / kCacheLine};
    }
    for (Long first = 0; first < columns; first += width_, strip.next = {}) {
      strip.b = inPlace ? b + first * size_ : worker.bPack + first * strip.depth * size_;
      strip.bStep = inPlace ? p_.b.leading : width_;
      strip.columns = std::min(width_, columns - first);
      kernels_.strip(strip);
      strip.c.data = static_cast<std::byte*>(strip.c.data) + strip.columns * size_;
      strip.c.firstColumn += strip.columns;
    }
  }

  const Products& p_;
  const ProductKernels& kernels_;
  const FormatKernels& format_;
  /// Of an element or a word of a, and of an element of c.
  Long size_;
  Long resultSize_;
  /// Of a strip.
  Long width_;
  PlaneCopier copy_;
  /// Of a block.
  Long depth_;
  /// The blocks' rows and columns.
  Side down_;
  Side across_;
  /// The strips that are packed together.
  Long panelColumns_;
  /// The blocks in a task.
  Long group_ = 1;
};

}  // namespace

void packStrips(DataType type, const StridedMatrix& matrix, std::byte* strips) {
  const Long size = sizeOf(type);
  const Long width = productKernelsFor(type).stripColumns;
  const PlaneCopier copy = planeCopierFor(static_cast<int>(size));
  for (Long first = 0; first < matrix.columns; first += width, strips += matrix.rows * width * size) {
    if (matrix.columns - first < width) std::memset(strips, 0, matrix.rows * width * size);
    copy(matrix.first + first * matrix.columnStride * size, strips,
         {std::min(width, matrix.columns - first), matrix.columnStride * size, size},
         {matrix.rows, matrix.rowStride * size, width * size});
  }
}

Long mostWorkerBytes(Long longestSide) {
  // A block of a grows threefold at most when its short rows are padded to cache lines.
  const Long depth = std::min(longestSide, kMostDepth);
  const Long rowBytes = depth * Long{sizeof(double)} + 2 * kCacheLine;
  return roundUp(
      depth * kPackedRowBytes + std::min(3 * blockBytes(), longestSide * rowBytes) + 2 * kTileRows * rowBytes,
      kCacheLine);
}

ProductResources resourcesForBlocks(const Products& p) { return BlockedProducts(p).resources(); }

void runBlockedProducts(const Products& p, const ProductResources& resources, std::byte* scratch) {
  BlockedProducts(p).run(resources.team, scratch);
}

}  // namespace sd::cpu
