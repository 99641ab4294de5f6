// What the Java binding's collector and thread settings need beyond the C API.
#pragma once

#include <jni.h>
#include <malloc.h>
#include <omp.h>

#include <atomic>

#include "SdRuntime.h"
#include "libnd4j/HostHeap.h"

/// From now on, an allocation that finds no room first calls org.sdops.internal.Collector.
inline void collectBeforeRefusing(JNIEnv* caller, jclass /*native*/) {
  static std::atomic<JavaVM*> machine;
  JavaVM* own = nullptr;
  caller->GetJavaVM(&own);
  machine = own;
  sd::setGarbageCollector([](const sd::AllocationRetry& retry) {
    JNIEnv* env = nullptr;
    // Helper threads are not Java's.
    if (machine.load()->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8) != JNI_OK || env->ExceptionCheck())
      return;
    // Keeping the class would keep its loader from being collected.
    const jclass collector = env->FindClass("org/sdops/internal/Collector");
    if (collector == nullptr) return;
    env->CallStaticVoidMethod(collector, env->GetStaticMethodID(collector, "makeRoom", "(J)V"),
                              reinterpret_cast<jlong>(&retry));
    env->DeleteLocalRef(collector);
  });
}

inline bool retryAllocation(const sd::AllocationRetry* retry) { return (*retry)(); }
