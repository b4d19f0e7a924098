set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
file(WRITE "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" "
set(CMAKE_ASC_COMPILER [==[${ASCEMU_HOME}/bin/bisheng]==])
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
set(CMAKE_ASC_COMPILER_LOADED 1)
set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
set(CMAKE_ASC_LINKER_PREFERENCE 35)
set(CMAKE_ASC_LINKER_PREFERENCE_PROPAGATES 1)
set(CMAKE_ASC_IMPLICIT_LINK_LIBRARIES [==[${ASCEMU_HOME}/lib64/libascemu.so]==] stdc++ m)
")
set(CMAKE_ASC_COMPILER "${ASCEMU_HOME}/bin/bisheng")
# Without another language, nothing else looks for these.
find_program(CMAKE_AR ar)
find_program(CMAKE_RANLIB ranlib)
