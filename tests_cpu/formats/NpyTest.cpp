#include <SdGraph.h>

#include "support/Draws.h"
#include "support/Models.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& header, const std::string& elements = "", char version = 1) {
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) + std::string(version == 1 ? 1 : 3, 0) +
         header + elements;
}

std::string headerOf(const std::string& descr, const std::string& shape, const std::string& fortran = "False") {
  return "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }  \n";
}

TEST(Npy, ReadsEachVersionOrderAndByteOrder) {
  const Folder folder;
  const std::vector<std::pair<std::string, std::string>> cases{
      {npy(headerOf("'<i2'", "(2,)"), "\1\0\0\1"s), "int16[2] 1 256"},
      {npy(headerOf("'>i2'", "(2,)"), "\1\0\0\1"s, 2), "int16[2] 256 1"},
      {npy(headerOf("'>f4'", "()"), "\x3f\xc0\0\0"s, 3), "float32[] 1.5"},
      {npy(headerOf("'|u1'", "(2L, 3L)", "True"), "\1\2\3\4\5\6"), "uint8[2,3] 1 3 5 2 4 6"},
      {npy(headerOf("'<f8'", "(3, 0)")), "float64[3,0] 0"},
      {npy(headerOf("'<V2'", "(1,)"), "\x80\x3f"), "bfloat16[1] 1"},
      {npy(R"({"shape":(1,),"descr":"|b1","fortran_order":False})", "\1"), "bool[1] 1"},
  };
  for (const auto& [bytes, expected] : cases) EXPECT_TRUE(matches(loadNpy(folder.write("a.npy", bytes)), expected));
}

TEST(Npy, WritesWhatNumPyDoes) {
  const Folder folder;
  saveNpy(folder.path / "a.npy", parse("int16[2] 1 256"));
  std::string header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  header.resize(117, ' ');
  EXPECT_EQ(contentsOf(folder.path / "a.npy"), npy(header + '\n', "\1\0\0\1"s));
  saveNpy(folder.path / "b.npy", parse("int16[2,3] 1"));
  EXPECT_NE(contentsOf(folder.path / "b.npy").find("'shape': (2, 3), }"), std::string::npos);
}

TEST(Npy, KeepsEachTypeAndLayout) {
  const Folder folder;
  Random random(5);
  for (const DataType type : kAllDataTypes) {
    for (const Layout layout : kLayouts) {
      const NDArray array =
          anyValues(type, random.pick({Extents{}, Extents{0, 2}, Extents{2, 3, 5}, Extents{7, 2}}), random);
      saveNpy(folder.path / "a.npy", inLayout(array, layout, random));
      EXPECT_TRUE(matches(loadNpy(folder.path / "a.npy"), array));
    }
  }
}

TEST(Npy, RefusesWhatItCannotRead) {
  const Folder folder;
  const auto loading = [&](const std::string& bytes) { return [&, bytes] { loadNpy(folder.write("a.npy", bytes)); }; };
  expectRefusals({
      {loading("PK\3\4 an archive"), "a.npy: it is no .npy file"},
      {loading(npy(headerOf("'<f4'", "()"), "1234", 4)), "version 4"},
      {loading(npy(headerOf("'<c8'", "()"), "12345678")), "its type '<c8'"},
      {loading(npy(headerOf("'|O'", "()"))), "its type '|O'"},
      {loading(npy(headerOf("[('a', '<f4')]", "()"))), "records"},
      {loading(npy(headerOf("'<f4'", "(1099511627776,)"), "1234")), "cut short"},
      {loading(npy(headerOf("'<f4'", "(-1,)"))), "-1"},
      {loading(npy("{'descr': '<f4'}")), "no dictionary"},
      {loading("\x93NUMPY\2\0\xff\xff\xff\xff"s), "the limit is"},
      {[&] { loadNpy(folder.path / "lost.npy"); }, "No such file"},
      {[&] { saveNpy(folder.path / "lost/a.npy", parse("bool[] 1")); }, "cannot write"},
  });
  const std::string whole = npy(headerOf("'<f4'", "(1,)"), "1234");
  for (size_t size = 0; size < whole.size(); ++size) EXPECT_THROW(loading(whole.substr(0, size))(), Error);
}

TEST(Npy, ServesC) {
  const Folder folder;
  SdArray* array = sdArrayLoad(folder.write("a.npy", npy(headerOf("'|i1'", "(2,)"), "\1\xff")).c_str());
  EXPECT_EQ(sdArraySave(array, (folder.path / "b.npy").c_str()), ND4J_STATUS_OK);
  EXPECT_NE(sdArraySave(array, nullptr), ND4J_STATUS_OK);
  EXPECT_EQ(sdArrayLoad(nullptr), nullptr);
  sdArrayDelete(array);
  EXPECT_TRUE(matches(loadNpy(folder.path / "b.npy"), "int8[2] 1 -1"));
}

}  // namespace
}  // namespace sd::test
