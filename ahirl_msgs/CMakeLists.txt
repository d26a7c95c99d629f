cmake_minimum_required(VERSION 3.20)
project(ahirl_msgs)

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)
include(cmake/interfaces.cmake)

file(GLOB messages RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES builtin_interfaces)
drop_missing_includes()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
