cmake_minimum_required(VERSION 3.16)
project(pose_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(service_msgs QUIET)  # not in Humble
find_package(std_msgs REQUIRED)
find_package(geometry_msgs REQUIRED)

function(edit_include_directories target)
  if(TARGET ${target})
    get_target_property(directories ${target} INTERFACE_INCLUDE_DIRECTORIES)
    if(directories)
      list(${ARGN})
      set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${directories}")
    endif()
  endif()
endfunction()

# The ROS 2 wheels export include folders of the machine that built them, which CMake rejects.
foreach(package builtin_interfaces service_msgs std_msgs geometry_msgs)
  edit_include_directories(${package}::${package}__rosidl_generator_py FILTER directories EXCLUDE REGEX "^/opt/python/")
endforeach()

file(GLOB interfaces RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES std_msgs geometry_msgs)

# They also export NumPy's from our target, which CMake rejects when the virtual environment is in this tree.
edit_include_directories(${PROJECT_NAME}__rosidl_generator_py TRANSFORM directories REPLACE "^(/.+)$" "$<BUILD_INTERFACE:\\1>")

# rosidl has already installed a Python package of this name, so our modules go beside the generated ones.
install(DIRECTORY pose_ros/ DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}"
  PATTERN "__pycache__" EXCLUDE PATTERN "*.pyc" EXCLUDE)
install(PROGRAMS scripts/pose_node DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS scripts/pose-ros DESTINATION bin)
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
