find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

sd_add_layer(sd_fitting
  Checkpoint.cpp
  Checksum.cpp
  DirectionalFunction.cpp
  Fit.cpp
  Formula.cpp
  Objective.cpp
  Observations.cpp
  Optimizer.cpp
  Parameters.cpp
  Pitfalls.cpp
  Random.cpp
  RowAnalysis.cpp
  RowSums.cpp
  RowWise.cpp
  Update.cpp
  Variables.cpp
  Widening.cpp
  solvers/Factorizations.cpp
  solvers/Kinks.cpp
  solvers/Krylov.cpp
  solvers/Lbfgs.cpp
  solvers/LevenbergMarquardt.cpp
  solvers/LineSearch.cpp
  solvers/Plateaus.cpp
  solvers/Solve.cpp
)
target_link_libraries(sd_fitting PRIVATE Eigen3::Eigen)
target_include_directories(sd_fitting SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
# Its own threads would change the bits.
target_compile_definitions(sd_fitting PRIVATE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)
# No short call runs through here, so inlining across the layers would only lengthen each link.
set_target_properties(sd_fitting PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
