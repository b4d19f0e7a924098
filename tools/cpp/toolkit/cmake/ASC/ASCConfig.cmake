# `find_package(ASC)`: the language ASC, and the functions that build kernels in it.
include("${CMAKE_CURRENT_LIST_DIR}/../ascemu.cmake")
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
set(ASCEND_HOME_PATH "${ASCEMU_HOME}")

function(ascendc_library name type)
    if(NOT type MATCHES "^(SHARED|STATIC)$")
        message(FATAL_ERROR "ascendc_library makes a SHARED or a STATIC library, not ${type}")
    endif()
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ASC)
    add_library(${name} ${type} ${ARGN})
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    ascemu_runtime(${name} INTERFACE)
    install(TARGETS ${name} LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)

    # For ACLRT_LAUNCH_KERNEL. The headers are written now, so that whatever includes them may be compiled first.
    set(headers "${CMAKE_BINARY_DIR}/include/${name}")
    set(space "[ \t\r\n]")
    foreach(source IN LISTS ARGN)
        get_filename_component(source "${source}" ABSOLUTE)
        set(text "")
        if(EXISTS "${source}")
            file(READ "${source}" text)
        endif()
        string(REGEX MATCHALL "__global__[^;{]*void${space}+[A-Za-z0-9_]+${space}*\\(" kernels "${text}")
        foreach(kernel IN LISTS kernels)
            string(REGEX REPLACE ".*void${space}+([A-Za-z0-9_]+)${space}*\\($" "\\1" kernel "${kernel}")
            file(GENERATE OUTPUT "${headers}/aclrtlaunch_${kernel}.h"
                 CONTENT "#pragma once\n#include \"ascemu/by_name.h\"\nASCEMU_BY_NAME(${kernel})\n")
        endforeach()
    endforeach()
    file(MAKE_DIRECTORY "${headers}")
    install(DIRECTORY "${headers}" DESTINATION include)
    target_include_directories(${name} INTERFACE "${headers}")
    target_compile_options(${name} PRIVATE --ascemu-launch-by-name)
    if(SOC_VERSION)
        target_compile_options(${name} PRIVATE "--npu-soc=${SOC_VERSION}")
    endif()
endfunction()

function(ascendc_compile_definitions name scope)
    target_compile_definitions(${name} ${scope} ${ARGN})
endfunction()

function(ascendc_include_directories name scope)
    target_include_directories(${name} ${scope} ${ARGN})
endfunction()

# A file is compiled once for both sides.
function(ascendc_compile_options name scope)
    list(REMOVE_ITEM ARGN -forward-options-to-host-compiler)
    target_compile_options(${name} ${scope} ${ARGN})
endfunction()

function(ascendc_fatbin_library)
    message(FATAL_ERROR "ascendc_fatbin_library makes a device binary, which ascemu does not emulate")
endfunction()

foreach(name package package_add code_gen library kernel_library kernel_sources kernel_options)
    function(npu_op_${name})
        message(FATAL_ERROR "ascemu builds no operator packages. Give the operator's folder to `ascemu run`, "
                            "or to `ascemu exec --op`")
    endfunction()
endforeach()
