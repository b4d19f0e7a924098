# The older way to build kernels, which a project includes after `project()`.
include("${CMAKE_CURRENT_LIST_DIR}/../../../lib/cmake/ASC/ASCConfig.cmake")
enable_language(ASC)

if(NOT TARGET host_intf_pub)
    add_library(host_intf_pub INTERFACE)
    ascemu_runtime(host_intf_pub INTERFACE)
endif()
