# What the packages share. `ASCEMU_HOME` is the toolkit's folder.
get_filename_component(ASCEMU_HOME "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set(ASCEMU_HOME "${ASCEMU_HOME}" CACHE INTERNAL "")
set(ASCEMU_CHIPS "@CHIPS@" CACHE INTERNAL "")

# Gives a target the headers and the library of the runtime.
function(ascemu_runtime target scope)
    target_include_directories(${target} SYSTEM ${scope} "${ASCEMU_HOME}/include")
    target_link_directories(${target} ${scope} "${ASCEMU_HOME}/lib64")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${ASCEMU_HOME}/lib64/libascemu.so")
endfunction()
