cmake_minimum_required(VERSION 3.20)
project(segtrack_ros)

set(message_dependencies builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package ament_cmake ament_cmake_python rosidl_default_generators ${message_dependencies})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_dependencies})

# rosidl has installed a Python package of this name, and the sources go over it. The copy is forced, because
# CMake would keep rosidl's empty __init__.py if the two files had the same time.
ament_get_python_install_dir(python_dir)
install(CODE "set(ENV{CMAKE_INSTALL_ALWAYS} 1)")
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION "${python_dir}/${PROJECT_NAME}" PATTERN __pycache__ EXCLUDE)
# For writing bags, which needs no ROS.
file(GLOB definitions msg/*.msg)
install(FILES ${definitions} DESTINATION "${python_dir}/${PROJECT_NAME}/definitions")

function(install_executable name module destination)
  configure_file(scripts/executable.py.in "executables/${name}" @ONLY FILE_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/executables/${name}" DESTINATION "${destination}")
endfunction()

install_executable(tracker_node segtrack_ros.node.main lib/${PROJECT_NAME})
install_executable(bridge_node segtrack_ros.node.bridge.main lib/${PROJECT_NAME})
install_executable(init segtrack_ros.tools.init_tool lib/${PROJECT_NAME})
install_executable(select segtrack_ros.tools.select_tool lib/${PROJECT_NAME})
install_executable(segtrack segtrack_ros.cli.main bin)

install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
