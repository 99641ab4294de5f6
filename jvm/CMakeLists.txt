# JavaCPP writes the JNI code, CMake links it with the whole core, and Maven packs that into the jar.
find_package(Java 17 REQUIRED COMPONENTS Development)
find_program(MAVEN mvn REQUIRED)
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
cmake_path(GET javac PARENT_PATH jdk)
set(maven ${MAVEN} --quiet -f ${CMAKE_CURRENT_SOURCE_DIR}/pom.xml -Dnative.directory=${CMAKE_CURRENT_BINARY_DIR}/resources)

set(operand ${CMAKE_CURRENT_BINARY_DIR}/generated/org/sdops/Operand.java)
set(template ${CMAKE_CURRENT_SOURCE_DIR}/sdops/src/main/templates/Operand.java.in)
add_custom_command(OUTPUT ${operand} COMMAND sd_signatures java ${template} ${operand} DEPENDS sd_signatures ${template})

file(STRINGS pom.xml javacpp_version REGEX "<javacpp.version>")
string(REGEX MATCH "[0-9.]*[0-9]" javacpp_version "${javacpp_version}")
set(javacpp ${CMAKE_CURRENT_BINARY_DIR}/javacpp-${javacpp_version}.jar)
add_custom_command(OUTPUT ${javacpp}
  COMMAND ${maven} --non-recursive dependency:copy -Dartifact=org.bytedeco:javacpp:${javacpp_version}
          -DoutputDirectory=${CMAKE_CURRENT_BINARY_DIR})

file(GLOB declarations CONFIGURE_DEPENDS sdops/src/main/java/org/sdops/internal/Native*.java
     sdops/src/main/java/org/sdops/internal/LoadFailure.java)
add_custom_command(OUTPUT jnisdops.cpp
  COMMAND ${Java_JAVAC_EXECUTABLE} -cp ${javacpp} -d classes ${declarations}
  COMMAND ${Java_JAVA_EXECUTABLE} -jar ${javacpp} -cp classes -nocompile -d . -o jnisdops
          org.sdops.internal.Native org.sdops.internal.NativeFits org.sdops.internal.NativeNd4j
          org.sdops.internal.NativeRuntime
  DEPENDS ${declarations} ${javacpp})

if(SD_CUDA)
  sd_add_library(jnisdops ${SD_CUDA_OBJECTS})
else()
  sd_add_library(jnisdops sd_no_devices)
endif()
target_sources(jnisdops PRIVATE jnisdops.cpp)
target_link_libraries(jnisdops PRIVATE sd_counted_new)
set_source_files_properties(jnisdops.cpp PROPERTIES COMPILE_OPTIONS -w)
target_include_directories(jnisdops SYSTEM PRIVATE ${jdk}/../include ${jdk}/../include/linux)
# With nothing else exported, and a C++ runtime of its own, it cannot meet libnd4j in one process. It would need a
# newer glibc with a static libgcc, and with the parts of libstdc++ that it never calls.
target_link_options(jnisdops PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    -static-libstdc++ LINKER:--gc-sections -s)

# The jar's resources: the native code, the oldest glibc that it runs on, and the licences of what it bundles.
string(REPLACE aarch64 arm64 processor ${CMAKE_SYSTEM_PROCESSOR})
set(packed resources/org/sdops/internal/linux-${processor})
file(REAL_PATH ${OpenMP_gomp_LIBRARY} gomp)
add_custom_target(sd_jvm_resources
  COMMAND ${CMAKE_COMMAND} -E make_directory ${packed}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:jnisdops> ${packed}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:hwy::hwy> ${packed}/libhwy.so.1
  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:hwy::hwy_contrib> ${packed}/libhwy_contrib.so.1
  COMMAND ${CMAKE_STRIP} --strip-unneeded -o ${packed}/libgomp.so.1 ${gomp}
  COMMAND ${PROJECT_SOURCE_DIR}/tools/needed-glibc.sh ${packed} > ${packed}/glibc.txt
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/copy-licences.sh resources/META-INF/licenses ${CUDAToolkit_LIBRARY_ROOT}
  DEPENDS jnisdops)
add_custom_target(sd_jvm_sources DEPENDS ${operand})

set(dist ${CMAKE_CURRENT_SOURCE_DIR}/dist)
set(binding ${CMAKE_CURRENT_SOURCE_DIR}/sdops/target/sdops-${PROJECT_VERSION})
set(backend ${CMAKE_CURRENT_SOURCE_DIR}/sdops-nd4j-backend/target)
add_custom_target(sd_jvm ALL
  COMMAND ${maven} package -Dmaven.test.skip=true
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${dist}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${dist}/doc
  COMMAND ${CMAKE_COMMAND} -E copy ${binding}.jar ${javacpp} ${dist}
  COMMAND ${CMAKE_COMMAND} -E copy ${binding}-sources.jar ${binding}-javadoc.jar ${dist}/doc
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${backend}/needed ${dist}/nd4j
  COMMAND ${CMAKE_COMMAND} -E copy ${backend}/sdops-nd4j-backend-${PROJECT_VERSION}.jar ${dist}/nd4j
  DEPENDS sd_jvm_resources sd_jvm_sources)

if(SD_BUILD_TESTS)
  add_test(NAME jvm.modules COMMAND ${maven} verify)
  set_tests_properties(jvm.modules PROPERTIES COST 1000)
  add_test(NAME jvm.jar COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/jar_test.sh)
endif()
