# Builds the messages into the wheel that `pip install .` makes. colcon never comes here.
cmake_minimum_required(VERSION 3.20)
project(ahirl_wheel NONE)

include(ExternalProject)
find_package(Python REQUIRED COMPONENTS Interpreter)

# The ROS wheels unpack into the prefix of pip's build environment.
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
    "import ament_package, pathlib; print(pathlib.Path(ament_package.__file__).parents[4], end='')"
  OUTPUT_VARIABLE ros
  COMMAND_ERROR_IS_FATAL ANY
)
set(with_ros "${CMAKE_COMMAND}" -E env "AMENT_PREFIX_PATH=${ros}" "CMAKE_PREFIX_PATH=${ros}")
set(staged "${PROJECT_BINARY_DIR}/staged")

function(stage name source)
  ExternalProject_Add(${name}
    SOURCE_DIR "${PROJECT_SOURCE_DIR}/${source}"
    CONFIGURE_COMMAND ${with_ros} "${CMAKE_COMMAND}" <SOURCE_DIR> -G "${CMAKE_GENERATOR}"
      "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" "-DCMAKE_INSTALL_PREFIX=${staged}"
      "-DPython3_EXECUTABLE=${Python_EXECUTABLE}" -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=None
    BUILD_COMMAND ${with_ros} "${CMAKE_COMMAND}" --build .
    INSTALL_COMMAND ${with_ros} "${CMAKE_COMMAND}" --install . --strip
  )
endfunction()
stage(ahirl_msgs ..)
stage(tf2_msgs tf2_msgs)

set(python "python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}")
install(DIRECTORY "${staged}/lib/${python}/site-packages/" DESTINATION .
  PATTERN "*.egg-info" EXCLUDE PATTERN "__pycache__" EXCLUDE PATTERN "*.c" EXCLUDE)
install(DIRECTORY "${staged}/lib/" DESTINATION "${SKBUILD_DATA_DIR}/lib"
  PATTERN "${python}" EXCLUDE)
install(DIRECTORY "${staged}/share/" DESTINATION "${SKBUILD_DATA_DIR}/share"
  PATTERN "cmake" EXCLUDE PATTERN "environment" EXCLUDE PATTERN "parent_prefix_path" EXCLUDE)
