find_file(NAVFORGE_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js REQUIRED
          DOC "Chart.js 3.9, from the package libjs-chart.js")

# navforge_embed(<target> <function> <folder> files...)
#
# Builds the files into the target, each named by its path below the folder, or else by its file name. C++ declares
#   namespace navforge { EmbeddedFiles <function>(); }
function(navforge_embed target function folder)
  foreach(file IN LISTS ARGN)
    cmake_path(IS_PREFIX folder "${file}" is_below)
    cmake_path(GET file FILENAME name)
    if(is_below)
      file(RELATIVE_PATH name "${folder}" "${file}")
    endif()
    string(MAKE_C_IDENTIFIER "${function}_${name}" symbol)
    # ccache cannot see what .incbin reads, so the source has to change when the file does.
    file(SHA1 "${file}" digest)
    string(APPEND assembly "${symbol}: .incbin \"${file}\" /* ${digest} */\n${symbol}_end:\n")
    string(APPEND symbols "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "{\"${name}\", {${symbol}, ${symbol}_end}},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "navforge/engine/core/base/embedded_files.hpp"
asm(R"asm(.pushsection .rodata
@assembly@.popsection)asm");
@symbols@
namespace navforge {
EmbeddedFiles @function@() { return {@entries@}; }
}
]])
  target_sources(${target} PRIVATE ${source})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
endfunction()
