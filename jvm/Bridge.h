// What the Java binding needs beyond the C API. JavaCPP passes the JNI environment to the functions that take one.
#pragma once

#include <jni.h>

#include <cstring>
#include <istream>

#include "SdFit.h"
#include "blas/Handles.h"
#include "fitting/Fitter.h"
#include "libnd4j/Printable.h"
#include "ops/Registry.h"

inline jlong addressOf(JNIEnv* env, jclass /*native*/, jobject buffer) {
  return reinterpret_cast<jlong>(env->GetDirectBufferAddress(buffer));
}

/// Sets the thread's error, which may suggest another name.
inline int requireOp(const char* name) {
  return sd::capi::statusOf([&] { sd::ops::opNamed(name); });
}

/// The text is valid until the thread's next call of this function.
inline const char* describePlan(const SdPreparedGraph* graph, const char* const* names, const SdArray* const* feeds,
                                int count) {
  static thread_local std::string text;
  return sd::capi::guarded(
      [&] { return (text = graph->prepared.describePlan(sd::capi::namedArraysOf(names, feeds, count))).c_str(); });
}

/// A line for each op: its seconds, a space and its name. The text is valid until the thread's next call.
inline const char* profile(const SdPreparedGraph* graph, const char* const* names, const SdArray* const* feeds,
                           int count) {
  static thread_local std::string text;
  return sd::capi::guarded([&] {
    text.clear();
    for (const auto& [op, seconds] : graph->prepared.profile(sd::capi::namedArraysOf(names, feeds, count)))
      text += sd::concatenate(seconds, ' ', sd::printable(op), '\n');
    return text.c_str();
  });
}

/// Reads a java.io.InputStream through a Java array. If the stream throws, so does `underflow`, and Java then throws
/// the stream's exception.
class JavaStream final : public std::streambuf {
 public:
  JavaStream(JNIEnv* env, jobject stream, jbyteArray room)
      : env_(env),
        stream_(stream),
        room_(room),
        read_(env->GetMethodID(env->GetObjectClass(stream), "readNBytes", "([BII)I")),
        bytes_(env->GetArrayLength(room)) {}

 private:
  int_type underflow() override {
    const jint count = env_->CallIntMethod(stream_, read_, room_, 0, static_cast<jint>(bytes_.size()));
    if (!env_->ExceptionCheck()) env_->GetByteArrayRegion(room_, 0, count, reinterpret_cast<jbyte*>(bytes_.data()));
    if (env_->ExceptionCheck()) sd::refuse("the stream has thrown");
    setg(bytes_.data(), bytes_.data(), bytes_.data() + count);
    return count == 0 ? traits_type::eof() : traits_type::to_int_type(bytes_[0]);
  }

  JNIEnv* env_;
  jobject stream_;
  jbyteArray room_;
  jmethodID read_;
  std::vector<char> bytes_;
};

inline SdGraph* loadFromStream(JNIEnv* env, jclass /*native*/, jobject stream, jobject room, int format) {
  return sd::capi::guarded([&] {
    JavaStream buffer(env, stream, static_cast<jbyteArray>(room));
    std::istream input(&buffer);
    return new SdGraph{sd::graph::Graph::load(input, sd::graph::FileFormat{format})};
  });
}

/// The text lasts until the thread's next call.
inline const char* elementsAsText(const SdArray* array) {
  static thread_local std::string text;
  return sd::capi::guarded([&] { return (text = sd::capi::arrayOf(array).toString()).c_str(); });
}

/// Gives 1 or 0, or -1 after a refusal.
inline int allClose(const SdArray* array, const SdArray* other, double relative, double absolute) {
  using sd::capi::arrayOf;
  return sd::capi::numberOf([&] { return arrayOf(array).allClose(arrayOf(other), relative, absolute) ? 1 : 0; });
}

/// `calls` is an org.sdops.internal.FitCalls. If one of its methods throws, the fit unwinds, and Java then throws that.
inline SdFit* fitWithCalls(JNIEnv* env, jclass /*native*/, int goal, const SdVariable* const* terms, int termCount,
                           const char* const* names, const SdArray* const* data, int dataCount,
                           const char* const* frozen, int frozenCount, jlong maxIterations, double tolerance,
                           const SdArray* weights, const SdVariable* weightVariable, bool reports, jlong rows,
                           jobject calls) {
  const jmethodID progress = env->GetMethodID(env->GetObjectClass(calls), "progress", "(JD)Z");
  const jmethodID sum = env->GetMethodID(env->GetObjectClass(calls), "sum", "(JJJJJJ)V");
  const auto requireNoException = [env] {
    if (env->ExceptionCheck()) sd::refuse("a callback has thrown");
  };
  sd::fitting::FitOptions options{{}, maxIterations, tolerance};
  const auto report = [&](sd::Long iteration, double loss) {
    const bool goesOn = env->CallBooleanMethod(calls, progress, jlong{iteration}, loss);
    requireNoException();
    return goesOn;
  };
  const auto runPass = [&](const sd::fitting::Pass& pass) {
    const auto address = [](const void* pointer) { return reinterpret_cast<jlong>(pointer); };
    SdArray states{pass.states};
    SdArray sums{pass.sums};
    env->CallVoidMethod(calls, sum, address(pass.graph.data()), static_cast<jlong>(pass.graph.size()),
                        address(pass.input.c_str()), address(pass.output.c_str()), address(&states), address(&sums));
    requireNoException();
  };
  return sd::capi::guarded([&] {
    options.frozen = sd::capi::namesOf(frozen, frozenCount, "frozen variables");
    options.weights = sd::capi::weightsOf(weights, weightVariable);
    if (reports) options.progress = report;
    const sd::graph::NamedArrays arrays = sd::capi::namedArraysOf(names, data, dataCount);
    sd::fitting::Data given{arrays, rows};
    if (rows > 0) given.sum = runPass;
    return new SdFit{
        sd::fitting::Fitter::fit(sd::fitting::Goal{goal}, sd::capi::variablesOf(terms, termCount), given, options)};
  });
}
